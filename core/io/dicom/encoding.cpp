#include "core/io/dicom/encoding.h"

#include <algorithm>
#include <ctime>
#include <random>
#include <ranges>
#include <utility>

#include "core/data/error.h"
#include "core/io/dicom/quantise.h"

namespace voxscope::dicom {

std::string new_uid() {
  std::random_device random;
  std::array<std::uint32_t, 4> words{random(), random(), random(), random()};
  words[1] = (words[1] & 0xffff'0fff) | 0x4000;
  words[2] = (words[2] & 0x3fff'ffff) | 0x8000'0000;
  unsigned __int128 number = 0;
  for (const std::uint32_t word : words) number = number << 32 | word;
  std::string digits;
  for (; number > 0; number /= 10) digits += static_cast<char>('0' + number % 10);
  std::ranges::reverse(digits);
  return "2.25." + digits;
}

Attribute attribute(Tag tag, std::string_view type, std::string_view value) {
  return {std::to_underlying(tag), type, std::string(value)};
}

Attribute word(Tag tag, Index number, std::string_view type) {
  return attribute(tag, type,
                   std::string{static_cast<char>(number & 0xff), static_cast<char>(number >> 8 & 0xff)});
}

Attribute decimals(Tag tag, const std::vector<double>& numbers) {
  return attribute(tag, "DS", join(numbers | std::views::transform(decimal_string), "\\"));
}

Attribute integer(Tag tag, Index number) {
  return attribute(tag, "IS", text("{}", number));
}

Attribute sequence(Tag tag, std::vector<Attributes> items) {
  return {std::to_underlying(tag), "SQ", "", std::move(items)};
}

Attribute nested(Tag tag, Attributes item) {
  Attribute parent = sequence(tag, {});
  parent.items.push_back(std::move(item));
  return parent;
}

Attribute long_string(Tag tag, std::string_view words) {
  std::size_t size = std::min<std::size_t>(words.size(), 64);
  while (size > 0 && size < words.size() && (words[size] & 0xc0) == 0x80) --size;
  Attribute result = attribute(tag, "LO", words.substr(0, size));
  std::ranges::replace_if(
      result.value, [](unsigned char letter) { return letter == '\\' || letter < ' '; }, ' ');
  return result;
}

Attributes now(Tag date, Tag time) {
  const std::time_t seconds = std::time(nullptr);
  std::tm local{};
  localtime_r(&seconds, &local);
  return {
      attribute(date, "DA", text("{:04}{:02}{:02}", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday)),
      attribute(time, "TM", text("{:02}{:02}{:02}", local.tm_hour, local.tm_min, local.tm_sec))};
}

Attribute position_of(const Geometry& geometry, Index z) {
  const Vec3 corner = geometry.to_world({0, 0, static_cast<double>(z)});
  return decimals(Tag::position, {corner[0], corner[1], corner[2]});
}

Attribute orientation_of(const Geometry& geometry) {
  const Vec3 across = normalized(geometry.axes[0]);
  const Vec3 down = normalized(geometry.axes[1]);
  return decimals(Tag::orientation, {across[0], across[1], across[2], down[0], down[1], down[2]});
}

std::string encode(const Attributes& attributes, bool implicit) {
  auto bytes = module_table<libraries::DicomWriter>().encode(attributes, implicit);
  if (!bytes) fail(ErrorCode::system, "cannot be encoded ({}); nothing was changed", bytes.error());
  return std::move(*bytes);
}

}  // namespace voxscope::dicom
