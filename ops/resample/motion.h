#pragma once

#include "core/pipeline/filter_spec.h"

// What a chain of registrations does to an image, apart from sampling it.
namespace voxscope {

/// The links of open transforms as one chain in LPS millimetres. FLIRT's matrices need the `reference`, which
/// is null if there is none. Refuses a chain that does not suit the input.
std::vector<TransformLink> chain_of(const Transforms& transforms, const ImageInfo& input,
                                    const ImageInfo* reference);

Motion motion_of(const Transforms& transforms, const std::vector<TransformLink>& chain);

/// Takes `after` out of its frame of reference. Turns its diffusion gradients with the anatomy, and the basis
/// of its vectors if that moves rigidly. Refuses what has a direction and cannot be turned rightly, unless
/// its kind was stated. Returns notices.
Notices turn_directions(const Motion& motion, ImageInfo& after);

}  // namespace voxscope
