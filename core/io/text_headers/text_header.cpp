#include "core/io/text_headers/text_header.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr Index max_header_bytes = Index{4} << 20;

std::string key_of(std::string_view field) {
  std::string key = lowercase(field);
  std::erase(key, ' ');
  return key;
}

}  // namespace

std::string_view next_word(std::string_view& rest, std::string_view separators) {
  rest.remove_prefix(std::min(rest.find_first_not_of(separators), rest.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(word.size());
  return word;
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  while (!trim(line).empty()) words.push_back(next_word(line, " \t\r\n"));
  return words;
}

std::optional<std::string> read_header_line(InputFile& file) {
  std::string line;
  for (std::byte letter{}; letter != std::byte{'\n'}; line += static_cast<char>(letter)) {
    if (file.position() > max_header_bytes) {
      fail(ErrorCode::bad_file, "the header is corrupt: it does not end within {}",
           byte_count(max_header_bytes));
    }
    if (file.read_some({&letter, 1}) == 1) continue;
    if (line.empty()) return std::nullopt;
    break;
  }
  return std::string(trim(without_byte_order_mark(line)));
}

std::string_view without_byte_order_mark(std::string_view words) {
  return words.substr(words.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::vector<double> parse_numbers(std::string_view line, Index count, std::string_view field) {
  const std::vector<std::string_view> words = words_of(line);
  std::vector<double> numbers;
  for (const std::string_view word : words) {
    if (const std::optional<double> number = parse_number(word)) numbers.push_back(*number);
  }
  if (std::ssize(words) != count || std::ssize(numbers) != count) {
    fail(ErrorCode::bad_file, "the header's {} is malformed: {:?} should be {} number{}, written like 2.5",
         field, line.substr(0, 80), count, count == 1 ? "" : "s");
  }
  return numbers;
}

void HeaderFields::add(std::string_view field, std::string_view value) {
  values_[key_of(trim(field))].emplace_back(trim(value));
}

bool HeaderFields::has(std::string_view field) const {
  return values_.contains(key_of(field));
}

const std::string& HeaderFields::value(std::string_view field) const {
  if (!has(field)) fail(ErrorCode::bad_file, "the header is truncated or corrupt: it has no {:?}", field);
  const std::vector<std::string>& given = values_.at(key_of(field));
  if (std::ranges::count(given, given.front()) != std::ssize(given)) {
    fail(ErrorCode::bad_file, "the header gives {:?} twice, with different values; keep one", field);
  }
  return given.front();
}

std::string HeaderFields::keyword(std::string_view field) const {
  return has(field) ? lowercase(value(field)) : "";
}

std::vector<double> HeaderFields::numbers(std::string_view field, Index count, double fallback) const {
  return has(field) ? parse_numbers(value(field), count, field) : std::vector<double>(count, fallback);
}

Shape HeaderFields::integers(std::string_view field, Index count, Index lowest) const {
  Shape whole_numbers;
  for (const double number : parse_numbers(value(field), count, field)) {
    if (!(number >= static_cast<double>(lowest) && number < 0x1p53) || number != std::floor(number)) {
      fail(ErrorCode::bad_file, "the header is corrupt: {} has {}, and must be whole and at least {}", field,
           number, lowest);
    }
    whole_numbers.push_back(static_cast<Index>(number));
  }
  return whole_numbers;
}

void complete_axes(Geometry& geometry, Index known) {
  auto& [x, y, z] = geometry.axes;
  if (known < 2) y = x[0] == 0 && x[1] == 0 ? Vec3{1, 0, 0} : normalized(cross({0, 0, 1}, x));
  if (known < 3) z = normalized(cross(x, y));
}

std::string exact_numbers(const std::vector<double>& numbers, std::string_view separator) {
  std::vector<std::string> words;
  for (const double number : numbers) words.push_back(text("{}", number + 0.0));
  return join(words, separator);
}

}  // namespace voxscope
