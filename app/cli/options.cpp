#include "app/cli/options.h"

#include "app/common/memory_option.h"
#include "app/common/text_files.h"
#include "core/data/error.h"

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
const Parameter kind{.name = "kind",
                     .help = "Treat the input as intensities or as labels, whatever it looks like.",
                     .type = ParameterType::choice,
                     .choices = {"image", "labels"}};

const Parameter raw_shape{
    .name = "raw-shape",
    .help = "Read a file with no header as an array of this shape, slowest axis first: Z,Y,X.",
    .type = ParameterType::list,
    .range = Range::counting(1)};

Parameter raw_dtype() {
  Parameter parameter{
      .name = "raw-dtype", .help = "Its little-endian elements.", .type = ParameterType::choice};
  for (const DType dtype : number_dtypes()) parameter.choices.push_back(name(dtype));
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
      return "NAME";
    case ParameterType::per_axis:
      return "X[,Y,Z]";
    case ParameterType::list:
      return "A[,B...]";
    case ParameterType::image:
      return "FILE";
    default:
      return "N";
  }
}

}  // namespace

Value Arguments::parsed(const Parameter& parameter) const {
  if (parameter.type == ParameterType::flag) return parameter.default_value != Value{true};
  Value value = parse_value(parameter, one(option_for(parameter).name));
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

int chosen_threads(const Arguments& arguments) {
  return arguments.has("--threads") ? static_cast<int>(std::get<double>(arguments.parsed(threads)))
                                    : thread_count();
}

void apply_memory_limit(const Arguments& arguments) {
  if (arguments.has("--memory")) limit_memory_to(arguments.one("--memory"));
}

Device chosen_device(const Arguments& arguments) {
  for (const Device choice : {Device::cpu, Device::ascend, Device::emulator}) {
    if (arguments.has("--device") && describe(arguments.parsed(device)) == name(choice)) return choice;
  }
  return Device::automatic;
}

Option force_option() {
  return {"--force", "", "Replace an output that exists."};
}

Option json_option() {
  return {"--json", "", "Print one JSON value."};
}

std::vector<Option> reading_options() {
  return grouped("Reading",
                 {option_for(kind),
                  {"--axes", "LETTERS",
                   "Name an array's axes, slowest first, from t (frames), c (channels), z, y and x: yxc."},
                  {"--series", "UID", "The DICOM series to read, if the folder holds several."},
                  option_for(raw_shape),
                  option_for(raw_dtype())});
}

OpenOptions chosen_reading(const Arguments& arguments, const Recipe& recipe) {
  OpenOptions options{.read = {.axes = recipe.axes}, .kind = recipe.kind};
  if (arguments.has("--kind"))
    options.kind = describe(arguments.parsed(kind)) == "labels" ? Kind::labels : Kind::image;
  if (arguments.has("--axes")) options.read.axes = arguments.one("--axes");
  if (arguments.has("--series")) options.read.series = arguments.one("--series");
  if (arguments.has("--raw-shape"))
    options.read.raw_shape.assign_range(std::get<Numbers>(arguments.parsed(raw_shape)));
  if (arguments.has("--raw-dtype"))
    options.read.raw_dtype = dtype_named(describe(arguments.parsed(raw_dtype())));
  return options;
}

OpenedImage open_input(const std::string& path, const OpenOptions& reading, Console& console) {
  OpenedImage image = open_image(path, reading, console.task("Reading"));
  console.warn(path, image.warnings);
  return image;
}

Recipe open_recipe(const Arguments& arguments, Console& console) {
  const std::string& path = arguments.one("PIPELINE");
  Recipe recipe = load_recipe(path);
  for (Step& step : recipe.steps) step.device = chosen_device(arguments);
  console.warn("", within(path, [&] { return open_arguments(recipe.steps, console.task("Reading")); }));
  return recipe;
}

}  // namespace voxscope::cli
