#include "ops/filters/structures.h"

#include <algorithm>

#include "core/data/axis_order.h"
#include "core/data/field_of_view.h"
#include "ops/filters/onto_grid.h"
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

}  // namespace

std::vector<StructureStatistics> measure_structures(const SourcePtr& image, const SourcePtr& given,
                                                    const Numbers& percents, const Context& context) {
  const ImageInfo& scan = image->info();
  if (const auto order = order_onto(given->info(), scan))
    return measured_together(*image, *without_nan(reordered(given, *order)), percents, context);
  // Bare arrays of different sizes are more likely a slip than the same extent.
  if (!scan.has_spacing || !given->info().has_spacing) on_grid_of(scan, given, "the label map");
  const SourcePtr labels = without_nan(given);
  const ImageInfo& drawn = labels->info();
  const std::optional<Box> shared =
      covering_box(box_of(scan.region()), index_map(drawn.geometry, scan.geometry), drawn.size);
  if (!shared || shared_volume(scan, drawn) == 0)
    fail(ErrorCode::bad_argument,
         "the label map does not overlap the image; give one of the same scan, or register it first");
  const bool is_finer = drawn.geometry.voxel_volume() < 0.999 * scan.geometry.voxel_volume();
  const ImageInfo grid = is_finer ? cut_to(drawn, *shared) : scan;
  SourcePtr owners = picked_onto(grid, labels, context);
  if (reaches_beyond(scan, grid)) owners = within_image(owners, scan, context);
  std::vector<StructureStatistics> rows =
      measured_together(*picked_onto(grid, image, context), *owners, percents, context);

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
