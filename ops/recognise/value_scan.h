#pragma once

#include <array>
#include <cmath>
#include <set>
#include <vector>

#include "core/data/source.h"

namespace voxscope {

/// How near to whole numbers the values of a floating-point image are. NaN is left out.
struct Fractions {
  /// More different fractions than this are no set of labels, unless they are near whole numbers.
  static constexpr std::size_t many = 1024;

  double low = INFINITY;
  double high = -INFINITY;
  /// The furthest that a value is from a whole number. It is a half for an infinity.
  double furthest = 0;
  /// The values that are not whole, up to `many`.
  std::set<double> values;
};

/// What one pass over every voxel finds, so that a sample can be taken where something happens.
struct ValueScan {
  /// For x, y and z: the runs of planes that are copies of one another.
  std::array<std::vector<Span>, 3> copies;
  /// For each row along x, in storage order: whether it varies, or differs from the row or slice before.
  std::vector<bool> busy_rows;
  Fractions fractions;
  /// The pass met so many fractions that it stopped, and the rest of this is incomplete.
  bool continuous = false;
};

/// Reads a slab at a time.
ValueScan scan_values(const Source& image, const Context& context);

}  // namespace voxscope
