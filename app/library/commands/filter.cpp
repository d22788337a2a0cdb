#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/commands/outputs.h"
#include "app/library/text_files.h"

namespace voxscope {
namespace {

// One, unless an image is given several times.
Pipeline steps_from(const FilterSpec& filter, const Settings& given) {
  std::vector<Settings> each(1);
  for (const Parameter& parameter : filter.parameters) {
    if (!given.has(parameter.name)) continue;
    const Words paths = std::holds_alternative<Words>(given.value(parameter.name))
                            ? all_given(given, parameter.name)
                            : Words{};
    each.resize(std::max(each.size(), paths.size()), Settings(each[0]));
    for (std::size_t i = 0; i < each.size(); ++i) {
      Value& value = each[i].values[parameter.name] =
          !paths.empty() ? ImageArgument{paths[i]} : given.value(parameter.name);
      if (auto* image = std::get_if<ImageArgument>(&value))
        image->read = chosen_reading(given, {}, parameter.name);
    }
  }
  Pipeline steps;
  for (const Settings& settings : each) steps.push_back(direct_step(filter, settings, chosen_device(given)));
  return steps;
}

// The advice to use `force` should not lead to a second refusal. Only an array that may need its axes is read
// for that.
void ask_for_axes_first(const Settings& given, const ReadOptions& reading, Pipeline steps, Console& console) {
  const std::string input = given.words("input");
  std::error_code unreadable;
  if (given.is_on("force") || !std::filesystem::exists(given.words("output"), unreadable) ||
      !std::filesystem::is_regular_file(input, unreadable))
    return;
  const Context context = console.task("Reading");
  if (!open_file(input, reading, context).header.array_axes.in_doubt) return;
  open_arguments(steps, context);
  set_up({{{first_role, open_image(input, reading, context).source}}, steps}, first_role, context);
}

bool run_filter(const FilterSpec& filter, const Settings& given, Console& console) {
  const ReadOptions reading = chosen_reading(given);
  Pipeline steps = steps_from(filter, given);
  Words images{"output"};
  for (const ExtraOutput& extra : filter.extra_outputs) images.push_back(extra.name);
  ask_for_axes_first(given, reading, steps, console);
  check_outputs(given, steps, images, {"csv", "report", "save-pipeline", "save-transform"});
  if (given.has("save-transform")) check_transform_output(given.words("save-transform"));

  const SourcePtr input =
      given.has("input") ? open_input(given.value("input"), reading, console, steps).source : nullptr;
  console.notify(open_arguments(steps, console.task("Reading")));
  if (filter.role == FilterRole::measure) {
    const JobResult result = run({steps, input}, console.task("Measuring"));
    std::vector<Table> tables;
    for (const StepResult& step : result.steps) tables.push_back(*step.table);
    const Table table = joined_tables(steps, tables);
    console.notify(result.notices);
    if (given.has("csv")) save_text(to_csv(table), given.words("csv"), chosen_overwrite(given));
    reply_with(table, console);
    for (const Notice& notice : ran_on_cpu(result)) console.progress(notice.text);
  } else {
    write_result({{{first_role, input}}, steps}, first_role, given.words("input"), given, console);
  }
  if (given.has("save-transform"))
    save_transform(filter.motion(steps[0].settings, input->info()), input->info(),
                   given.words("save-transform"), chosen_overwrite(given));
  if (given.has("save-pipeline"))
    save_recipe(recipe_of({{{first_role, input}}, steps}, reading), given.words("save-pipeline"),
                chosen_overwrite(given));
  return true;
}

}  // namespace

Command filter_command(const FilterSpec& filter) {
  Command command{.name = filter.id,
                  .topic = filter.topic,
                  .summary = filter.summary,
                  .description = filter.description,
                  .examples = filter.examples,
                  .keys = filter.role == FilterRole::measure ? filter.columns : report_keys(),
                  .run = std::bind_front(run_filter, std::cref(filter))};
  std::vector<Parameter>& parameters = command.parameters;
  if (filter.role != FilterRole::generate)
    parameters.push_back(image_argument("input", "IN", "The image to read."));
  for (const Parameter& parameter : filter.parameters)
    parameters.push_back(parameter.repeats ? repeated_option(parameter.name, "FILE", parameter.help)
                                           : parameter);
  if (filter.motion)
    parameters.push_back(
        text_option("save-transform", "FILE", "Also save the motion as a .tfm, for ITK and resample."));
  for (const ExtraOutput& extra : filter.extra_outputs)
    parameters.push_back(text_option(extra.name, "FILE", extra.help));
  if (filter.role == FilterRole::measure) {
    parameters.push_back(text_option("csv", "FILE", "Also save the table as CSV."));
  } else {
    parameters.append_range(output_parameters());
  }
  if (filter.resamples) parameters.push_back(report_option());
  parameters.append_range(std::array{
      text_option("save-pipeline", "FILE", "Also save these settings, for the run and batch commands."),
      json_option(), force_option()});
  if (filter.role != FilterRole::generate) add_reading(parameters);
  for (const Parameter& parameter : filter.parameters) {
    if (parameter.type == ParameterType::image) add_reading(parameters, parameter.name);
  }
  return command;
}

}  // namespace voxscope
