#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/data/error.h"
#include "core/io/text_headers/payload.h"
#include "core/io/text_headers/text_header.h"

namespace voxscope {
namespace {

constexpr Index max_files = 200'000;

std::optional<Index> whole_number(std::string_view word) {
  const std::optional<double> number = parse_number(word);
  if (!number || !(std::abs(*number) < 0x1p31) || *number != std::floor(*number)) return std::nullopt;
  return static_cast<Index>(*number);
}

// A name around one "%d" or "%03d". It comes from a file, so it never goes to printf.
struct Pattern {
  std::string before;
  std::string after;
  bool zeros = false;
  Index width = 0;

  std::string with(Index number) const {
    const std::string digits = text("{}", number);
    return before + std::string(std::max<Index>(0, width - std::ssize(digits)), zeros ? '0' : ' ') + digits +
           after;
  }
};

std::optional<Pattern> pattern_in(const std::string& name) {
  const auto percent = name.find('%');
  if (percent == std::string::npos || name.size() > 4096) return std::nullopt;
  const auto end = name.find_first_not_of(".0123456789", percent + 1);
  if (end > percent + 4 || !std::string_view("diu").contains(name[end])) return std::nullopt;
  const std::string digits = name.substr(percent + 1, end - percent - 1);
  return Pattern{name.substr(0, percent), name.substr(end + 1),
                 digits.starts_with('0') || digits.starts_with('.'),
                 whole_number(digits.substr(digits.starts_with('.') ? 1 : 0)).value_or(0)};
}

// `numbers` are the first, the last and the step, of which MetaImage may leave out any from the end.
std::vector<std::string> numbered_names(const Pattern& pattern, const std::vector<Index>& numbers,
                                        Index slices) {
  const Index first = numbers.empty() ? 1 : numbers[0];
  const Index last = numbers.size() > 1 ? numbers[1] : first + slices - 1;
  const Index step = numbers.size() > 2 ? numbers[2] : 1;
  const Index count = step == 0 ? 0 : (last - first) / step + 1;
  if (count < 1 || count > max_files) {
    fail(ErrorCode::bad_file,
         "the header numbers its data files from {} to {} in steps of {}; there may be 1 to {}", first, last,
         step, max_files);
  }
  std::vector<std::string> names;
  for (Index i = 0; i < count; ++i) names.push_back(pattern.with(first + i * step));
  return names;
}

std::vector<std::string> listed_names(InputFile& header) {
  std::vector<std::string> names;
  while (const std::optional<std::string> line = read_header_line(header)) {
    if (!line->empty()) names.push_back(*line);
    if (std::ssize(names) > max_files)
      fail(ErrorCode::too_large, "the header lists over {} data files", max_files);
  }
  return names;
}

// Each file holds the fastest `axes` axes, or else, if those are all, an equal part of the slowest.
void check_count(Index files, const Shape& sizes, Index axes) {
  if (axes >= std::ssize(sizes) && files > 0 && sizes.back() % files == 0) return;
  const Index held = std::clamp<Index>(axes, 0, std::ssize(sizes) - 1);
  const double wanted = claimed_bytes(DType::uint8, {sizes.begin() + held, sizes.end()});
  if (wanted == static_cast<double>(files)) return;
  fail(ErrorCode::bad_file,
       "the header is truncated or corrupt: its sizes need {:.0f} data files, and it names {}", wanted,
       files);
}

}  // namespace

std::vector<std::string> data_file_names(const std::string& field, const Shape& sizes, InputFile& header) {
  std::vector<std::string_view> words = words_of(field);
  if (words.empty()) fail(ErrorCode::bad_file, "the header is truncated or corrupt: it names no data file");
  const Index slice_axes = std::ssize(sizes) - 1;
  if (words[0] == "LIST") {
    const std::vector<std::string> names = listed_names(header);
    // MetaImage writes "2D".
    check_count(std::ssize(names), sizes, whole_number(words.back().substr(0, 1)).value_or(slice_axes));
    return names;
  }
  std::vector<Index> numbers;
  for (; words.size() > 1 && numbers.size() < 4 && whole_number(words.back()); words.pop_back())
    numbers.insert(numbers.begin(), whole_number(words.back()).value_or(0));
  const std::optional<Pattern> pattern = pattern_in(join(words, " "));
  if (std::error_code missing; !pattern || exists(header.path().parent_path() / field, missing))
    return {field};
  const std::vector<std::string> names = numbered_names(*pattern, numbers, sizes.back());
  check_count(std::ssize(names), sizes, numbers.size() == 4 ? numbers[3] : slice_axes);
  return names;
}

}  // namespace voxscope
