#include "ops/resample/motion.h"

#include <algorithm>

#include "core/data/error.h"
#include "ops/resample/transform.h"

namespace voxscope {
namespace {

constexpr std::size_t most_links = 1000;

// From FLIRT's coordinates in an image to LPS. They are voxels times their spacing, as the file stores them,
// with x reversed if the axes are right-handed.
Geometry from_scaled_voxels(const ImageInfo& image) {
  const auto [size, geometry] = image.stored_grid.value_or(image.grid());
  const Vec3 spacing = geometry.spacing();
  const bool reversed = determinant_of(geometry) > 0;
  return geometry.sampled({reversed ? static_cast<double>(size[0] - 1) : 0, 0, 0},
                          {(reversed ? -1 : 1) / spacing[0], 1 / spacing[1], 1 / spacing[2]});
}

// The nearest map that keeps lengths and angles, by Newton's iteration for the polar decomposition.
Geometry rotation_of(const Geometry& affine) {
  Geometry turn{.axes = affine.axes};
  for (int pass = 0; pass < 100; ++pass) {
    const Geometry inverse = inverse_of(turn);
    for (int i = 0; i < 9; ++i)
      turn.axes[i / 3][i % 3] = (turn.axes[i / 3][i % 3] + inverse.axes[i % 3][i / 3]) / 2;
  }
  return turn;
}

}  // namespace

std::vector<TransformLink> chain_of(const Transforms& transforms, const ImageInfo& input,
                                    const ImageInfo* reference) {
  std::vector<TransformLink> chain;
  std::size_t from_flirt = 0;
  for (const TransformArgument& transform : transforms) {
    if (!transform.registration) fail(ErrorCode::bad_argument, "{} is not open", transform.path);
    if (transform.registration->flat && input.size[2] > 1) {
      fail(ErrorCode::bad_argument,
           "{} is a 2D transform, and the input is a volume of {} slices; give a 3D one", transform.path,
           input.size[2]);
    }
    from_flirt += transform.registration->in_scaled_voxels ? 1 : 0;
    chain.append_range(transform.registration->links);
  }
  if (chain.size() > most_links) fail(ErrorCode::too_large, "a chain has at most {} transforms", most_links);
  if (from_flirt > 0 && from_flirt < transforms.size()) {
    fail(ErrorCode::bad_argument,
         "a FLIRT matrix depends on the images at both of its ends, so it chains only with other FLIRT "
         "matrices; "
         "convert it to ITK's format, for instance with c3d_affine_tool -fsl2ras -oitk");
  }
  if (from_flirt > 0 && reference == nullptr) {
    fail(ErrorCode::missing_argument,
         "a FLIRT matrix depends on the image that it leads to; give that image with {}", option("like"));
  }
  if (from_flirt > 0) {
    chain.insert(chain.begin(), {inverse_of(from_scaled_voxels(*reference))});
    chain.push_back({from_scaled_voxels(input)});
  }
  within("the transforms together", [&] { check_affine(affine_part(chain)); });
  return chain;
}

Motion motion_of(const Transforms& transforms, const std::vector<TransformLink>& chain) {
  Motion motion{.affine = inverse_of(affine_part(chain))};
  for (const TransformArgument& transform : transforms) {
    for (const TransformLink& link : transform.registration->links) {
      motion.deforms |= link.field != nullptr;
      if (link.folds.voxels > 0) motion.folds.push_back({transform.path, link.folds});
    }
  }
  return motion;
}

Notices turn_directions(const Motion& motion, ImageInfo& after) {
  after.frame_of_reference = {.moved = true};
  Meaning& meaning = after.meaning;
  const Geometry turn = rotation_of(motion.affine);
  const bool turns = motion.deforms || largest_shift(turn, {}, {2, 2, 2}) > 1e-4;
  const bool is_rigid =
      !motion.deforms && largest_shift(turn, {.axes = motion.affine.axes}, {2, 2, 2}) < 1e-4;
  const bool can_turn = is_rigid && meaning.components == Components::vector && meaning.basis;
  if (turns && can_turn && !after.kind_stated) {
    for (Vec3& direction : *meaning.basis) direction = turn.to_world(direction);
  } else if (turns && meaning.components != Components::unrelated && !after.kind_stated) {
    fail(
        ErrorCode::bad_argument,
        "the transform turns the anatomy, and the file says that its channels are {}, which would point the "
        "wrong "
        "way; resample what they were made from instead, or use {} to leave each voxel's numbers as they are",
        meaning.is_tensor() ? "tensors" : "vectors", option("kind", "image"));
  }
  if (!motion.deforms) {
    for (Gradient& gradient : meaning.gradients) gradient.direction = turn.to_world(gradient.direction);
    return {};
  }
  if (meaning.gradients.empty()) return {};
  if (!after.kind_stated) {
    fail(ErrorCode::bad_argument,
         "a displacement field turns each voxel differently, so no one table of diffusion gradients fits the "
         "result; "
         "fit the model first and warp its maps, or use {} to warp the series without its gradients",
         option("kind", "image"));
  }
  meaning.gradients.clear();
  return {{NoticeCode::gradients_left_out,
           "the diffusion gradients are left out, since no one table fits a warped series"}};
}

}  // namespace voxscope
