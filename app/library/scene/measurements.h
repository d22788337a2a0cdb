#pragma once

#include <optional>

#include "app/library/scene/layer_results.h"
#include "ops/measure/report.h"

// What takes a pass over whole images, and so follows the slices at its own pace.
namespace voxscope {

/// For each outcome, the seconds for the whole image. On the CPU, they are scaled up from a slab in its
/// middle.
std::vector<double> estimate_costs(const LayerResult& result, const Context& context);

/// The report of a layer's steps, if they resample or change labels.
std::optional<Report> report_of(const LayerResult& result, const Context& context);

struct LayerStatistics {
  Table table;
  Notices notices;
};

/// The table of the layer's last measuring step. Without one, the statistics of its result, for each label of
/// `labels` if that is given.
LayerStatistics statistics_of(const LayerResult& result, const LayerResult* labels, Evaluator& evaluator,
                              const Context& context);

/// The cumulative histogram of each structure that is shown, in the frame and channel that are. The first
/// column is the value, and each other is named after its structure and has a colour.
std::pair<Table, std::vector<Rgba>> histograms_of(const LayerResult& result, const LayerResult& labels,
                                                  const Context& context);

/// How a layer's steps move its anatomy, leaving out any displacement fields.
Geometry motion_of(const LayerResult& result);

/// The values of each frame at a place: "time_s" or "frame", "voxel", and "region_mean" if `labels` has a
/// label there. It has no rows if the place is outside.
Table time_course(const LayerResult& result, const LayerResult* labels, const Vec3& world,
                  Evaluator& evaluator, const Context& context);

/// Adds a column of names after one called "label", if the layer has any.
Table with_label_names(Table table, const Layer& layer);

}  // namespace voxscope
