#include "core/pipeline/settings.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace voxscope {

std::string ImageArgument::role() const {
  return path.starts_with('@') && path.find_first_of("./") == std::string::npos ? lowercase(path.substr(1))
                                                                                : "";
}

const Value& Settings::value(const std::string& name) const {
  static const Value absent;
  const auto found = values.find(name);
  return found == values.end() ? absent : found->second;
}

Vec3 Settings::per_axis(const std::string& name) const {
  const Numbers& given = numbers(name);
  return {given.front(), given.size() > 1 ? given[1] : given.front(), given.back()};
}

bool Settings::operator==(const Settings& other) const {
  const auto is_nan = [](const Value& value) {
    return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value));
  };
  return std::ranges::equal(values, other.values, [&](const auto& a, const auto& b) {
    return a == b || (a.first == b.first && is_nan(a.second) && is_nan(b.second));
  });
}

std::string describe(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return text("{}", *number);
  if (const auto* words = std::get_if<std::string>(&value)) return *words;
  if (const auto* image = std::get_if<ImageArgument>(&value)) return image->path;
  std::vector<std::string> items;
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    for (const double number : *numbers) items.push_back(text("{}", number));
  }
  return join(items, ",");
}

}  // namespace voxscope
