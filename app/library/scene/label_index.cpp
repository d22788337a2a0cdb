#include "app/library/scene/label_index.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/document/contrast.h"

namespace voxscope {
namespace {

using RunVisitor = std::function<void(double label, const Index3& first, Index count)>;

template <class T>
void visit_runs(const T* row, Index width, const Index3& start, const RunVisitor& visit) {
  for (Index x = 0, end = 0; x < width; x = end) {
    const auto label = static_cast<double>(row[x]);
    for (end = x + 1; end < width && static_cast<double>(row[end]) == label;) ++end;
    if (label != 0 && std::isfinite(label)) visit(label, {start[0] + x, start[1], start[2]}, end - x);
  }
}

// A run is a stretch of one label along x.
void for_each_run(const Source& labels, const Region& volume, const Context& context,
                  const RunVisitor& visit) {
  for_each_slab(labels, volume, context, [&](const Region& slab, const Tensor& voxels) {
    context.check_stop();
    const Index width = slab[x_axis].size();
    const Index height = slab[y_axis].size();
    visit_real(voxels.dtype(), [&]<class T>(T) {
      for (Index row = 0; row < voxels.count() / width; ++row) {
        visit_runs(voxels.data<T>() + row * width, width,
                   {slab[x_axis].begin, slab[y_axis].begin + row % height, slab[z_axis].begin + row / height},
                   visit);
      }
    });
  });
}

std::vector<LabelPlace> places_in(const Source& labels, const Region& volume, const Context& context) {
  struct Found {
    Index voxels = 0;
    Vec3 sum{};
    Vec3 nearest{};
    double distance = INFINITY;
  };
  std::map<double, Found> found;
  for_each_run(labels, volume, context, [&](double label, const Index3& first, Index count) {
    if (found.size() > most_listed_labels) return;
    Found& one = found[label];
    one.voxels += count;
    one.sum = one.sum + count * (to_vec3(first) + Vec3{(count - 1) / 2.0, 0, 0});
  });
  if (found.size() > most_listed_labels) return {};
  // The centroid of a ring or a pair is not in it, so the middle of the nearest run stands in.
  for_each_run(labels, volume, context, [&](double label, const Index3& first, Index count) {
    Found& one = found[label];
    const Vec3 middle = to_vec3({first[0] + count / 2, first[1], first[2]});
    const double distance = length(middle - (1.0 / one.voxels) * one.sum);
    if (distance < one.distance) one = {one.voxels, one.sum, middle, distance};
  });
  std::vector<LabelPlace> places;
  for (const auto& [label, one] : found)
    places.push_back({label, one.voxels, labels.info().geometry.to_world(one.nearest)});
  return places;
}

}  // namespace

LabelIndex index_labels(const LayerResult& result, LruCache<LabelIndex>& cache, const Context& context) {
  const auto index_of = [&](const Source& image) {
    const Region volume = shown_volume(image.info(), result.layer.display);
    const bool listed = image.info().kind == Kind::labels && volume[channel_axis].size() == 1;
    return cache.get(
        text("{} {} {}", image.id(), volume[frame_axis].begin, volume[channel_axis].begin), 1, [&] {
          return std::make_shared<const std::vector<LabelPlace>>(listed ? places_in(image, volume, context)
                                                                        : std::vector<LabelPlace>{});
        });
  };
  LabelIndex kept = index_of(*result.image());
  // After other steps, the same number may stand for another thing.
  if (!std::ranges::all_of(result.steps, [](const Step& step) {
        return !step.enabled || step.filter->keeps_quantity || step.filter->only_clears;
      }))
    return kept;
  const LabelIndex given = index_of(*result.layer.source);
  std::vector<LabelPlace> all;
  std::vector<LabelPlace> lost = *given;
  for (LabelPlace& place : lost) place.voxels = 0;
  std::ranges::set_union(*kept, lost, std::back_inserter(all), {}, &LabelPlace::label, &LabelPlace::label);
  return std::make_shared<const std::vector<LabelPlace>>(std::move(all));
}

}  // namespace voxscope
