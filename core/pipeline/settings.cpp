#include "core/pipeline/parameter.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace voxscope {

std::string ImageArgument::role() const {
  return role_in(path);
}

const Value& Settings::value(const std::string& name) const {
  static const Value absent;
  const auto found = values.find(name);
  return found == values.end() ? absent : found->second;
}

Transforms Settings::transforms(const std::string& name) const {
  return has(name) ? std::get<Transforms>(value(name)) : Transforms{};
}

std::string Settings::words(const std::string& name) const {
  return describe(value(name));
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
  if (const auto* several = std::get_if<Words>(&value)) items = *several;
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    for (const double number : *numbers) items.push_back(number == keep_axis ? "keep" : text("{}", number));
  }
  if (const auto* transforms = std::get_if<Transforms>(&value)) {
    for (const TransformArgument& transform : *transforms) items.push_back(describe(transform));
  }
  return join(items, ",");
}

std::vector<TransformLink> links_in(const Value& value) {
  std::vector<TransformLink> links;
  if (const auto* transforms = std::get_if<Transforms>(&value)) {
    for (const TransformArgument& transform : *transforms) {
      if (transform.registration) links.append_range(transform.registration->links);
    }
  }
  return links;
}

std::vector<SourcePtr> sources_in(const Value& value) {
  std::vector<SourcePtr> sources;
  if (const auto* image = std::get_if<ImageArgument>(&value)) sources.push_back(image->source);
  for (const TransformLink& link : links_in(value)) sources.push_back(link.field);
  std::erase(sources, nullptr);
  return sources;
}

}  // namespace voxscope
