#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/cli/outputs.h"
#include "app/library/text_files.h"

namespace voxscope::cli {
namespace {

Step step_from(const FilterSpec& filter, const Arguments& arguments) {
  Settings settings;
  for (const Parameter& parameter : filter.parameters) {
    if (!arguments.has(option_for(parameter).name)) continue;
    Value& value = settings.values[parameter.name] = arguments.parsed(parameter);
    if (auto* image = std::get_if<ImageArgument>(&value))
      image->read = chosen_reading(arguments, {}, parameter.name);
  }
  return {.filter = &filter, .settings = complete(filter, settings), .device = chosen_device(arguments)};
}

void show_table(const Table& table, const Arguments& arguments, Console& console) {
  if (arguments.has("--csv")) save_text(to_csv(table), arguments.one("--csv"), arguments.overwrite());
  console.result(arguments.has("--json") ? to_text(to_json(table)) : to_text(table));
}

ExitCode run_filter(const FilterSpec& filter, const Arguments& arguments, Console& console) {
  const ReadOptions reading = chosen_reading(arguments);
  Recipe recipe{{step_from(filter, arguments)}, reading.kind, reading.axes};
  std::vector<std::string> images{"OUT"};
  for (const ExtraOutput& extra : filter.extra_outputs) images.push_back("--" + extra.name);
  check_outputs(arguments, recipe.steps, images, {"--csv", "--report", "--save-pipeline"});

  const SourcePtr input =
      arguments.has("IN") ? open_input(arguments.one("IN"), reading, console, recipe.steps).source : nullptr;
  console.warn("", open_arguments(recipe.steps, console.task("Reading")));
  if (filter.role == FilterRole::measure) {
    const JobResult result = run({recipe.steps, input}, console.task("Measuring"));
    const StepResult& outcome = result.steps.back();
    show_table(*outcome.table, arguments, console);
    if (!outcome.device_reason.empty()) console.progress_line(where_it_ran(outcome));
  } else {
    write_result(recipe.steps, input, arguments, console);
  }
  if (arguments.has("--save-pipeline"))
    save_recipe(recipe, arguments.one("--save-pipeline"), arguments.overwrite());
  return done;
}

}  // namespace

Command filter_command(const FilterSpec& filter) {
  std::vector<Option> options;
  if (filter.role != FilterRole::generate) options.push_back({"IN", "FILE", "The image to read."});
  for (const Parameter& parameter : filter.parameters) options.push_back(option_for(parameter));
  for (const ExtraOutput& extra : filter.extra_outputs)
    options.push_back({"--" + extra.name, "FILE", extra.help});
  if (filter.role == FilterRole::measure) {
    options.push_back({"--csv", "FILE", "Also save the table as CSV."});
  } else {
    options.push_back({"OUT", "FILE", "The image to write. Its extension chooses the format."});
    options.append_range(dicom_options());
  }
  if (filter.resamples) options.push_back(report_option());
  options.push_back({"--save-pipeline", "FILE", "Also save these settings, for the run and batch commands."});
  options.append_range(std::array{json_option(), force_option()});
  if (filter.role != FilterRole::generate) options.append_range(reading_options());
  for (const Parameter& parameter : filter.parameters) {
    if (parameter.type == ParameterType::image) options.append_range(reading_options(parameter.name));
  }
  return {filter.id,
          filter.summary,
          filter.description,
          options,
          filter.examples,
          [&filter](const Arguments& arguments, Console& console) {
            return run_filter(filter, arguments, console);
          }};
}

}  // namespace voxscope::cli
