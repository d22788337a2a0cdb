#include "app/library/methods.h"

#include <algorithm>
#include <cmath>

#include "app/library/run.h"
#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "core/io/files/raw_voxels.h"
#include "ops/compare/judge/comparison.h"
#include "ops/filters/filters.h"
#include "ops/measure/similarity.h"
#include "ops/resample/sampler.h"
#include "ops/sources/channels.h"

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
  for (const LabelOverlap& label : comparison.labels) loss.mean_dice += label.dice();
  loss.mean_dice /= static_cast<double>(comparison.labels.size());
}

}  // namespace

Words methods_for(Kind kind) {
  Words names;
  for (const Kernel* kernel : all_kernels()) {
    if (kind == Kind::labels ? !kernel->blends() : !kernel->needs_labels()) names.emplace_back(kernel->name);
  }
  return names;
}

Settings round_trip_grid(const ImageInfo& input, const ImageInfo& output, const Settings& asked) {
  Numbers ratios;
  for (const Vec3& step : input.geometry.axes)
    ratios.push_back(length(step) / length(voxel_step(output.geometry, step)));
  const bool is_by_position = asked.has("like") || asked.has("transform") || asked.is_on("straighten");
  Settings grid;
  for (const char* name : {"anchor", "antialias"}) grid.values[name] = asked.value(name);
  if (std::ranges::min(ratios) < 0.999 && !is_by_position) {
    for (const char* name : {"spacing", "size", "scale"}) grid.values[name] = asked.value(name);
    return grid;
  }
  // Beyond a third, too little is left to tell the methods apart.
  for (int axis = 0; double& ratio : ratios)
    ratio = input.size[axis++] > 1
                ? *parse_number(text("{:.3g}", std::max(1.0 / 3, std::min(ratio, 1 / ratio))))
                : 1;
  grid.values["scale"] = std::ranges::min(ratios) > 0.99 ? Numbers{0.5} : ratios;
  return grid;
}

MethodRanking rank_methods(const SourcePtr& image, const Settings& grid, Step asked, const Context& context) {
  MethodRanking ranking{certain_kind(image->info())};
  const bool labels = ranking.kind == Kind::labels;
  const FilterSpec* resample = &filter_named("resample");
  const Context quiet = context.silent();
  Step step{.filter = resample, .settings = complete(*resample, grid), .device = Device::cpu};
  const Words methods = methods_for(ranking.kind);
  for (double done = 0; const std::string& method : methods) {
    context.report(done++ / static_cast<double>(methods.size()));
    const Kernel* kernel = &kernel_named(method);
    step.settings.values["method"] = method;
    const JobResult there =
        run({.steps = {step}, .input = image, .report_wanted = kernel->overshoots()}, quiet);
    // A blur on the way back would take away what the new grid still holds.
    const SourcePtr back = computed_once(resampled_back(there.image, image->info(), {kernel, false}), quiet);
    MethodLoss& loss = ranking.losses.emplace_back(std::string(kernel->name));
    if (labels) {
      measure_labels(back, image, loss, quiet);
      asked.settings.values["method"] = method;
      asked.device = Device::cpu;
      const std::optional<Report> real =
          run({.steps = {asked}, .input = image, .report_wanted = true}, quiet).report;
      loss.lost_labels = std::ranges::count_if(real->labels, &LabelChange::lost);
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
