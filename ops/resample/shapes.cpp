#include "ops/resample/shapes.h"

#include <algorithm>

#include "ops/sources/distances.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// Beyond a voxel's diagonal, so that no distance between two taps is cut short.
double limit_for(const ImageInfo& info) {
  constexpr double widest_halo = 64;
  double finest = INFINITY;
  double coarsest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (info.size[axis] == 1 && std::ranges::max(info.size) > 1) continue;
    finest = std::min(finest, info.geometry.spacing()[axis]);
    coarsest = std::max(coarsest, info.geometry.spacing()[axis]);
  }
  return std::min(2 * coarsest, widest_halo * finest);
}

// The labels within reach of some taps.
struct Surroundings {
  Surroundings(const Source& source, const Region& taps, const Context& context)
      : spacing(source.info().geometry.spacing()),
        limit(limit_for(source.info())),
        reach(reach_of(spacing, limit)),
        block(source, with_box(taps, overlap_of(grown(box_of(taps), reach), box_of(source.info().region()))),
              context),
        labels(block.labels()) {}

  Tensor distances(const LabelBox& label, const Box& box) const {
    return signed_distances(block, label, spacing, box, limit);
  }
  // The margin breaks a tie alike in any order of storage.
  Contest contest(const Tensor& winners, const Box& box) const {
    return {winners, box, -INFINITY, static_cast<float>(1e-5 * limit)};
  }

  Vec3 spacing;
  double limit;
  Index3 reach;
  LabelBlock block;
  std::vector<LabelBox> labels;
};

Span outputs_reading(const AxisMap& map, Span outputs, Span inputs) {
  while (outputs.size() > 0 && map.taps(outputs.begin).end <= inputs.begin) ++outputs.begin;
  while (outputs.size() > 0 && map.taps(outputs.end - 1).begin >= inputs.end) --outputs.end;
  return outputs;
}

Box inputs_of(const AxisMaps& maps, const Box& outputs) {
  return {maps[0].extent(outputs[0]), maps[1].extent(outputs[1]), maps[2].extent(outputs[2])};
}

void shape_tile(const Source& labels, const AxisMaps& maps, const Region& tile, const Tensor& voxels,
                const Context& context) {
  const Surroundings near(labels, with_box(tile, inputs_of(maps, box_of(tile))), context);
  if (near.labels.size() == 1 && std::abs(near.labels[0].label) < 0x1p53)
    return fill_with(voxels, near.labels[0].label);
  const Tensor winners(voxels.dtype(), voxels.shape());
  Contest contest = near.contest(winners, box_of(tile));
  for (const LabelBox& label : near.labels) {
    // Further away it is at the limit, and loses to any label among the taps.
    Box part = grown(label.box, near.reach);
    for (int axis = 0; axis < 3; ++axis)
      part[axis] = outputs_reading(maps[axis], tile[tensor_axis(axis)], part[axis]);
    if (voxel_count(part) == 0) continue;
    const Tensor scores(DType::float32, shape_of(with_box(tile, part)));
    dispatch(MapAxes{near.distances(label, inputs_of(maps, part)),
                     scores,
                     {maps[0].window(part[0]), maps[1].window(part[1]), maps[2].window(part[2])}},
             context);
    contest.offer(label.bits, part, scores);
  }
  copy(winners, voxels);
}

}  // namespace

SourcePtr shaped_source(SourcePtr labels, const ImageInfo& output, AxisMaps maps) {
  ImageInfo shaped = output;
  shaped.dtype = labels->info().dtype;
  const auto fill = [labels = std::move(labels), maps = std::move(maps)](
                        const Region& region, const Tensor& voxels, const Context& context) {
    // Large beside the halo, and small enough that most hold one label where there is only an organ.
    std::vector<Region> tiles;
    for (const Region& volume : slabs(region, voxel_count(box_of(region)))) {
      for (const Span z : pieces(region[z_axis], 48)) {
        for (const Span y : pieces(region[y_axis], 64)) {
          for (const Span x : pieces(region[x_axis], 256)) tiles.push_back(with_box(volume, {x, y, z}));
        }
      }
    }
    const Context host = context.on(nullptr).silent();
    parallel_for(std::ssize(tiles), host, [&](Index i) {
      shape_tile(*labels, maps, tiles[i], voxels.crop(relative_to(region, tiles[i])), host);
    });
  };
  return cast_source(computed_source(shaped, fill), output.dtype);
}

void sample_shapes(const Source& labels, const Region& volume, const PointSampler& sampler,
                   const Points& points, const Tensor& winners, const Context& context) {
  const std::optional<Box> taps = sampler.input_bounds(points);
  if (!taps) return;
  const Surroundings near(labels, with_box(volume, *taps), context);
  const Box all{{{0, points.count()}, {0, 1}, {0, 1}}};
  Contest contest = near.contest(winners, all);
  const Tensor scores(DType::float32, winners.shape());
  ImageInfo distances = labels.info();
  distances.dtype = DType::float32;
  for (const LabelBox& label : near.labels) {
    const auto fill = [&](const Region& region, const Tensor& voxels, const Context&) {
      near.labels.size() == 1 ? fill_with(voxels, 1) : copy(near.distances(label, box_of(region)), voxels);
    };
    sampler.sample(*computed_source(distances, fill), volume, points, scores, context);
    contest.offer(label.bits, all, scores);
  }
}

std::vector<std::pair<double, std::vector<double>>> shapes_in(const Source& labels, const Region& box,
                                                              const Context& context) {
  const Surroundings near(labels, box, context);
  std::vector<std::pair<double, std::vector<double>>> shapes;
  for (const LabelBox& label : near.labels)
    shapes.emplace_back(label.label, near.distances(label, box_of(box)).values());
  return shapes;
}

}  // namespace voxscope
