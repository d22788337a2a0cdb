#include "core/pipeline/parameter.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr std::size_t max_list_length = 1 << 16;

bool takes_keep(const Parameter& parameter) {
  return parameter.type == ParameterType::per_axis && std::ranges::contains(parameter.choices, "keep");
}

std::string expectation(const Parameter& parameter, const Range& range) {
  switch (parameter.type) {
    case ParameterType::flag:
      return "true or false";
    case ParameterType::choice:
      return either(parameter.choices);
    case ParameterType::per_axis:
      return describe(range) + ", or one for each axis as x,y,z" +
             (takes_keep(parameter) ? ", with keep for an axis that stays" : "");
    case ParameterType::list:
      return describe(range) + ", or several with commas between";
    case ParameterType::image:
      return "the path of an image";
    case ParameterType::transforms:
      return text("the paths of 1 to {} transforms", max_transforms);
    case ParameterType::text:
    case ParameterType::words:
      return "text";
    default:
      return describe(range) + (parameter.choices.empty() ? "" : ", or " + either(parameter.choices));
  }
}

[[noreturn]] void refuse(const Parameter& parameter, const Range& range, std::string_view shown) {
  fail(ErrorCode::bad_argument, "{} is {}; use {}", parameter.name,
       shown.empty() ? "empty" : shown.substr(0, 80), expectation(parameter, range));
}

bool accepts(const Parameter& parameter, const Range& range, const Value& value) {
  const auto* numbers = std::get_if<Numbers>(&value);
  const auto up_to = [&](std::size_t length) {
    return numbers != nullptr && !numbers->empty() && numbers->size() <= length &&
           std::ranges::all_of(*numbers, [&](double number) {
             return range.contains(number) || (number == keep_axis && takes_keep(parameter));
           });
  };
  if (const auto* word = std::get_if<std::string>(&value))
    return parameter.type == ParameterType::text ||
           (std::ranges::contains(parameter.choices, *word) && !takes_keep(parameter));
  switch (parameter.type) {
    case ParameterType::flag:
      return std::holds_alternative<bool>(value);
    case ParameterType::choice:
    case ParameterType::text:
      return false;
    case ParameterType::words:
      return std::holds_alternative<Words>(value);
    case ParameterType::per_axis:
      return up_to(3);
    case ParameterType::list:
      return up_to(max_list_length);
    case ParameterType::image:
      return std::holds_alternative<ImageArgument>(value) && !describe(value).empty();
    case ParameterType::transforms: {
      const auto* transforms = std::get_if<Transforms>(&value);
      return transforms != nullptr && !transforms->empty() && transforms->size() <= max_transforms &&
             std::ranges::none_of(*transforms, &std::string::empty, &TransformArgument::path);
    }
    default:
      return std::holds_alternative<double>(value) && range.contains(std::get<double>(value));
  }
}

