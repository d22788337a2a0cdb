#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "ops/measure/statistics.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Cell measurement(double value) {
  return std::isfinite(value) ? Cell{value + 0.0} : Cell{};  // Adding zero turns -0 into 0.
}

std::vector<Cell> row_of(const Statistics& measures, const ImageInfo& image, Index correction) {
  const Moments& moments = measures.moments;
  const double voxels = static_cast<double>(moments.count + measures.not_finite) /
                        static_cast<double>(image.frames * image.channels);
  std::vector<Cell> row{moments.count, measures.not_finite, voxels * image.geometry.voxel_volume()};
  for (const double value : {moments.count > 0 ? moments.mean : NAN, moments.variance(correction),
                             std::sqrt(moments.variance(correction)), measures.min})
    row.push_back(measurement(value));
  for (const double value : measures.percentiles) row.push_back(measurement(value));
  row.push_back(measurement(measures.max));
  return row;
}

void check_labels(const ImageInfo& image, const ImageInfo& labels) {
  if ((labels.frames != 1 && labels.frames != image.frames) || labels.channels != 1) {
    fail(ErrorCode::bad_argument,
         "the label map has {} frames of {} channels; it needs one channel, and one frame or the input's {}",
         labels.frames, labels.channels, image.frames);
  }
}

// Some tools write NaN as the background of a label map.
SourcePtr without_nan(const SourcePtr& labels) {
  if (!labels->info().may_lack_data()) return labels;
  return pointwise_source(labels, labels->info().dtype, [](std::span<double> values, Index) {
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, 0);
  });
}

SourcePtr frames_of(const SourcePtr& image, Span frames) {
  ImageInfo info = image->info();
  if (info.frames == 1 || frames.size() == info.frames) return image;
  info.frames = frames.size();
  return computed_source(info, [=](Region region, const Tensor& voxels, const Context& context) {
    region[frame_axis] = {frames.begin + region[frame_axis].begin, frames.begin + region[frame_axis].end};
    image->fill(region, voxels, context);
  });
}

Outcome stats(const SourcePtr& input, const Settings& settings, const Context& context) {
  const ImageInfo& image = input->info();
  const Index correction = settings.integer("correction");
  const bool per_frame = settings.flag("per-frame");
  Numbers percents = settings.numbers("percentiles");
  std::ranges::sort(percents);
  percents.erase(std::ranges::unique(percents).begin(), percents.end());
  const SourcePtr labels =
      settings.has("labels") ? on_grid_of(image, settings.image("labels"), "the label map") : nullptr;
  if (labels) check_labels(image, labels->info());
  std::map<double, std::string> names;
  for (const Segment& segment : labels ? labels->info().meaning.segments : std::vector<Segment>{})
    names[segment.label] = segment.name;

  Table table;
  if (per_frame) table.columns.emplace_back("frame");
  if (labels) table.columns.emplace_back("label");
  if (!names.empty()) table.columns.emplace_back("name");
  table.columns.append_range(
      std::array{"count", "not_finite", "volume_mm3", "mean", "variance", "std", "min"});
  for (const double percent : percents) table.columns.push_back(text("p{}", percent));
  table.columns.emplace_back("max");
  std::size_t groups = 0;
  for (const Span& frames : pieces({0, image.frames}, per_frame ? 1 : image.frames)) {
    const SourcePtr values = frames_of(input, frames);
    const auto found =
        labels ? measure_labels(*values, *without_nan(frames_of(labels, frames)), percents, context)
               : std::vector<LabelStatistics>{{0, measure(*values, percents, context)}};
    groups = std::max(groups, found.size());
    for (const auto& [label, measures] : found) {
      std::vector<Cell>& row = table.rows.emplace_back();
      row.reserve(table.columns.size());
      if (per_frame) row.emplace_back(frames.begin);
      if (labels) row.emplace_back(label);
      if (!names.empty()) row.emplace_back(names[static_cast<double>(label)]);
      row.append_range(row_of(measures, values->info(), correction));
    }
  }
  return {.image = input,
          .method = labels ? text("for each of {} labels", groups) : "over the whole image",
          .table = std::move(table)};
}

}  // namespace

FilterSpec stats_filter() {
  return {
      .id = "stats",
      .title = "Statistics",
      .topic = Topic::looking,
      .summary = "Tabulate count, volume, mean, deviation and percentiles, whole or per label",
      .other_names = "measure, mean, volume, ROI",
      .description =
          "The count and the statistics cover the finite values of all frames and channels, and DICOM's "
          "padding counts as not finite; the volume is "
          "that of the region in one frame. Percentiles are exact, and interpolate between ranks.",
      .role = FilterRole::measure,
      .keeps_quantity = true,
      .input_use = always<InputUse::repeatedly>,
      .parameters =
          {
              {.name = "labels",
               .label = "Labels",
               .help = "A label map on the input's grid: each of its values, 0 included, gets a row, with "
                       "its name if it has one.",
               .type = ParameterType::image},
              {.name = "per-frame",
               .label = "For each frame",
               .help = "Give each frame rows of its own.",
               .type = ParameterType::flag,
               .default_value = false},
              {.name = "percentiles",
               .label = "Percentiles",
               .help = "The percentiles to list.",
               .type = ParameterType::list,
               .default_value = Numbers{5, 25, 50, 75, 95},
               .range = {0, 100}},
              {.name = "correction",
               .label = "Correction",
               .help = "Taken from the variance's count: 1 for a sample, 0 for a population.",
               .default_value = 1.0,
               .range = Range::counting(0)},
          },
      .examples = {{"t1.nii.gz --percentiles 1,50,99", "one row for the whole scan"},
                   {"t1.nii.gz --labels atlas.nii.gz --csv regions.csv", "one row for each region"}},
      .columns = {{"frame, label, name", "What the row is about, where that was asked for."},
                  {"count, not_finite, volume_mm3",
                   "The values that were measured, those that were left out, and the region's volume."},
                  {"mean, variance, std, min, p50, max", "With one column like p50 for each percentile."}},
      .apply = stats,
  };
}

}  // namespace voxscope
