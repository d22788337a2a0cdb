#include "app/cli/options.h"
#include "app/cli/outputs.h"
#include "core/data/error.h"

namespace voxscope::cli {
namespace {

ExitCode replay(const Arguments& arguments, Console& console) {
  Recipe recipe = chosen_recipe(arguments);
  console.warn("", within(arguments.one("PIPELINE"),
                          [&] { return open_arguments(recipe.steps, console.task("Reading")); }));
  check_outputs(arguments, recipe.steps, {"OUT"}, {"--report"});
  const OpenedImage input =
      open_input(arguments.one("IN"), chosen_reading(arguments, recipe.reading()), console, recipe.steps);
  write_result(recipe.steps, input.source, arguments, console);
  return done;
}

}  // namespace

Command run_command() {
  Command command{
      .name = "run",
      .summary = "Replay a saved pipeline on one image",
      .description = "Every filter command saves one with --save-pipeline, and so does the window.",
      .options = {{"PIPELINE", "FILE", "The pipeline."},
                  {"IN", "FILE", "The image to read."},
                  {"OUT", "FILE", "The image to write. Its extension chooses the format."},
                  report_option(),
                  {"--csv", "FILE", "Where to save the table of a stats step. Without it, beside OUT."},
                  json_option(),
                  force_option()},
      .examples = {{"prepare.json t1.nii.gz t1_ready.nii.gz", "the steps in prepare.json, in order"}},
      .run = replay};
  command.options.append_range(reading_options());
  return command;
}

}  // namespace voxscope::cli
