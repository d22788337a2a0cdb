#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <locale>
#include <numeric>
#include <ranges>
#include <utility>

#if _GLIBCXX_RELEASE == 15
template class std::__format::_Formatting_scanner<std::__format::_Sink_iter<char>, char>;
template class std::__format::_Formatting_scanner<std::__format::_Sink_iter<wchar_t>, wchar_t>;
#endif

namespace voxscope {

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::string either(const std::vector<std::string>& items) {
  if (items.size() < 2) return join(items, "");
  return join(std::views::take(items, std::ssize(items) - 1), ", ") + " or " + items.back();
}

std::string byte_count(double bytes) {
  if (bytes < 1024) return text("{} bytes", bytes);
  constexpr std::array units{"KB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  bytes /= 1024;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return text("{:.3g} {}", bytes, units[unit]);
}

std::string printable(std::string_view words) {
  std::string shown(words);
  std::ranges::replace_if(
      shown, [](unsigned char code) { return (code < ' ' && code != '\n') || code == 0x7f; }, '?');
  return shown;
}

std::string nearest_name(std::string_view word, const std::vector<std::string>& candidates) {
  const auto edits = [typed = lowercase(word.substr(0, 100))](const std::string& candidate) {
    std::vector<int> row(typed.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : candidate) {
      int diagonal = row[0]++;
      for (std::size_t i = 1; i < row.size(); ++i) {
        const int replaced = diagonal + (typed[i - 1] == letter ? 0 : 1);
        diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
      }
    }
    return row.back();
  };
  return candidates.empty() ? "" : *std::ranges::min_element(candidates, {}, edits);
}

std::string lowercase(std::string_view words) {
  std::string lower(words);
  for (char& letter : lower) letter = std::tolower(letter, std::locale::classic());
  return lower;
}

std::string uppercase(std::string_view words) {
  std::string upper(words);
  for (char& letter : upper) letter = std::toupper(letter, std::locale::classic());
  return upper;
}

std::string_view trim(std::string_view words) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = words.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return words.substr(first, words.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view words, char separator) {
  std::vector<std::string_view> pieces;
  for (const auto piece : std::views::split(words, separator))
    pieces.push_back(trim(std::string_view(piece)));
  return pieces;
}

std::optional<double> parse_number(std::string_view words) {
  words = trim(words);
  if (words.starts_with('+')) words.remove_prefix(1);
  double number = 0;
#ifdef __cpp_lib_to_chars
  const auto [end, status] = std::from_chars(words.begin(), words.end(), number);
  if (status != std::errc{} || end != words.end()) return std::nullopt;
#else
  // In a browser, whose only locale is C's.
  const std::string whole(words);
  char* end = nullptr;
  number = std::strtod(whole.c_str(), &end);
  if (whole.empty() || end != whole.c_str() + whole.size() || lowercase(whole).contains('x'))
    return std::nullopt;
#endif
  return number;
}

}  // namespace voxscope
