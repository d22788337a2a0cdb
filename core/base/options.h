#pragma once

#include <functional>
#include <string>
#include <string_view>

// A message may advise an option, which the command line, the window and Python each spell in their own way.
// Until then it stands in the message as ‹name› or ‹name=value›.
namespace voxscope {

std::string option(std::string_view name, std::string_view value = "");

/// `message` with each option replaced by what `spell` makes of it. The value may be empty.
std::string with_options_spelt(
    std::string_view message,
    const std::function<std::string(std::string_view name, std::string_view value)>& spell);

/// "--name value".
std::string as_flag(std::string_view name, std::string_view value);

}  // namespace voxscope
