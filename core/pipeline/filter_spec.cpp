#include "core/pipeline/filter_spec.h"

#include <algorithm>
#include <set>

#include "core/data/error.h"

namespace voxscope {
namespace {

void check_group(const FilterSpec& filter, const Settings& settings, const std::string& group) {
  std::vector<std::string> members;
  std::vector<std::string> given;
  bool waived = false;
  for (const Parameter& parameter : filter.parameters) {
    waived |= parameter.waives == group && settings.has(parameter.name) &&
              settings.value(parameter.name) != Value{false};
    if (parameter.group != group) continue;
    members.push_back(parameter.name);
    if (settings.has(parameter.name)) given.push_back(parameter.name);
  }
  if (given.empty() && !waived)
    fail(ErrorCode::missing_argument, "a value for {} is needed", either(members));
  if (given.size() > 1)
    fail(ErrorCode::bad_argument, "{} exclude each other; give one", join(given, " and "));
}

}  // namespace

const Parameter* FilterSpec::parameter(const std::string& name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

Settings complete(const FilterSpec& filter, Settings settings) {
  std::vector<std::string> names;
  for (const Parameter& parameter : filter.parameters) names.push_back(parameter.name);
  for (const auto& [name, value] : settings.values) {
    if (filter.parameter(name) != nullptr) continue;
    fail(ErrorCode::bad_argument, "there is no parameter {:?}; the nearest is {:?}", name,
         nearest_name(name, names));
  }
  for (const Parameter& parameter : filter.parameters) {
    if (settings.has(parameter.name)) {
      check_value(parameter, parameter.range, settings.value(parameter.name));
    } else {
      settings.values[parameter.name] = parameter.default_value;
    }
  }
  for (const Parameter& parameter : filter.parameters) {
    if (!parameter.group.empty()) check_group(filter, settings, parameter.group);
  }
  return settings;
}

Reading reading_of(const FilterSpec& filter, const Settings& settings) {
  return filter.reading ? filter.reading(settings) : Reading::with_margin;
}

void check_against(const FilterSpec& filter, const Settings& settings, const ImageInfo& input) {
  for (const Parameter& parameter : filter.parameters) {
    if (!settings.has(parameter.name)) continue;
    const Value& value = settings.value(parameter.name);
    if (parameter.range_for) check_value(parameter, parameter.range_for(input, settings), value);
    if (parameter.type == ParameterType::per_axis && std::get<Numbers>(value).size() == 2 &&
        input.size[2] > 1) {
      fail(
          ErrorCode::bad_argument,
          "{} is {}, two numbers for an image with three axes; give one, or x,y,z, with a point for decimals",
          parameter.name, describe(value));
    }
  }
}

Settings suggested_settings(const FilterSpec& filter, const ImageInfo& input) {
  Settings settings;
  std::set<std::string> groups;
  for (const Parameter& parameter : filter.parameters) {
    const bool leads =
        parameter.group.empty()
            ? parameter.default_value == Value{} && parameter.type == ParameterType::number
            : (!parameter.suits || parameter.suits(input)) && groups.insert(parameter.group).second;
    settings.values[parameter.name] =
        leads && parameter.suggestion ? parameter.suggestion(input) : parameter.default_value;
  }
  return settings;
}

}  // namespace voxscope
