#include "app/cli/options.h"

#include "app/library/memory_option.h"
#include "app/library/text_files.h"
#include "core/base/platform/process.h"
#include "core/data/error.h"
#include "core/pipeline/read_parameters.h"
#include "ops/analysis/report_meter.h"

namespace voxscope::cli {
namespace {

const Parameter threads{.name = "threads",
                        .help = "How many threads to use. The default is one for each core.",
                        .range = Range::counting(1, 1024)};
const Parameter device{
    .name = "device",
    .help = "Where to compute. The Ascend back end is tested on the emulator, not on hardware.",
    .type = ParameterType::choice,
    .default_value = "auto",
    .choices = {"auto", "cpu", "ascend", "emulator"}};

Parameter of_image(const std::string& image, Parameter parameter) {
  if (image.empty()) return parameter;
  parameter.help = text("As --{}, for that image.", parameter.name);
  parameter.name = image + '-' + parameter.name;
  return parameter;
}

std::vector<Option> grouped(const std::string& heading, std::vector<Option> options) {
  for (Option& option : options) option.group = heading;
  return options;
}

std::string placeholder(const Parameter& parameter) {
  switch (parameter.type) {
    case ParameterType::flag:
      return "";
    case ParameterType::choice:
    case ParameterType::text:
      return "NAME";
    case ParameterType::per_axis:
      return "X[,Y,Z]";
    case ParameterType::list:
      return "A[,B...]";
    case ParameterType::image:
    case ParameterType::transforms:
      return "FILE";
    default:
      return "N";
  }
}

}  // namespace

Value Arguments::parsed(const Parameter& parameter) const {
  if (parameter.type == ParameterType::flag) return parameter.default_value != Value{true};
  Value value = parse_values(parameter, all(option_for(parameter).name));
  check_value(parameter, parameter.range, value);
  return value;
}

Index3 Arguments::triple(const Parameter& parameter, Index flat) const {
  if (!has(flag_name(parameter)))
    fail(ErrorCode::missing_argument, "{} is missing; give x, y and z, such as 9,9,4", flag_name(parameter));
  const auto numbers = std::get<Numbers>(parsed(parameter));
  const auto at = [&](std::size_t axis) {
    return static_cast<Index>(numbers[std::min(axis, numbers.size() - 1)]);
  };
  return {at(0), at(1), numbers.size() == 2 ? flat : at(2)};
}

Option option_for(const Parameter& parameter) {
  Option option{flag_name(parameter), placeholder(parameter), parameter.help};
  option.choices = parameter.choices;
  option.repeats = parameter.type == ParameterType::transforms;
  if (parameter.positional) option.name = uppercase(parameter.name);
  if (!parameter.unit.empty()) option.help += text(" In {}.", parameter.unit);
  if (parameter.type == ParameterType::choice) option.help += text(" One of {}.", either(parameter.choices));
  if (parameter.default_value == Value{true}) {
    option.help = "Do not " + lowercase(option.help.substr(0, 1)) + option.help.substr(1);
  } else if (parameter.type != ParameterType::flag && parameter.default_value != Value{}) {
    option.help += text(" Default: {}.", describe(parameter.default_value));
  }
  return option;
}

std::vector<Option> general_options() {
  return grouped("General", {option_for(threads),
                             {"--memory", "SIZE", memory_help},
                             option_for(device),
                             {"--quiet", "", "Print only results, warnings and errors."}});
}

Limits chosen_limits(const Arguments& arguments) {
  return {arguments.has("--memory") ? memory_size(arguments.one("--memory")) : 0,
          arguments.has("--threads") ? static_cast<int>(std::get<double>(arguments.parsed(threads))) : 0};
}

Device chosen_device(const Arguments& arguments) {
  return arguments.has("--device") ? device_named(describe(arguments.parsed(device))) : Device::automatic;
}

Option force_option() {
  return {"--force", "", "Replace an output that exists."};
}

Option json_option() {
  return {"--json", "", "Print one JSON value."};
}

std::vector<Option> reading_options(const std::string& of) {
  std::vector<Option> options;
  for (const Parameter& parameter : read_parameters()) {
    const Parameter named = of_image(of, parameter);
    options.push_back(option_for(named));
    if (!of.empty()) options.back().help = named.help;
  }
  if (of.empty()) options.push_back({"--series", "UID", "The same as --member."});
  return grouped(of.empty() ? "Reading" : "Reading the image of " + of, options);
}

ReadOptions chosen_reading(const Arguments& arguments, const ReadOptions& otherwise, const std::string& of) {
  Settings given;
  if (of.empty() && arguments.has("--series")) given.values["member"] = arguments.one("--series");
  for (const Parameter& parameter : read_parameters()) {
    const Parameter named = of_image(of, parameter);
    if (arguments.has(flag_name(named))) given.values[parameter.name] = arguments.parsed(named);
  }
  return read_options_from(given, otherwise);
}

OpenedImage open_input(const std::string& path, const ReadOptions& reading, Console& console,
                       const Pipeline& steps) {
  Context context = console.task("Reading");
  if (const auto first = std::ranges::find_if(steps, &Step::enabled); first != steps.end()) {
    const bool once = reading_of(*first->filter, complete(*first->filter, first->settings)) == Reading::once;
    // The report of a resampling reads the input too.
    context.passes = once && !resamples(steps) ? Passes::one : Passes::few;
    platform::exit_if_mapped_file_is_cut(text("voxscope: error: {}: the file changed or its disk failed "
                                              "while it was being read; run the command again\n",
                                              for_terminal(path)),
                                         could_not_run);
  }
  OpenedImage image = open_image(path, reading, context);
  console.warn(path, image.warnings);
  return image;
}

Recipe chosen_recipe(const Arguments& arguments) {
  Recipe recipe = load_recipe(arguments.one("PIPELINE"));
  for (Step& step : recipe.steps) step.device = chosen_device(arguments);
  return recipe;
}

}  // namespace voxscope::cli
