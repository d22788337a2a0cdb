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

Json value_json(const Value& value, const fs::path& folder);

Json with_reading(Json object, const ReadOptions& read) {
  for (const auto& [name, option] : settings_of(read).values) object[name] = value_json(option, {});
  return object;
}

Json value_json(const Value& value, const fs::path& folder) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* number = std::get_if<double>(&value)) return number_json(*number);
  if (const auto* words = std::get_if<std::string>(&value)) return *words;
  if (const auto* image = std::get_if<ImageArgument>(&value)) {
    if (!image->role().empty()) return image->path;
    Json named = with_reading({{"path", stored_path(image->path, folder)}}, image->read);
    return named.size() == 1 ? named["path"] : named;
  }
  Json list;
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    for (const double number : *numbers) list.push_back(number == keep_axis ? "keep" : number_json(number));
  }
  if (const auto* transforms = std::get_if<Transforms>(&value)) {
    for (TransformArgument transform : *transforms) {
      if (transform.role().empty()) transform.path = stored_path(transform.path, folder);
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

// An object with the key `own`, and any options for reading.
ReadOptions reading_from(const JsonPlace& place, const Words& own) {
  std::vector<std::string> keys = names_of(read_parameters(), &Parameter::name);
  keys.append_range(own);
  place.allow_only(keys);
  Settings reading;
  for (const Parameter& parameter : read_parameters()) {
    if (!place.has(parameter.name)) continue;
    const Value& value = reading.values[parameter.name] = value_from(place[parameter.name], parameter, {});
    within(place.path(), [&] { check_value(parameter, parameter.range, value); });
  }
  return read_options_from(reading);
}

// A path, or an object with a path and how to read it.
ImageArgument image_from(const JsonPlace& place, const fs::path& folder) {
  if (!place.value().is_object()) {
    const ImageArgument named{place.string()};
    return named.role().empty() ? ImageArgument{normal_path(folder / named.path)} : named;
  }
  const ReadOptions read = reading_from(place, {"path"});
  return {.path = normal_path(folder / place["path"].string()), .read = read};
}

// One needs no list around it.
std::vector<JsonPlace> one_or_more(const JsonPlace& place, std::size_t most) {
  return place.value().is_array() ? place.items(most) : std::vector{place};
}

Transforms transforms_from(const JsonPlace& place, const fs::path& folder) {
  Transforms transforms;
  for (const JsonPlace& item : one_or_more(place, max_transforms)) {
    std::string& path = transforms.emplace_back(parse_transform(item.string())).path;
    if (!path.empty() && role_in(path).empty()) path = normal_path(folder / path);
  }
  return transforms;
}

Value value_from(const JsonPlace& place, const Parameter& parameter, const fs::path& folder) {
  if (parameter.takes_table && !place.string().contains('='))
    return normal_path(folder / place.string()).string();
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
  place.allow_only({"filter", "enabled", "output", "roles", "parameters"});
  const FilterSpec& filter = filters[place["filter"].one_of(names_of(filters, &FilterSpec::id))];
  Step step{.filter = &filter, .enabled = !place.has("enabled") || place["enabled"].flag()};
  if (place.has("output")) {
    step.output =
        filter.extra_outputs[place["output"].one_of(names_of(filter.extra_outputs, &ExtraOutput::name))].name;
  }
  for (const JsonPlace& role :
       place.has("roles") ? one_or_more(place["roles"], max_steps) : std::vector<JsonPlace>{})
    step.roles.push_back(lowercase(role.string()));
  if (place.has("roles") && step.roles.empty())
    place["roles"].refuse("is empty; name a role, or leave it out for all");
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

// Release 0.3 gave each follower steps of its own, which came first, and kept it from the steps on values.
void add_followers(const JsonPlace& list, const std::vector<FilterSpec>& filters, const fs::path& folder,
                   Recipe& recipe) {
  recipe.roles = {{"first"}};
  Pipeline own;
  for (const JsonPlace& place : list.items(max_steps)) {
    place.allow_only({"kind", "steps", "method"});
    const ExpectedRole& role =
        recipe.roles.emplace_back(text("follower{}", recipe.roles.size()),
                                  static_cast<Kind>(place["kind"].one_of({"image", "labels"})));
    Pipeline steps = steps_from(place["steps"], filters, folder);
    if (place.has("method")) steps.append_range(steps_for_method(place["method"], filters));
    for (Step& step : steps) own.emplace_back(std::move(step)).roles = {role.name};
  }
  for (Step& step : recipe.steps) {
    if (effect_of(*step.filter, step.settings) == Effect::values) step.roles = {"first"};
  }
  recipe.steps.insert_range(recipe.steps.begin(), own);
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

Pipeline steps_for_method(const JsonPlace& method, const std::vector<FilterSpec>& filters) {
  const FilterSpec& resample = *std::ranges::find_if(filters, &FilterSpec::resamples);
  const Words& methods = resample.parameter("method")->choices;
  const std::string& chosen = methods[method.one_of(methods)];
  if (chosen == "auto") return {};
  return {{&resample, complete(resample, {{{"scale", Numbers{1}}, {"method", chosen}}})}};
}

Json to_json(const Pipeline& steps, const fs::path& folder, Unfinished unfinished) {
  Json list = Json::array();
  for (const Step& step : steps) {
    Json& entry = list.emplace_back(Json{{"filter", step.filter->id}, {"enabled", step.enabled}});
    if (!step.output.empty()) entry["output"] = step.output;
    if (!step.roles.empty()) entry["roles"] = step.roles;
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
  if (recipe.suv) document["input"]["suv"] = true;
  for (const auto& [name, kind, read] : recipe.roles) {
    Json& role =
        document["roles"].emplace_back(with_reading({{"name", name}, {"kind", voxscope::name(kind)}}, read));
    if (read.kind) role["stated"] = true;
  }
  return document;
}

Recipe recipe_from(const JsonPlace& document, const std::vector<FilterSpec>& filters,
                   const fs::path& folder) {
  document.expect_format(format_name, format_version);
  document.allow_only({"format", "version", "input", "steps", "roles", "followers"});
  Recipe recipe{.steps = steps_from(document["steps"], filters, folder)};
  if (document.has("followers")) add_followers(document["followers"], filters, folder, recipe);
  for (const JsonPlace& role :
       document.has("roles") ? document["roles"].items(max_steps) : std::vector<JsonPlace>{}) {
    ReadOptions read = reading_from(role, {"name", "stated"});
    const Kind kind = read.kind.value_or(Kind::image);
    if (!role.has("stated") || !role["stated"].flag()) read.kind.reset();
    recipe.roles.emplace_back(lowercase(role["name"].string()), kind, read);
  }
  if (!document.has("input")) return recipe;
  const JsonPlace input = document["input"];
  input.allow_only({"kind", "axes", "suv"});
  if (input.has("kind")) recipe.kind = kind_from(input["kind"]);
  recipe.suv = input.has("suv") && input["suv"].flag();
  if (input.has("axes")) recipe.axes = input["axes"].string();
  return recipe;
}

}  // namespace voxscope
