#pragma once

#include <filesystem>

#include "core/data/image.h"
#include "core/io/transforms/itk_outline.h"

namespace voxscope {

struct ItkTransform {
  int dimensions = 3;
  Geometry affine;
  /// Without voxels unless it is a displacement field.
  Image field;
  /// Its type, if it is neither.
  std::string unsupported;
};

/// The module that holds ITK's transform readers, which bring HDF5 with them.
struct ItkTransforms {
  static constexpr auto module = "itk_transforms";

  /// In the order in which they act on a point. HDF5 has no outlines.
  std::vector<ItkTransform> (*read)(const std::filesystem::path& path, ItkFormat format,
                                    const std::vector<ItkOutline>& outlines);
};

}  // namespace voxscope
