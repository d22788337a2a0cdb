#pragma once

#include <format>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// GCC 15 instantiates every formatter in each file that includes <format>, used or not, at half a second a
// file.
#if _GLIBCXX_RELEASE == 15
extern template class std::__format::_Formatting_scanner<std::__format::_Sink_iter<char>, char>;
extern template class std::__format::_Formatting_scanner<std::__format::_Sink_iter<wchar_t>, wchar_t>;
#endif

namespace [[gnu::visibility("default")]] voxscope {

std::string format_arguments(std::string_view pattern, std::format_args arguments);

/// std::format, with its machinery compiled once instead of in every file that words a message.
template <class... Args>
std::string text(std::format_string<const Args&...> pattern, const Args&... arguments) {
  return format_arguments(pattern.get(), std::make_format_args(arguments...));
}

/// Numbers are written to six significant digits.
template <class Items>
std::string join(const Items& items, std::string_view separator) {
  std::string joined;
  for (bool first = true; const auto& item : items) {
    if (!first) joined += separator;
    first = false;
    if constexpr (std::is_floating_point_v<std::remove_cvref_t<decltype(item)>>) {
      joined += text("{:.6g}", item + 0.0);  // Adding zero turns -0 into 0.
    } else {
      joined += text("{}", item);
    }
  }
  return joined;
}

/// "a, b or c".
std::string either(const std::vector<std::string>& items);

/// "27.1 MB", in powers of 1024.
std::string byte_count(double bytes);

/// With control characters replaced, so that text from a file cannot steer a terminal. Line breaks stay.
std::string printable(std::string_view words);

/// The candidate that takes the fewest edits to reach from a misspelt `word`.
std::string nearest_name(std::string_view word, const std::vector<std::string>& candidates);

std::string lowercase(std::string_view words);
std::string uppercase(std::string_view words);
std::string_view trim(std::string_view words);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view words, char separator);

/// The whole text as one number, whatever the locale.
std::optional<double> parse_number(std::string_view words);

// A message may advise an option, which the command line, the window and Python each spell in their own way.
// Until then it stands in the message as ‹name› or ‹name=value›.

std::string option(std::string_view name, std::string_view value = "");

/// `message` with each option replaced by what `spell` makes of it. The value may be empty.
std::string with_options_spelt(
    std::string_view message,
    const std::function<std::string(std::string_view name, std::string_view value)>& spell);

/// "--name value".
std::string as_flag(std::string_view name, std::string_view value);

}  // namespace voxscope
