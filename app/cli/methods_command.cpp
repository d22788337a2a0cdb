#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/library/methods.h"
#include "core/data/error.h"
#include "core/pipeline/json.h"
#include "ops/filters/filters.h"

namespace voxscope::cli {
namespace {

// Those of resample that choose a grid along the input's own axes.
std::vector<const Parameter*> grid_parameters() {
  std::vector<const Parameter*> parameters;
  for (const char* name : {"spacing", "size", "scale", "anchor", "antialias"})
    parameters.push_back(filter_named("resample").parameter(name));
  return parameters;
}

ExitCode show_methods(const Arguments& arguments, Console& console) {
  Settings grid;
  for (const Parameter* parameter : grid_parameters()) {
    if (arguments.has(flag_name(*parameter))) grid.values[parameter->name] = arguments.parsed(*parameter);
  }
  if (!grid.has("spacing") && !grid.has("size") && !grid.has("scale"))
    fail(ErrorCode::missing_argument, "a value for spacing, size or scale is needed");
  const SourcePtr image = open_input(arguments.one("IN"), chosen_reading(arguments), console).source;
  const Table table = to_table(rank_methods(image, grid, console.task("Measuring")));
  console.result(arguments.has("--json") ? to_text(to_json(table)) : to_text(table));
  return done;
}

}  // namespace

Command methods_command() {
  std::vector<Option> options{{"IN", "FILE", "The image to read."}};
  for (const Parameter* parameter : grid_parameters()) options.push_back(option_for(*parameter));
  options.push_back(json_option());
  options.append_range(reading_options());
  return {.name = "methods",
          .summary = "Find which method of resampling loses least on an image",
          .description =
              "Each method takes the image to the new grid and back, and the best is listed first. "
              "Intensities get "
              "RMSE, PSNR, SSIM and overshoot; label maps get Dice and the number of lost labels.",
          .options = options,
          .examples = {{"ct.nii.gz --spacing 2", "five methods, the lowest error first"},
                       {"atlas.nii.gz --spacing 2 --json", "nearest beside vote"}},
          .run = show_methods};
}

}  // namespace voxscope::cli
