#include "app/library/methods.h"

#include <algorithm>
#include <cmath>

#include "app/library/run.h"
#include "core/data/error.h"
#include "core/io/files/raw_voxels.h"
#include "core/pipeline/evaluator.h"
#include "ops/analysis/compare/comparison.h"
#include "ops/analysis/similarity.h"
#include "ops/filters/filters.h"
#include "ops/sources/channels.h"
#include "ops/sources/sampler.h"

namespace voxscope {
namespace {

// The new grid may end a little short of the old one. Its edge is repeated there, since a fill is no loss of
// the method's.
SourcePtr resampled_back(const SourcePtr& there, const ImageInfo& start, const Regridding& how) {
  ImageInfo back = there->info();
  const Geometry placement = index_map(back.geometry, start.geometry);
  std::array<Sampling, 3> samplings;
  for (int axis = 0; axis < 3; ++axis) {
    samplings[axis] = {back.size[axis],
                       start.size[axis],
                       placement.origin[axis],
                       without_header_noise(placement.axes[axis][axis]),
                       1e-4,
                       ties_down(back)[axis]};
  }
  back.size = start.size;
  back.geometry = start.geometry;
  return resampled(there, back, how, {0}, samplings);
}

void measure_labels(const SourcePtr& back, const SourcePtr& image, MethodLoss& loss, const Context& context) {
  const auto countable = [](const SourcePtr& labels) {
    return has_colour_labels(labels->info()) ? packed_colours(labels) : labels;
  };
  const Comparison comparison = compare(countable(back), countable(image), {}, context);
  if (comparison.labels.empty()) {
    fail(ErrorCode::bad_argument,
         "the label map is empty or has more than {} labels, so it has no Dice to rank by",
         Comparison::most_labels);
  }
  loss.lowest_dice = comparison.labels.front().dice();
  for (const LabelOverlap& label : comparison.labels) {
    loss.mean_dice += label.dice();
    loss.lost_labels += label.in_result == 0 ? 1 : 0;
  }
  loss.mean_dice /= static_cast<double>(comparison.labels.size());
}

// Nearest returns from a finer grid unchanged, so an enlargement is judged by shrinking as much.
Settings telling_grid(const SourcePtr& image, const Settings& grid, const Context& context) {
  const FilterSpec& resample = filter_named("resample");
  Step step{.filter = &resample, .settings = complete(resample, grid), .device = Device::cpu};
  step.settings.values["method"] = std::string("nearest");
  const Vec3 before = image->info().geometry.spacing();
  const Vec3 after = Evaluator(0).apply(step, image, context).image->info().geometry.spacing();
  const Numbers scale{after[0] / before[0], after[1] / before[1], after[2] / before[2]};
  const bool only_enlarges = std::ranges::max(scale) < 1.001 && std::ranges::min(scale) < 0.999;
  return only_enlarges ? Settings{{{"scale", scale}}} : grid;
}

}  // namespace

MethodRanking rank_methods(const SourcePtr& image, const Settings& grid, const Context& context) {
  if (grid.has("like") || grid.has("transform") || grid.value("straighten") == Value{true})
    fail(ErrorCode::bad_argument,
         "methods are ranked along the image's own axes; give a spacing, a size or a scale");
  MethodRanking ranking{certain_kind(image->info())};
  const bool labels = ranking.kind == Kind::labels;
  const FilterSpec* resample = &filter_named("resample");
  const Context quiet = context.silent();
  const Settings tried = telling_grid(image, grid, quiet);
  for (double done = 0; const Kernel* kernel : all_kernels()) {
    context.report(done++ / static_cast<double>(all_kernels().size()));
    if (labels ? kernel->blends() : kernel->use == KernelUse::vote) continue;
    Step step{.filter = resample, .settings = complete(*resample, tried), .device = Device::cpu};
    step.settings.values["method"] = std::string(kernel->name);
    const JobResult there =
        run({.steps = {step}, .input = image, .report_wanted = kernel->overshoots()}, quiet);
    // A blur on the way back would take away what the new grid still holds.
    const SourcePtr back = held(resampled_back(there.image, image->info(), {kernel, false}), quiet);
    MethodLoss& loss = ranking.losses.emplace_back(std::string(kernel->name));
    if (labels) {
      measure_labels(back, image, loss, quiet);
      continue;
    }
    const Similarity similarity = similarity_of(back, image, quiet);
    loss.rmse = similarity.rmse;
    loss.psnr_db = similarity.psnr_db;
    loss.ssim = similarity.ssim;
    if (there.report && there.report->overshoot) loss.overshoot = there.report->overshoot->largest();
  }
  std::ranges::stable_sort(ranking.losses, {}, [](const MethodLoss& loss) {
    return std::tuple(loss.lost_labels, -loss.mean_dice, std::isnan(loss.rmse) ? INFINITY : loss.rmse);
  });
  return ranking;
}

Table to_table(const MethodRanking& ranking) {
  const bool labels = ranking.kind == Kind::labels;
  Table table{.columns = labels
                             ? std::vector<std::string>{"method", "mean_dice", "lowest_dice", "lost_labels"}
                             : std::vector<std::string>{"method", "rmse", "psnr_db", "ssim", "overshoot"}};
  for (const MethodLoss& loss : ranking.losses) {
    table.rows.push_back(
        labels ? std::vector<Cell>{loss.method, loss.mean_dice, loss.lowest_dice, loss.lost_labels}
               : std::vector<Cell>{loss.method, loss.rmse, loss.psnr_db, loss.ssim, loss.overshoot});
  }
  return table;
}

}  // namespace voxscope
