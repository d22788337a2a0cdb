#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/parameter.h"
#include "ops/contract/axis_map.h"

// The one list of how libraries resize: with which kernel, coordinates, edges and ties.
namespace voxscope {

// These two are named and ordered as ONNX's attributes.
enum class Coordinates { half_pixel, pytorch_half_pixel, half_pixel_symmetric, align_corners, asymmetric };
enum class Ties { round_prefer_floor, round_prefer_ceil, floor, ceil, to_even };

enum class Edges {
  repeated,
  dropped,
  mirrored,
  zeros,
  dropped_if_widened,  ///< As resample does.
};

struct Interpolation {
  const Kernel* kernel = &linear_kernel;
  bool antialias = false;
  Edges edges = Edges::repeated;
  Coordinates coordinates = Coordinates::half_pixel;
  /// Of the nearest kernel.
  Ties ties = Ties::round_prefer_floor;
  /// Of the cubic one.
  double cubic_a = -0.5;

  /// Where an output lies in the input. Without a `scale`, that is the ratio of the sizes.
  double position(double output, Index from, Index to, std::optional<double> scale = {}) const;
  AxisMap map(Index from, Index to, std::optional<double> scale = {}) const;

  bool operator==(const Interpolation&) const = default;
};

/// The index that a position is rounded to.
double rounded(double position, Ties ties);

struct NamedMethod {
  /// As commands and JSON spell it: "linear-align-corners". Variants of a method share one.
  std::string id;
  /// For the middle of a sentence: "linear with align_corners".
  std::string title;
  /// The calls that resize this way, each starting with its library's name.
  std::vector<std::string> libraries;
  /// Its kernel is null for pooling.
  Interpolation how;
};

/// It starts with each Convention, in order.
const std::vector<NamedMethod>& catalogue();

/// A tool's whole way to a new spacing, for `resample`. None anti-aliases.
struct ResampleRecipe {
  std::string name;
  /// As resample's parameter. Where the first voxel stays, the size counts the steps between centres.
  std::string anchor;
  Ties size_rounding = Ties::to_even;
  /// An axis stays as it is if its spacing is nearer than this to the new one.
  double spacing_tolerance = 0;
  const Kernel* kernel = &linear_kernel;
  /// The weight that a label needs, as in VoteAxes. With 0, labels take the nearest voxel.
  double quorum = 0;
  /// The result stays within the range of its channel, or of its slice.
  bool clips = false;
  /// Thick slices are resized one by one, and the nearest is picked.
  bool parts_slices = false;
  bool rounds_ct = false;
};

const std::vector<ResampleRecipe>& resample_recipes();

/// The attributes of ONNX's Resize, with its names and defaults.
std::vector<Parameter> onnx_parameters();
Interpolation from_onnx(const Settings& attributes);
/// Only those that have an effect.
Settings to_onnx(const Interpolation& how);
/// Every Resize with a usual coefficient, the commoner first.
std::vector<Interpolation> onnx_variants();

}  // namespace voxscope
