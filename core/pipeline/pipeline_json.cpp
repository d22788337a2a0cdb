#include "core/pipeline/pipeline_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/pipeline/read_parameters.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

constexpr auto format_name = "voxscope-pipeline";
constexpr int format_version = 1;

Json number_json(double number) {
  if (std::isnan(number)) return "nan";
  return number == std::floor(number) && std::abs(number) <= 0x1p53 ? Json(static_cast<Index>(number))
                                                                    : Json(number);
}

Json value_json(const Value& value, const fs::path& folder) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* number = std::get_if<double>(&value)) return number_json(*number);
  if (const auto* words = std::get_if<std::string>(&value)) return *words;
  if (const auto* image = std::get_if<ImageArgument>(&value)) {
    if (!image->role().empty()) return image->path;
    Json named{{"path", stored_path(image->path, folder)}};
    for (const auto& [name, option] : settings_of(image->read).values)
      named[name] = value_json(option, folder);
    return named.size() == 1 ? named["path"] : named;
  }
  Json list;
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    for (const double number : *numbers) list.push_back(number == keep_axis ? "keep" : number_json(number));
  }
  if (const auto* transforms = std::get_if<Transforms>(&value)) {
    for (TransformArgument transform : *transforms) {
      transform.path = stored_path(transform.path, folder);
      list.push_back(describe(transform));
    }
  }
  return list;
}

template <class Items, class Name>
std::vector<std::string> names_of(const Items& items, Name name) {
  std::vector<std::string> names;
  for (const auto& item : items) names.push_back(item.*name);
  return names;
}

Value value_from(const JsonPlace& place, const Parameter& parameter, const fs::path& folder);

// A path, or an object with a path and how to read it.
ImageArgument image_from(const JsonPlace& place, const fs::path& folder) {
  if (!place.value().is_object()) {
    const ImageArgument named{place.string()};
    return named.role().empty() ? ImageArgument{normal_path(folder / named.path)} : named;
  }
  std::vector<std::string> keys = names_of(read_parameters(), &Parameter::name);
  keys.emplace_back("path");
  place.allow_only(keys);
  Settings reading;
  for (const Parameter& parameter : read_parameters()) {
    if (!place.has(parameter.name)) continue;
    const Value& value = reading.values[parameter.name] =
        value_from(place[parameter.name], parameter, folder);
    within(place.path(), [&] { check_value(parameter, parameter.range, value); });
  }
  return {.path = normal_path(folder / place["path"].string()), .read = read_options_from(reading)};
}

// One needs no list around it.
std::vector<JsonPlace> one_or_more(const JsonPlace& place, std::size_t most) {
  return place.value().is_array() ? place.items(most) : std::vector{place};
}

Transforms transforms_from(const JsonPlace& place, const fs::path& folder) {
  Transforms transforms;
  for (const JsonPlace& item : one_or_more(place, max_transforms)) {
    std::string& path = transforms.emplace_back(parse_transform(item.string())).path;
    if (!path.empty()) path = normal_path(folder / path);
  }
  return transforms;
}

Value value_from(const JsonPlace& place, const Parameter& parameter, const fs::path& folder) {
  switch (parameter.type) {
    case ParameterType::flag:
      return place.flag();
    case ParameterType::number:
      if (place.value().is_string() && std::ranges::contains(parameter.choices, place.string()))
        return place.string();
      return place.value() == "nan" ? NAN : place.number();
    case ParameterType::choice:
      return parameter.choices[place.one_of(parameter.choices)];
    case ParameterType::image:
      return image_from(place, folder);
    case ParameterType::transforms:
      return transforms_from(place, folder);
    case ParameterType::text:
      return place.string();
    default:
      Numbers numbers;
      for (const JsonPlace& item : one_or_more(place, max_json_bytes))
        numbers.push_back(item.value() == "keep" ? keep_axis : item.number());
      return numbers;
  }
}

Settings stored_settings(const Step& step, Unfinished unfinished) {
  try {
    return complete(*step.filter, step.settings);
  } catch (const Error& error) {
    if (unfinished == Unfinished::refuse || error.code() != ErrorCode::missing_argument) throw;
  }
  Settings settings = step.settings;
  for (const Parameter& parameter : step.filter->parameters) {
    if (!settings.has(parameter.name)) settings.values[parameter.name] = parameter.default_value;
  }
  return settings;
}

