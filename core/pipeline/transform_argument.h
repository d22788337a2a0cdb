#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/registration.h"

namespace voxscope {

/// A registration that a filter takes. The application opens it: filters do no I/O.
struct TransformArgument {
  std::string path;
  MatrixConvention convention = MatrixConvention::unstated;
  bool inverse = false;
  /// Null until it is open. It is then inverted already.
  std::shared_ptr<const Registration> registration;

  bool operator==(const TransformArgument&) const = default;
};

/// The first acts first on a point of the output, as in antsApplyTransforms.
using Transforms = std::vector<TransformArgument>;

constexpr std::size_t max_transforms = 100;

/// A path after any of "inverse:", "fsl:" and "ras:".
TransformArgument parse_transform(std::string_view typed);

/// What `parse_transform` reads.
std::string describe(const TransformArgument& transform);

}  // namespace voxscope
