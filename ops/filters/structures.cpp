#include "ops/filters/structures.h"

#include <algorithm>

#include "core/data/axis_order.h"
#include "core/data/field_of_view.h"
#include "ops/filters/onto_grid.h"
#include "ops/sources/channels.h"
#include "ops/sources/label_boxes.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

// The label of the voxels that lie outside the image.
constexpr Index nowhere = INT32_MIN;

double covered_mm3(const Statistics& measures, const ImageInfo& grid) {
  return static_cast<double>(measures.moments.count + measures.not_finite) /
         static_cast<double>(grid.frames * grid.channels) * grid.geometry.voxel_volume();
}

std::vector<StructureStatistics> measured_together(const Source& image, const Source& labels,
                                                   const Numbers& percents, const Context& context) {
  std::vector<StructureStatistics> rows;
  for (const auto& [label, measures] : measure_labels(image, labels, percents, context)) {
    if (label != nowhere) rows.push_back({label, measures, covered_mm3(measures, image.info())});
  }
  return rows;
}

SourcePtr within_image(const SourcePtr& labels, const ImageInfo& image, const Context& context) {
  ImageInfo ones = other_quantity(image, DType::uint8, Kind::labels, "a mask");
  ones.frames = ones.channels = 1;
  const auto fill = [](const Region&, const Tensor& voxels, const Context&) { fill_with(voxels, 1); };
  const DType dtype = labels->info().dtype;
  const DType wide = is_floating(dtype) ? DType::float64
                                        : (holds_exactly(DType::int32, dtype) ? DType::int32 : DType::int64);
  return masked(cast_source(labels, wide), picked_onto(labels->info(), computed_source(ones, fill), context),
                {nowhere});
}

// The values and the labels on the finer grid.
std::pair<SourcePtr, SourcePtr> paired(const SourcePtr& image, const SourcePtr& labels,
                                       const Context& context) {
  const ImageInfo& scan = image->info();
  const ImageInfo& drawn = labels->info();
  // Bare arrays of different sizes are more likely a slip than the same extent.
  if (order_onto(drawn, scan) || !scan.has_spacing || !drawn.has_spacing)
    return {image, on_grid_of(scan, labels, "the label map")};
  const std::optional<Box> shared =
      covering_box(box_of(scan.region()), index_map(drawn.geometry, scan.geometry), drawn.size);
  if (!shared || shared_volume(scan, drawn) == 0)
    fail(ErrorCode::bad_argument,
         "the label map does not overlap the image; give one of the same scan, or register it first");
  const bool is_finer = drawn.geometry.voxel_volume() < 0.999 * scan.geometry.voxel_volume();
  const ImageInfo grid = is_finer ? cut_to(drawn, *shared) : scan;
  const SourcePtr owners = picked_onto(grid, labels, context);
  return {picked_onto(grid, image, context),
          reaches_beyond(scan, grid) ? within_image(owners, scan, context) : owners};
}

constexpr Index histogram_steps = 200;
using Histogram = std::array<double, histogram_steps + 1>;

void count_bins(const Source& bins, const Source& owners, std::map<Index, Histogram>& counts,
                const Context& context) {
  for_each_slab(bins, bins.info().region(), context, [&](const Region& slab, const Tensor& voxels) {
    const Tensor own = owners.read(slab, context.silent()).contiguous();
    auto found = counts.end();
    for (Index i = 0, last = 0, count = voxels.count(); i < count; ++i) {
      if (const Index label = own.data<Index>()[i]; std::exchange(last, label) != label)
        found = counts.find(label);
      if (const Index bin = voxels.data<std::int16_t>()[i]; found != counts.end() && bin >= 0)
        ++found->second[std::min(bin, histogram_steps)];
    }
  });
}

}  // namespace