Step step_from(const JsonPlace& place, const std::vector<FilterSpec>& filters, const fs::path& folder,
               Unfinished unfinished) {
  place.allow_only({"filter", "enabled", "output", "parameters"});
  const FilterSpec& filter = filters[place["filter"].one_of(names_of(filters, &FilterSpec::id))];
  Step step{.filter = &filter, .enabled = !place.has("enabled") || place["enabled"].flag()};
  if (place.has("output")) {
    step.output =
        filter.extra_outputs[place["output"].one_of(names_of(filter.extra_outputs, &ExtraOutput::name))].name;
  }
  if (place.has("parameters")) {
    const JsonPlace given = place["parameters"];
    given.allow_only(names_of(filter.parameters, &Parameter::name));
    for (const Parameter& parameter : filter.parameters) {
      if (given.has(parameter.name))
        step.settings.values[parameter.name] = value_from(given[parameter.name], parameter, folder);
    }
  }
  step.settings = within(place.path() + ".parameters", [&] { return stored_settings(step, unfinished); });
  return step;
}

}  // namespace

std::string stored_path(const fs::path& path, const fs::path& folder) {
  // The file itself is left unresolved, since a link's name is what its user knows it by. A ".." may be
  // dropped only once the links before it are resolved.
  const fs::path absolute = fs::absolute(path);
  if (folder.empty()) return absolute;
  std::string stored =
      (fs::proximate(absolute.parent_path(), folder) / absolute.filename()).lexically_normal();
  if (Json::parse(to_text(Json(stored))) != stored)
    fail(ErrorCode::bad_argument, "the name {} is not UTF-8, so JSON cannot hold it; rename the file",
         stored);
  return ImageArgument{stored}.role().empty() ? stored : "./" + stored;
}

std::string kind_choice(std::optional<Kind> kind) {
  return kind ? name(*kind) : "auto";
}

std::optional<Kind> kind_from(const JsonPlace& choice) {
  const std::array<std::optional<Kind>, 3> kinds{std::nullopt, Kind::image, Kind::labels};
  return kinds.at(choice.one_of({"auto", "image", "labels"}));
}

std::string method_from(const JsonPlace& choice, const std::vector<FilterSpec>& filters) {
  const std::vector<std::string>& methods =
      std::ranges::find_if(filters, &FilterSpec::resamples)->parameter("method")->choices;
  return methods[choice.one_of(methods)];
}

Json to_json(const Pipeline& steps, const fs::path& folder, Unfinished unfinished) {
  Json list = Json::array();
  for (const Step& step : steps) {
    Json& entry = list.emplace_back(Json{{"filter", step.filter->id}, {"enabled", step.enabled}});
    if (!step.output.empty()) entry["output"] = step.output;
    const Settings settings = within(step.filter->id, [&] { return stored_settings(step, unfinished); });
    for (const Parameter& parameter : step.filter->parameters) {
      entry["parameters"][parameter.name] = value_json(settings.value(parameter.name), folder);
    }
  }
  return list;
}

Pipeline steps_from(const JsonPlace& list, const std::vector<FilterSpec>& filters, const fs::path& folder,
                    Unfinished unfinished) {
  Pipeline steps;
  for (const JsonPlace& item : list.items(max_steps))
    steps.push_back(step_from(item, filters, folder, unfinished));
  return steps;
}

Json to_json(const Recipe& recipe, const fs::path& folder) {
  Json document{
      {"format", format_name},
      {"version", format_version},
      {"input",
       {{"kind", kind_choice(recipe.kind)}, {"axes", recipe.axes.empty() ? Json() : Json(recipe.axes)}}},
      {"steps", to_json(recipe.steps, folder)}};
  for (const auto& [kind, steps, method] : recipe.followers)
    document["followers"].push_back(
        {{"kind", name(kind)}, {"steps", to_json(steps, folder)}, {"method", method}});
  return document;
}

Recipe recipe_from(const JsonPlace& document, const std::vector<FilterSpec>& filters,
                   const fs::path& folder) {
  document.expect_format(format_name, format_version);
  document.allow_only({"format", "version", "input", "steps", "followers"});
  Recipe recipe{.steps = steps_from(document["steps"], filters, folder)};
  for (const JsonPlace& follower :
       document.has("followers") ? document["followers"].items(max_steps) : std::vector<JsonPlace>{}) {
    follower.allow_only({"kind", "steps", "method"});
    recipe.followers.push_back({static_cast<Kind>(follower["kind"].one_of({"image", "labels"})),
                                steps_from(follower["steps"], filters, folder)});
    if (follower.has("method")) recipe.followers.back().method = method_from(follower["method"], filters);
  }
  if (!document.has("input")) return recipe;
  const JsonPlace input = document["input"];
  input.allow_only({"kind", "axes"});
  if (input.has("kind")) recipe.kind = kind_from(input["kind"]);
  if (input.has("axes")) recipe.axes = input["axes"].string();
  return recipe;
}

}  // namespace voxscope
