#include "core/io/dicom/drift.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/text.h"

namespace voxscope::dicom {
namespace {

constexpr double max_drift_mm = 10;
// Less is the rounding of the header's decimals.
constexpr double least_drift_mm = 0.02;

// `share` of the way from the first pixel to the opposite corner.
Vec3 point_on(const Slice& slice, double share) {
  const auto [x_step, y_step] = slice.pixel_spacing.value_or(std::array{1.0, 1.0});
  return *slice.position + share * x_step * static_cast<double>(slice.columns) * slice.orientation->front() +
         share * y_step * static_cast<double>(slice.rows) * slice.orientation->back();
}

struct Placed {
  Slice* slice = nullptr;
  Vec3 centre;
  double height = 0;
  /// The same slice in the first volume.
  const Slice* anchor = nullptr;
};

// The slices of one temporal position, sorted by height.
using Moment = std::vector<Placed>;

// Outside echo-planar imaging, a shifted acquisition is a scan of its own. A mosaic is a whole volume.
std::vector<Moment> moments_of(std::vector<Slice>& slices) {
  const Vec3 normal = slices[0].normal();
  std::map<std::array<double, 3>, Moment> moments;
  for (Slice& slice : slices) {
    const Identity& identity = slice.identity;
    const Vec3 centre = point_on(slice, 0.5);
    if (!(length(centre) < 1e9)) return {};
    moments[{identity.clues[by_time],
             identity.echo_planar || slice.is_tile() ? identity.clues[by_acquisition] : 0,
             slice.is_tile() ? identity.clues[by_instance] : 0}]
        .push_back({&slice, centre, dot(centre, normal), &slice});
  }
  for (Moment& moment : moments | std::views::values) std::ranges::sort(moment, {}, &Placed::height);
  return moments | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

// 0 if there is only one position. A pass over every third slice has longer steps than it states.
double smallest_step(const Moment& moment) {
  double smallest = 0;
  for (const auto& [below, above] : moment | std::views::pairwise) {
    const double step = above.height - below.height;
    if (step > least_drift_mm && (smallest == 0 || step < smallest)) smallest = step;
  }
  const Slice& slice = *moment[0].slice;
  const bool stated =
      slice.elements->has(Tag::spacing_between_slices) || slice.elements->has(Tag::slice_thickness);
  return stated ? std::min(smallest, slice.thickness) : smallest;
}

const Placed& nearest_to(const Placed& placed, const Moment& moment) {
  const auto above = std::ranges::lower_bound(moment, placed.height, {}, &Placed::height);
  if (above == moment.begin()) return *above;
  const Placed& below = *std::prev(above);
  return above == moment.end() || placed.height - below.height < above->height - placed.height ? below
                                                                                               : *above;
}

// Gives each slice the anchor of its like in the moment before. False if one has no such like.
bool follow(const Moment& before, Moment& moment, double step) {
  const bool whole = moment[0].slice->is_tile() && moment.size() == before.size();
  // Half a step would be the slices between those of the volume before.
  const double limit = whole ? max_drift_mm : 0.45 * step;
  for (std::size_t i = 0; i < moment.size(); ++i) {
    const Placed& like = whole ? before[i] : nearest_to(moment[i], before);
    if (length(moment[i].centre - like.centre) > limit) return false;
    moment[i].anchor = like.anchor;
  }
  return true;
}

}  // namespace

void settle_drift(Part& part) {
  if (!part.slices[0].is_placed()) return;
  std::vector<Moment> moments = moments_of(part.slices);
  const double step = moments.size() < 2 ? 0 : smallest_step(moments[0]);
  if (step == 0) return;
  // A volume that lacks a slice is no model for the next.
  const Moment* model = moments.data();
  double drift = 0;
  for (Moment& moment : moments | std::views::drop(1)) {
    if (!follow(*model, moment, step)) return;
    if (moment.size() >= model->size()) model = &moment;
    for (const Placed& placed : moment) {
      for (const double corner : {0, 1})
        drift = std::max(drift, length(point_on(*placed.slice, corner) - point_on(*placed.anchor, corner)));
    }
  }
  if (drift > max_drift_mm) return;
  for (const Placed& placed : moments | std::views::join) {
    placed.slice->position = placed.anchor->position;
    placed.slice->orientation = placed.anchor->orientation;
  }
  if (drift > least_drift_mm) {
    part.notices.emplace_back(
        NoticeCode::uncertain_geometry,
        text("the positions drift by up to {:.2g} mm over time, as when a scanner follows motion; every "
             "frame is given the first one's grid",
             drift));
  }
}

}  // namespace voxscope::dicom