CumulativeHistograms cumulative_histograms(const SourcePtr& image, const SourcePtr& labels,
                                           const Context& context) {
  constexpr Index most_curves = 200;
  std::vector<std::map<Index, Histogram>> counts(labels->info().channels);
  const auto pair_of = [&](Index layer) {
    return paired(image, without_nan(part_of(labels, channel_axis, {layer, layer + 1})), context);
  };
  // From 0, as a dose-volume histogram is.
  double low = 0;
  double high = 0;
  for (Index layer = 0, curves = 0; layer < std::ssize(counts); ++layer) {
    const auto [values, owners] = pair_of(layer);
    for (const StructureStatistics& row : measured_together(*values, *owners, {}, context)) {
      if (row.label == 0 || row.measures.moments.count == 0) continue;
      if (++curves > most_curves) return {};
      counts[layer][row.label] = {};
      low = std::min(low, row.measures.min);
      high = std::max(high, row.measures.max);
    }
  }
  const double step = high > low ? (high - low) / (histogram_steps - 1) : 1;
  const auto to_bins = [=](std::span<double> values, Index) {
    for (double& value : values)
      value = std::isfinite(value) ? std::clamp(std::floor((value - low) / step), 0.0, 1.0 * histogram_steps)
                                   : -1;
  };
  CumulativeHistograms all{{{"value"}}};
  for (Index i = 0; i <= histogram_steps; ++i)
    all.table.rows.push_back({low + step * static_cast<double>(i)});
  for (Index layer = 0; layer < std::ssize(counts); ++layer) {
    const auto [values, owners] = pair_of(layer);
    count_bins(*pointwise_source(with_nan_for_padding(values), DType::int16, to_bins),
               *cast_source(owners, DType::int64), counts[layer], context);
    for (const auto& [label, histogram] : counts[layer]) {
      const Segment* segment =
          labels->info().meaning.segment(all.structures.emplace_back(layer, label).second, layer);
      all.table.columns.push_back(segment != nullptr ? segment->name : text("Label {}", label));
      const double total = std::ranges::fold_left(histogram, 0.0, std::plus{});
      for (double left = total; const auto [row, count] : std::views::zip(all.table.rows, histogram))
        row.emplace_back(100 * std::exchange(left, left - count) / total);
    }
  }
  return all;
}

std::vector<StructureStatistics> measure_structures(const SourcePtr& image, const SourcePtr& given,
                                                    const Numbers& percents, const Context& context) {
  const SourcePtr labels = without_nan(given);
  const ImageInfo& scan = image->info();
  const ImageInfo& drawn = labels->info();
  const auto [values, owners] = paired(image, labels, context);
  std::vector<StructureStatistics> rows = measured_together(*values, *owners, percents, context);
  if (order_onto(drawn, scan)) return rows;
  std::map<Index, LabelBox> wholes;
  for (Index frame = 0; frame < drawn.frames; ++frame) {
    for (const LabelBox& part : label_boxes(*labels, one_volume(drawn, frame, 0), context)) {
      const auto [whole, is_new] = wholes.try_emplace(std::llround(part.label), part);
      if (!is_new)
        whole->second = {.box = box_around(whole->second.box, part.box),
                         .voxels = whole->second.voxels + part.voxels};
    }
  }
  wholes.erase(0);
  for (const auto& [label, whole] : wholes) {
    auto row = std::ranges::lower_bound(rows, label, {}, &StructureStatistics::label);
    if (row == rows.end() || row->label != label)
      row = rows.insert(row, {label, {.percentiles = Numbers(percents.size(), NAN)}});
    const double covered =
        std::exchange(row->volume_mm3, static_cast<double>(whole.voxels) / static_cast<double>(drawn.frames) *
                                           drawn.geometry.voxel_volume());
    const ImageInfo own = cut_to(drawn, whole.box);
    // Within the image, the two volumes differ only by how the grids sample each other.
    const double beyond = volume_of(own) - shared_volume(own, scan);
    if (beyond > 1e-4 * volume_of(own))
      row->outside_percent = 100 * std::clamp(row->volume_mm3 - covered, 0.0, beyond) / row->volume_mm3;
    if (row->outside_percent < 1e-6) row->outside_percent = 0;
  }
  return rows;
}

}  // namespace voxscope
