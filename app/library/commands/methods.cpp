#include "app/library/methods.h"
#include "app/library/commands/commands.h"
#include "core/base/table.h"
#include "core/data/error.h"
#include "core/pipeline/evaluator.h"

namespace voxscope {
namespace {

// Those of resample that choose a grid along the input's own axes.
constexpr std::array grid_parameters{"spacing", "size", "scale", "anchor", "antialias"};

bool show_methods(const Settings& given, Console& console) {
  Step step{&filter_named("resample"), {{{"method", "nearest"}}}};
  for (const char* name : grid_parameters) step.settings.values[name] = given.value(name);
  if (!given.has("spacing") && !given.has("size") && !given.has("scale"))
    fail(ErrorCode::missing_argument, "a value for spacing, size or scale is needed");
  const SourcePtr image = open_input(given.value("input"), chosen_reading(given), console).source;
  const Settings grid =
      round_trip_grid(image->info(), Evaluator().apply(step, image).image->info(), step.settings);
  reply_with(to_table(rank_methods(image, grid, step, console.task("Measuring"))), console);
  return true;
}

}  // namespace

Command methods_command() {
  std::vector<Parameter> parameters{image_argument("input", "IN", "The image to read.")};
  for (const char* name : grid_parameters) parameters.push_back(*filter_named("resample").parameter(name));
  parameters.push_back(json_option());
  add_reading(parameters);
  return {.name = "methods",
          .topic = Topic::grids,
          .summary = "Find which method of resampling loses least on an image",
          .description =
              "Each method takes the image to the new grid and back, and the best is listed first. "
              "Intensities get "
              "RMSE, PSNR, SSIM and overshoot; label maps get Dice and the number of lost labels.",
          .parameters = parameters,
          .examples = {{"ct.nii.gz --spacing 2", "five methods, the lowest error first"},
                       {"atlas.nii.gz --spacing 2 --json", "nearest, vote and shape"}},
          .keys = {{"method, rmse, psnr_db, ssim, overshoot",
                    "For intensities. PSNR and SSIM take the input's range as their peak, and SSIM has a "
                    "window of 7. Overshoot is the farthest that a value leaves that range."},
                   {"mean_dice, lowest_dice, lost_labels", "For label maps."}},
          .run = show_methods};
}

}  // namespace voxscope
