#include "core/io/dicom/elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/data/error.h"
#include "core/io/dicom/character_sets.h"
#include "core/io/files/bytes.h"

namespace voxscope::dicom {
namespace {

// A value whose length is wrong swallows the elements after it, which may be the patient's.
bool is_plain_text(std::string_view value) {
  constexpr char escape = 0x1b;
  return std::ranges::none_of(value, [](unsigned char letter) { return letter < ' ' && letter != escape; });
}

std::vector<double> binary_numbers(const Value& value) {
  std::vector<double> all(value.bytes.size() / size_of(*value.dtype));
  visit_real(*value.dtype, [&]<class T>(T number) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      std::memcpy(&number, value.bytes.data() + i * sizeof number, sizeof number);
      all[i] = static_cast<double>(number);
    }
  });
  return all;
}

}  // namespace

const Value* Elements::find(Tag tag) const {
  if (const auto found = values.find(tag); found != values.end()) return &found->second;
  return shared == nullptr ? nullptr : shared->find(tag);
}

bool Elements::has(Tag tag) const {
  const Value* value = find(tag);
  return value != nullptr && (value->dtype || !words(tag).empty());
}

std::string_view Elements::bytes(Tag tag) const {
  const Value* value = find(tag);
  return value == nullptr ? std::string_view() : value->bytes;
}

std::span<const Elements> Elements::items(Tag tag) const {
  if (const auto found = sequences.find(tag); found != sequences.end()) return found->second;
  return shared == nullptr ? std::span<const Elements>() : shared->items(tag);
}

std::string_view Elements::words(Tag tag) const {
  const std::string_view value = bytes(tag);
  const std::string_view unpadded = trim(value.substr(0, value.find_last_not_of('\0') + 1));
  return is_plain_text(unpadded) ? unpadded : "?";
}

std::string Elements::readable(Tag tag, std::string_view character_set) const {
  return as_utf8(words(tag).substr(0, 256), character_set);
}

std::vector<double> Elements::numbers(Tag tag) const {
  const Value* value = find(tag);
  if (value == nullptr) return {};
  std::vector<double> all;
  if (value->dtype) {
    all = binary_numbers(*value);
  } else {
    for (const std::string_view piece : split(words(tag), '\\'))
      all.push_back(parse_number(piece).value_or(NAN));
  }
  if (!std::ranges::all_of(all, [](double one) { return std::isfinite(one); })) all.clear();
  return all;
}

double Elements::number(Tag tag, double fallback) const {
  const std::vector<double> all = numbers(tag);
  return all.empty() ? fallback : all[0];
}

std::vector<double> Elements::exactly(Index count, Tag tag) const {
  std::vector<double> all = numbers(tag);
  if (std::ssize(all) != count && has(tag)) {
    const std::uint32_t code = std::to_underlying(tag);
    fail(ErrorCode::bad_file, "the element ({:04X},{:04X}) is corrupt: it should be {} number{}", code >> 16,
         code & 0xffff, count, count == 1 ? "" : "s");
  }
  return all;
}

int Elements::word(Tag tag, int fallback, Index i) const {
  const Value* value = find(tag);
  return value == nullptr ? fallback : integer_at<std::uint16_t>(value->bytes, 2 * i);
}

}  // namespace voxscope::dicom