void check_group(const std::vector<Parameter>& parameters, const Settings& settings,
                 const std::string& group) {
  std::vector<std::string> members;
  std::vector<std::string> given;
  bool waived = false;
  for (const Parameter& parameter : parameters) {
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

// A length may carry its unit, and is in millimetres without one.
std::optional<double> parse_quantity(const Parameter& parameter, std::string_view typed) {
  for (const auto& [unit, per_mm] :
       {std::pair<std::string_view, double>{"mm", 1}, {"um", 1e3}, {"µm", 1e3}, {"nm", 1e6}}) {
    if (parameter.unit != "mm" || !typed.ends_with(unit)) continue;
    return parse_number(trim(typed.substr(0, typed.size() - unit.size()))).transform([&](double number) {
      return number / per_mm;
    });
  }
  return parse_number(typed);
}

}  // namespace

const Parameter* find_parameter(const std::vector<Parameter>& parameters, const std::string& name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter& parameter_named(const std::vector<Parameter>& parameters, const std::string& name) {
  if (const Parameter* found = find_parameter(parameters, name)) return *found;
  fail(ErrorCode::bad_argument, "there is no parameter {:?}; the nearest is {:?}", name,
       nearest_name(name, {std::from_range, parameters | std::views::transform(&Parameter::name)}));
}

Settings parse_settings(const std::vector<Parameter>& parameters, const std::map<std::string, Words>& typed) {
  Settings settings;
  for (const auto& [name, words] : typed) {
    const Parameter& parameter = parameter_named(parameters, name);
    check_value(parameter, parameter.range, settings.values[name] = parse_values(parameter, words));
  }
  return settings;
}

Settings complete(const std::vector<Parameter>& parameters, Settings settings) {
  for (const auto& [name, value] : settings.values) parameter_named(parameters, name);
  for (const Parameter& parameter : parameters) {
    if (settings.has(parameter.name)) {
      // One number is a list of one.
      if (const auto* one = std::get_if<double>(&settings.value(parameter.name));
          one != nullptr && parameter.type == ParameterType::list)
        settings.values[parameter.name] = Numbers{*one};
      check_value(parameter, parameter.range, settings.value(parameter.name));
    } else if (parameter.required) {
      std::string argument = parameter.name;  // As the checks of an operator's call spell it.
      std::ranges::replace(argument, '-', '_');
      fail(ErrorCode::missing_argument, "{} is missing; give {}", argument, option(parameter.name));
    } else {
      settings.values[parameter.name] = parameter.default_value;
    }
  }
  for (const Parameter& parameter : parameters) {
    if (!parameter.group.empty()) check_group(parameters, settings, parameter.group);
  }
  return settings;
}

bool Range::contains(double number) const {
  if (std::isnan(number)) return takes_nan;
  return std::isfinite(number) && (excludes_min ? number > min : number >= min) && number <= max &&
         (!whole || number == std::floor(number));
}

std::string flag_name(const Parameter& parameter) {
  if (parameter.default_value == Value{true}) return "--no-" + parameter.name;
  return (parameter.name.size() == 1 ? "-" : "--") + parameter.name;
}

std::string placeholder_of(const Parameter& parameter) {
  if (!parameter.placeholder.empty()) return parameter.placeholder;
  if (parameter.positional) return uppercase(parameter.name);
  return std::array{"", "N", "NAME", "X[,Y,Z]", "A[,B...]", "FILE", "FILE", "NAME", "NAME"}.at(
      std::to_underlying(parameter.type));
}

std::string full_help(const Parameter& parameter) {
  std::string help = parameter.help;
  if (parameter.default_value == Value{true})
    return "Do not " + lowercase(help.substr(0, 1)) + help.substr(1);
  if (!parameter.unit.empty() && parameter.unit != "%")
    help +=
        text(" In {}.", parameter.unit == "mm" ? "mm, or with um or nm after the number" : parameter.unit);
  if (parameter.type == ParameterType::choice) help += text(" One of {}.", either(parameter.choices));
  if (parameter.type != ParameterType::flag && parameter.default_value != Value{})
    help += text(" Default: {}.", describe(parameter.default_value));
  return help;
}

std::string describe(const Range& range) {
  std::string words = range.whole ? "a whole number" : "a number";
  // A whole number's limits of 2^53 say nothing to a user.
  const double endless = range.whole ? 0x1p53 : std::numeric_limits<double>::max();
  const bool has_min = range.min > -endless;
  if (has_min) words += text(" {} {}", range.excludes_min ? "above" : "from", range.min);
  if (range.max < endless)
    words += text(" {} {}", has_min && !range.excludes_min ? "to" : "up to", range.max);
  return words;
}

Value parse_value(const Parameter& parameter, std::string_view typed) {
  if (parameter.type == ParameterType::image) return ImageArgument{.path = std::string(typed)};
  if (parameter.type == ParameterType::transforms) return Transforms{parse_transform(typed)};
  if (parameter.type == ParameterType::text) return std::string(typed);
  std::string word = lowercase(trim(typed));
  const bool keeps = takes_keep(parameter);
  if (parameter.type == ParameterType::flag)
    return word == "true" || word == "false" ? Value{word == "true"} : word;
  for (const std::string& choice : parameter.choices) {
    if (lowercase(choice) == word && !keeps) return choice;
  }
  if (parameter.type == ParameterType::choice) return word;
  Numbers numbers;
  // Sizes are printed as 64 x 64 x 32, and people type them back that way.
  const char separator = parameter.type == ParameterType::per_axis && typed.contains('x') ? 'x' : ',';
  for (const std::string_view item : split(typed, separator)) {
    const std::optional<double> number = parse_quantity(parameter, item);
    if (!number && (!keeps || lowercase(item) != "keep")) refuse(parameter, parameter.range, typed);
    numbers.push_back(number.value_or(keep_axis));
  }
  const bool single = parameter.type == ParameterType::number;
  if (numbers.empty() || (single && numbers.size() > 1)) refuse(parameter, parameter.range, typed);
  return single ? Value{numbers.front()} : numbers;
}

Value parse_values(const Parameter& parameter, const std::vector<std::string>& typed) {
  if (parameter.type == ParameterType::words) return typed;
  if (parameter.type != ParameterType::transforms) return parse_value(parameter, join(typed, ","));
  Transforms transforms;
  for (const std::string& one : typed) transforms.push_back(parse_transform(one));
  return transforms;
}

void check_value(const Parameter& parameter, const Range& range, const Value& value) {
  if (!accepts(parameter, range, value)) refuse(parameter, range, describe(value));
}

}  // namespace voxscope
