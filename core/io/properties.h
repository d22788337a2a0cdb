#pragma once

#include <string>
#include <vector>

#include "core/data/image.h"

namespace voxscope {

/// What an image may have beside its voxels, and a format may have no place for.
enum class Property {
  spacing,
  origin,
  orientation,
  time_step,
  intent,
  slice_timing,
  gradients,
  basis,
  segments,
  palette,
  padding,
};

/// What a writer says of its work.
struct Written {
  std::vector<Property> kept;
  Notices notices;
};

bool has(const ImageInfo& info, Property property);

/// Names what the image has and `format` did not keep, with what would keep it.
Notices dropped_notices(const ImageInfo& info, const std::string& format, const std::vector<Property>& kept);

}  // namespace voxscope
