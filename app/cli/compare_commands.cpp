#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/library/compare.h"
#include "app/library/compare_options.h"
#include "core/data/error.h"
#include "ops/analysis/compare/variants.h"
#include "ops/filters/filters.h"

namespace voxscope::cli {
namespace {

const Parameter from_size{.name = "from",
                          .help = "The size of the forward call's input.",
                          .type = ParameterType::per_axis,
                          .range = Range::counting(1, 1 << 24)};
const Parameter to_size{.name = "to",
                        .help = "The size of its output.",
                        .type = ParameterType::per_axis,
                        .range = Range::counting(1, 1 << 24)};
const Parameter mode{.name = "mode",
                     .help = "The operator.",
                     .type = ParameterType::choice,
                     .default_value = "linear",
                     .choices = {"nearest", "nearest-exact", "linear"}};

const Parameter& align_corners() {
  return *filter_named("upsample-backward").parameter("align-corners");
}

// The flags without a prefix hold for every file, unless it has its own.
ComparedPath chosen_path(const Arguments& arguments, const std::string& argument, const std::string& of) {
  return {arguments.one(argument), chosen_reading(arguments, chosen_reading(arguments), of)};
}

ExitCode run_compare(const Arguments& arguments, Console& console) {
  Settings tolerances;
  for (const Parameter& parameter : compare_parameters()) {
    if (arguments.has(flag_name(parameter))) tolerances.values[parameter.name] = arguments.parsed(parameter);
  }
  const CompareOptions options = compare_options_from(tolerances);
  std::optional<ComparedPath> input;
  if (arguments.has("--input")) input = chosen_path(arguments, "--input", "input");
  const auto report = [&](const auto& found) {
    console.warn("", found.warnings);
    console.result(arguments.has("--json") ? to_text(to_json(found)) : to_text(found));
    return found.match() ? done : found_failure;
  };
  return std::visit(report, compare_files(chosen_path(arguments, "RESULT", ""),
                                          chosen_path(arguments, "REFERENCE", "reference"), options,
                                          console.task("Comparing"), input));
}

std::string as_text(const Identification& found) {
  std::string lines = verdict_of(found) + '\n';
  if (found.convention && !found.all_tie()) {
    for (const ConventionFit& fit : found.fits | std::views::take(found.ties.size() + 1))
      lines += text("\n{} is used by\n  {}\n", fit.operation.id, join(fit.operation.libraries, "\n  "));
  }
  return lines + '\n' + to_text(fits_table(found));
}

ExitCode run_identify(const Arguments& arguments, Console& console) {
  const auto opened = [&](const ComparedPath& side) {
    return open_input(side.path, reading_for(side), console).source;
  };
  const SourcePtr input = opened(chosen_path(arguments, "INPUT", ""));
  const SourcePtr output = opened(chosen_path(arguments, "OUTPUT", "output"));
  const Identification found = identify(input, output, console.task("Trying conventions"));
  console.result(arguments.has("--json") ? to_text(to_json(found)) : as_text(found));
  return found.convention ? done : found_failure;
}

ExitCode run_adjoint(const Arguments& arguments, Console& console) {
  const Index3 from = arguments.triple(from_size, 1);
  const ImageInfo gradient{.size = arguments.triple(to_size, 1)};
  require_room_for(gradient);
  Step step{.filter = &filter_named("upsample-backward"), .device = chosen_device(arguments)};
  step.settings.values = {{"size", Numbers(from.begin(), from.end())},
                          {"mode", arguments.has("--mode") ? arguments.parsed(mode) : mode.default_value},
                          {"align-corners", arguments.has("--align-corners")}};
  const AdjointCheck check = adjoint_check(step, gradient, console.task("Checking"));
  const Table table = adjoint_table(check);
  console.result(arguments.has("--json") ? to_text(to_json(table).front()) : to_text(table));
  return check.passed() ? done : found_failure;
}

}  // namespace

Command compare_command() {
  Command command{
      .name = "compare",
      .summary = "Check a result against a reference, and say why they differ",
      .description =
          "Every voxel is judged, and nothing is resampled. Two folders or archives have their tensors "
          "paired by name, and the first that differs is named. The exit code is 0 for a match, and 1 if "
          "a voxel, the shape or the grid differs.",
      .options = {{"RESULT", "FILE", "The image, archive or dump folder to check."},
                  {"REFERENCE", "FILE", "What it should be."},
                  {"--input", "FILE", "What both were computed from, to name the operation behind each."},
                  json_option()},
      .examples = {{"npu.npy cpu.npy", "the verdict, its cause and the metrics"},
                   {"npu.npy cpu.npy --precision bfloat16", "a bfloat16 result that was saved as float32"},
                   {"npu_dump cpu_dump", "the first layer that differs"},
                   {"npu.pt cpu.pt --input x.pt", "what each side computed"},
                   {"mask.nii.gz truth.nii.gz --json", "with Dice for each label, for a script"}},
      .run = run_compare};
  command.options.insert_range(command.options.begin() + 2,
                               compare_parameters() | std::views::transform(option_for));
  for (const char* of : {"", "reference", "input"}) command.options.append_range(reading_options(of));
  return command;
}

Command identify_command() {
  Command command{
      .name = "identify",
      .summary = "Name the operation and convention that made an output from an input",
      .description =
          "The output may have been rounded to float16, bfloat16 or whole numbers. The exit "
          "code is 1 if no convention matches.",
      .options = {{"INPUT", "FILE", "What went in."}, {"OUTPUT", "FILE", "What came out."}, json_option()},
      .examples = {{"input.npy theirs.npy", "the convention, and the libraries that use it"},
                   {"photo.png thumbnail.png --json", "for a script"}},
      .run = run_identify};
  for (const char* of : {"", "output"}) command.options.append_range(reading_options(of));
  return command;
}

Command adjoint_command() {
  return {.name = "adjoint",
          .summary = "Check that upsampling's backward pass is the transpose of its forward pass",
          .description =
              "On seeded noise x and y, <forward(x), y> must equal <x, backward(y)>. The backward pass "
              "runs on the chosen device. The exit code is 1 if they differ.",
          .options = {option_for(from_size), option_for(to_size), option_for(mode),
                      option_for(align_corners()), json_option()},
          .examples = {{"--from 9,9,9 --to 20,20,13 --device ascend", "trilinear, on an NPU"},
                       {"--from 64,48 --to 30,20 --mode nearest", "in 2D"}},
          .run = run_adjoint};
}

}  // namespace voxscope::cli
