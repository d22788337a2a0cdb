#include "app/library/commands/commands.h"

#include <nlohmann/json.hpp>

#include "core/pipeline/read_parameters.h"

namespace voxscope {

Parameter image_argument(const std::string& name, const std::string& shown, const std::string& help) {
  Parameter parameter = argument(name, shown, help);
  parameter.type = ParameterType::image;
  return parameter;
}

Parameter argument(const std::string& name, const std::string& shown, const std::string& help) {
  return {.name = name,
          .help = help,
          .type = ParameterType::text,
          .positional = true,
          .required = true,
          .placeholder = shown};
}

Parameter text_option(const std::string& name, const std::string& shown, const std::string& help) {
  return {.name = name, .help = help, .type = ParameterType::text, .placeholder = shown};
}

Parameter repeated_option(const std::string& name, const std::string& shown, const std::string& help) {
  return {.name = name, .help = help, .type = ParameterType::words, .placeholder = shown};
}

Parameter flag_option(const std::string& name, const std::string& help) {
  return {.name = name, .help = help, .type = ParameterType::flag, .default_value = false};
}

Parameter triple_option(const std::string& name, const std::string& help, double least, double most) {
  return {.name = name,
          .help = help,
          .type = ParameterType::per_axis,
          .range = Range::counting(least, most),
          .required = true};
}

Parameter force_option() {
  return flag_option("force", "Replace an output that exists.");
}

Parameter json_option() {
  return flag_option("json", "Print one JSON value.");
}

const Parameter& device_parameter() {
  static const Parameter device{
      .name = "device",
      .help = "Where to compute. The Ascend back end is tested on the emulator, not on hardware.",
      .type = ParameterType::choice,
      .default_value = "auto",
      .choices = {"auto", "cpu", "ascend", "emulator"}};
  return device;
}

const std::vector<Parameter>& reading_parameters() {
  return read_parameters();
}

void add_reading(std::vector<Parameter>& parameters, const std::string& of) {
  const std::size_t before = parameters.size();
  parameters.append_range(read_parameters());
  if (of.empty()) parameters.push_back(text_option("series", "UID", "The same as --member."));
  for (Parameter& parameter : std::span(parameters).subspan(before)) {
    parameter.heading = "Reading";
    if (of.empty()) continue;
    parameter.heading += " the image of " + of;
    parameter.help = text("As --{}, for that image.", parameter.name);
    parameter.name.insert(0, of + '-');
  }
}

ReadOptions chosen_reading(const Settings& given, const ReadOptions& otherwise, const std::string& of) {
  Settings own;
  if (of.empty()) own.values["member"] = given.value("series");
  for (const Parameter& parameter : read_parameters()) {
    const std::string name = of.empty() ? parameter.name : of + '-' + parameter.name;
    if (given.has(name)) own.values[parameter.name] = given.value(name);
  }
  return read_options_from(own, otherwise);
}

ReadOptions chosen_reading(const Settings& given) {
  return chosen_reading(given, {});
}

Overwrite chosen_overwrite(const Settings& given) {
  return given.is_on("force") ? Overwrite::allow : Overwrite::refuse;
}

Device chosen_device(const Settings& given) {
  return given.has("device") ? device_named(given.choice("device")) : Device::automatic;
}

Index3 chosen_triple(const Settings& given, const std::string& name, Index flat) {
  if (!given.has(name))
    fail(ErrorCode::missing_argument, "{} is missing; give x, y and z, such as 9,9,4", option(name));
  const Vec3 numbers = given.per_axis(name);
  return {static_cast<Index>(numbers[0]), static_cast<Index>(numbers[1]),
          given.numbers(name).size() == 2 ? flat : static_cast<Index>(numbers[2])};
}

Words all_given(const Settings& given, const std::string& name) {
  if (const auto* words = std::get_if<Words>(&given.value(name))) return *words;
  return given.has(name) ? Words{given.words(name)} : Words{};
}

std::map<std::string, std::string> by_role(const Settings& given, const std::string& name) {
  std::map<std::string, std::string> values;
  for (const std::string& typed : all_given(given, name)) {
    const std::size_t equals = typed.find_first_of("=/{");
    const bool named = equals != std::string::npos && typed[equals] == '=';
    if (!values
             .emplace(named ? lowercase(typed.substr(0, equals)) : "",
                      named ? typed.substr(equals + 1) : typed)
             .second)
      fail(ErrorCode::bad_argument, "{} is given twice for one role; give it once", option(name));
  }
  return values;
}

Recipe chosen_recipe(const Settings& given) {
  Recipe recipe = load_recipe(given.words("pipeline"));
  for (Step& step : recipe.steps) step.device = chosen_device(given);
  return recipe;
}

OpenedImage open_input(const Value& image, const ReadOptions& reading, Console& console,
                       const Pipeline& steps) {
  const auto& [path, source, read] = std::get<ImageArgument>(image);
  if (source) return {source};
  Context context = console.task("Reading");
  if (const auto first = std::ranges::find_if(steps, &Step::enabled);
      first != steps.end() && console.guard_mapping(path)) {
    const bool once =
        input_use_of(*first->filter, complete(*first->filter, first->settings)) == InputUse::once;
    // The report of a resampling reads the input too.
    context.passes = once && !resamples(steps) ? Passes::one : Passes::few;
  }
  OpenedImage opened = open_image(path, reading, context);
  console.notify(about(path, opened.notices));
  return opened;
}

void reply_with(const Table& table, Console& console) {
  console.reply([&] { return to_json(table); }, [&] { return to_text(table); });
}

}  // namespace voxscope
