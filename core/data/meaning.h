#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/data/dtype.h"
#include "core/data/geometry.h"

namespace voxscope {

/// Red, green, blue and alpha.
using Rgba = std::array<std::uint8_t, 4>;

/// One named structure of a label map.
struct Segment {
  std::string name;
  double label = 1;
  /// The channel that holds it. Segments that overlap are in different ones.
  Index layer = 0;
  /// Red, green and blue from 0 to 1.
  std::optional<Vec3> colour;
  /// What 3D Slicer knows it by, and its coded anatomy in Slicer's notation. Either may be empty.
  std::string id;
  std::string terminology;
};

/// Values that stand for no measurement, such as the corners outside a CT's circle.
struct Padding {
  /// What is written where a result has no data.
  double value = 0;
  /// The values that count as padding, `value` among them.
  double low = value;
  double high = value;

  bool covers(double number) const { return number >= low && number <= high; }
};

/// How one frame of a diffusion series was weighted.
struct Gradient {
  /// In s/mm².
  double b_value = 0;
  /// In LPS, so it holds on any grid. A unit vector, or zero.
  Vec3 direction{};
};

/// What the channels of a voxel make together.
enum class Components {
  unrelated,
  vector,
  lower_triangle,   ///< A symmetric tensor as NIfTI has it: xx, xy, yy, xz, yz, zz.
  upper_triangle,   ///< As NRRD and ITK have it: xx, xy, xz, yy, yz, zz.
  masked_triangle,  ///< A confidence, and then the upper triangle.
  matrix,           ///< All nine, row by row.
};

/// The LPS direction of the x, y and z that components refer to.
using Basis = std::array<Vec3, 3>;
constexpr Basis lps_basis{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr Basis ras_basis{{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};

/// What is known of an image's values. It goes from the reader to the writer through every filter that keeps
/// the quantity, and any other filter starts it afresh.
struct Meaning {
  /// Such as "HU" or "Gy", or empty. A reader takes it from a list, since a header's text can name a patient.
  std::string unit;
  /// What lies outside the subject: one value, or one for each channel. Empty until that is decided.
  std::vector<double> background;
  std::optional<Padding> padding;
  /// False only where that is known, which saves looking for NaN.
  bool may_have_nan = true;
  /// The step between the values that the file could store, if it stored integers with a slope. Otherwise 0.
  double value_step = 0;

  std::vector<Segment> segments;
  /// The colour of each label from 0 on.
  std::vector<Rgba> palette;

  Components components = Components::unrelated;
  /// Absent if the file does not say.
  std::optional<Basis> basis;
  /// One for each frame, or none.
  std::vector<Gradient> gradients;

  double background_of(Index channel) const;
  bool is_tensor() const { return components > Components::vector; }
  /// Null if there is none.
  const Segment* segment(double label, Index layer) const;
};

}  // namespace voxscope
