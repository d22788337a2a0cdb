#pragma once

#include <map>
#include <string>

#include "core/data/image.h"

// The "key:=value" lines of a NRRD header that describe segments and diffusion. Any other can name a patient,
// and is not read.
namespace voxscope::nrrd {

using Keys = std::map<std::string, std::string>;

/// As 3D Slicer stores them. Sets the kind too.
void read_segments(const Keys& keys, ImageInfo& info);
std::string segment_lines(const ImageInfo& info);

bool is_diffusion(const Keys& keys);
/// One for each frame, from components along `basis`.
std::vector<Gradient> read_gradients(const Keys& keys, Index frames, const Basis& basis);
/// In LPS.
std::string gradient_lines(const std::vector<Gradient>& gradients);

}  // namespace voxscope::nrrd
