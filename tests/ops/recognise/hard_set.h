#pragma once

#include "tests/support/tensors.h"

// Label maps and images that are easily taken for one another. Each is of its kind by how it is made.
namespace voxscope::testing {

struct HardCase {
  std::string family;
  Kind kind;
  Image image;
  /// Its voxels fit the other kind too, so a question is a fair answer.
  bool ambiguous = false;
};

/// One case of each family, with sizes and settings drawn from `random`.
std::vector<HardCase> hard_cases(Random& random);

using VoxelValue = std::function<double(double x, double y, double z)>;

/// Values are rounded for an integer type.
Image drawn(DType dtype, const Index3& size, const VoxelValue& value);

}  // namespace voxscope::testing
