#include "ops/resample/folds.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "ops/cpu/field_rows.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

constexpr Index piece_voxels = Index{1} << 19;

// The first of two equally bad voxels stays the worst.
void merge(const Folds& more, Folds& folds) {
  if (more.voxels == 0) return;
  Folds merged = folds.voxels == 0 || more.worst < folds.worst ? more : folds;
  merged.voxels = folds.voxels + more.voxels;
  for (int axis = 0; axis < 3 && folds.voxels > 0; ++axis) {
    merged.low[axis] = std::min(folds.low[axis], more.low[axis]);
    merged.high[axis] = std::max(folds.high[axis], more.high[axis]);
  }
  folds = merged;
}

// Central differences in a box of a field, and one-sided ones at the field's edges.
class FoldFinder {
 public:
  FoldFinder(const Source& field, const Region& box, const Context& context)
      : info_(field.info()),
        steps_(index_map({.axes = basis_of_field(info_)}, {.axes = info_.geometry.axes})),
        scale_(static_cast<float>(1 / determinant_of(steps_))),
        held_(box),
        zeros_(box[x_axis].size()),
        determinants_(zeros_.size()) {
    held_[channel_axis] = {0, info_.channels};
    for (int axis = 0; axis < 3; ++axis) {
      Span& span = held_[tensor_axis(axis)];
      span = {std::max<Index>(0, span.begin - 1), std::min(info_.size[axis], span.end + 1)};
    }
    block_ = field.read(held_, context);
    if (block_.stride(x_axis) != 1) block_ = block_.contiguous();
  }

  // The voxels must all have the same neighbours along x.
  void add_run(const Index3& first, Index count, Folds& folds) {
    const float lowest = cpu::jacobian_row({neighbours(first, 0), neighbours(first, 1), neighbours(first, 2)},
                                           scale_, count, determinants_.data());
    if (std::isnan(lowest)) {
      fail(ErrorCode::bad_file,
           "the field holds NaN or infinity in or beside row {} of slice {}; every displacement must be "
           "finite",
           first[1], first[2]);
    }
    for (Index i = 0; lowest <= 0 && i < count; ++i) {
      if (determinants_[i] > 0) continue;
      const Index3 voxel{first[0] + i, first[1], first[2]};
      const Vec3 position = info_.geometry.to_world(to_vec3(voxel));
      merge({1, determinants_[i], voxel, position, position, position}, folds);
    }
  }

 private:
  const float* at(const Index3& voxel, Index component) const {
    if (component >= info_.channels) return zeros_.data();
    Index element = component * block_.stride(channel_axis);
    for (int axis = 0; axis < 3; ++axis)
      element += (voxel[axis] - held_[tensor_axis(axis)].begin) * block_.stride(tensor_axis(axis));
    return block_.data<float>() + element;
  }

  cpu::FieldNeighbours neighbours(const Index3& voxel, int axis) const {
    Index3 before = voxel;
    Index3 after = voxel;
    before[axis] = std::max<Index>(0, voxel[axis] - 1);
    after[axis] = std::min(info_.size[axis] - 1, voxel[axis] + 1);
    cpu::FieldNeighbours rows{.inverse_distance = after[axis] - before[axis] == 2 ? 0.5F : 1.0F};
    for (int component = 0; component < 3; ++component) {
      rows.before[component] = at(before, component);
      rows.after[component] = at(after, component);
      rows.step[component] = static_cast<float>(steps_.axes[axis][component]);
    }
    return rows;
  }

  const ImageInfo& info_;
  Geometry steps_;
  float scale_;
  Region held_;
  Tensor block_;
  std::vector<float> zeros_;
  std::vector<float> determinants_;
};

Folds folds_in(const Source& field, const Region& box, const Context& context) {
  FoldFinder finder(field, box, context);
  const Span x = box[x_axis];
  const Index inner = std::clamp<Index>(1, x.begin, x.end);
  const Index outer = std::clamp(field.info().size[0] - 1, inner, x.end);
  Folds folds;
  for (Index z = box[z_axis].begin; z < box[z_axis].end; ++z) {
    for (Index y = box[y_axis].begin; y < box[y_axis].end; ++y) {
      for (const Span& run : {Span{x.begin, inner}, Span{inner, outer}, Span{outer, x.end}}) {
        if (run.size() > 0) finder.add_run({run.begin, y, z}, run.size(), folds);
      }
    }
  }
  return folds;
}

}  // namespace

Registration with_folds(Registration registration, const Context& context) {
  for (TransformLink& link : registration.links) {
    if (!link.field) continue;
    const SourcePtr field = cast_source(link.field, DType::float32);
    Region volume = field->info().region();
    volume[channel_axis] = {0, 1};
    const std::vector<Region> boxes = slabs(volume, piece_voxels);
    std::vector<Folds> found(boxes.size());
    parallel_for(std::ssize(boxes), context,
                 [&](Index i) { found[i] = folds_in(*field, boxes[i], context); });
    link.folds = {};
    for (const Folds& folds : found) merge(folds, link.folds);
  }
  return registration;
}

std::string describe(const Folds& folds) {
  const Vec3& at = folds.worst_position;
  return text(
      "folds at {} of its voxels, worst at voxel {}, which is LPS ({:.1f}, {:.1f}, {:.1f}) mm, where the "
      "Jacobian determinant is {:.3g}",
      folds.voxels, join(folds.worst_voxel, ","), at[0], at[1], at[2], folds.worst);
}

Basis basis_of_field(const ImageInfo& field) {
  return field.meaning.basis.value_or(lps_basis);
}

}  // namespace voxscope
