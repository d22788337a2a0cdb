#include "core/pipeline/filter_spec.h"

#include <algorithm>
#include <set>

#include "core/data/error.h"

namespace voxscope {

const Parameter* FilterSpec::parameter(const std::string& name) const {
  return find_parameter(parameters, name);
}

Settings complete(const FilterSpec& filter, Settings settings) {
  return complete(filter.parameters, std::move(settings));
}

Effect effect_of(const FilterSpec& filter, const Settings& settings) {
  return filter.effect ? filter.effect(settings) : Effect::values;
}

Transforms moves_of(const FilterSpec& filter, const Settings& settings, const ImageInfo& input) {
  if (!filter.motion || effect_of(filter, settings) == Effect::placement)
    return settings.transforms("transform");
  return {transform_in_memory("the turn", {{inverse_of(filter.motion(settings, input))}})};
}

InputUse input_use_of(const FilterSpec& filter, const Settings& settings) {
  return filter.input_use ? filter.input_use(settings) : InputUse::with_margin;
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
