#include "core/base/text.h"

namespace voxscope {
namespace {

constexpr std::string_view opening = "‹";
constexpr std::string_view closing = "›";

}  // namespace

std::string option(std::string_view name, std::string_view value) {
  return text("{}{}{}{}{}", opening, name, value.empty() ? "" : "=", value, closing);
}

std::string with_options_spelt(std::string_view message,
                               const std::function<std::string(std::string_view, std::string_view)>& spell) {
  std::string spelt;
  for (std::size_t begin = 0; (begin = message.find(opening)) != std::string_view::npos;) {
    const std::size_t end = message.find(closing, begin);
    if (end == std::string_view::npos) break;
    const std::string_view inside = message.substr(0, end).substr(begin + opening.size());
    const std::string_view name = inside.substr(0, inside.find('='));
    spelt += message.substr(0, begin);
    spelt += spell(name, inside.substr(std::min(name.size() + 1, inside.size())));
    message.remove_prefix(end + closing.size());
  }
  return spelt.append(message);
}

std::string as_flag(std::string_view name, std::string_view value) {
  return text("{}{}{}{}", name.size() == 1 ? "-" : "--", name, value.empty() ? "" : " ", value);
}

}  // namespace voxscope
