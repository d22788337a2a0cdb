#pragma once

#include <array>
#include <span>
#include <variant>
#include <vector>

#include "core/data/region.h"
#include "core/data/tensor.h"
#include "ops/contract/kernel.h"

namespace [[gnu::visibility("default")]] voxscope {

/// For each output index of one axis, the run of input indices that it reads and their weights.
/// The runs never move backwards.
class AxisMap {
 public:
  /// What the weights of each output add up to. Where they add up to one, a flat input stays exactly flat.
  enum class Total { one, any };

  /// The weight of an input that lies inside a run but is not read. A plain zero is multiplied, and spreads
  /// NaN.
  static constexpr double skipped = -0.0;

  AxisMap() = default;
  explicit AxisMap(Index input_size, Total total = Total::one) : input_size_(input_size), total_(total) {}
  static AxisMap identity(Index size);

  /// Adds the next output. `first` is a valid input index even if there are no weights.
  void append(Index first, std::span<const double> weights);
  void append_copy_of(Index input) { append(input, std::array{1.0}); }

  Index input_size() const { return input_size_; }
  Index output_size() const { return std::ssize(firsts_); }
  Span taps(Index output) const {
    return {firsts_[output], firsts_[output] + starts_[output + 1] - starts_[output]};
  }
  std::span<const double> weights(Index output) const;
  Index most_taps() const { return most_taps_; }
  bool averages() const { return total_ == Total::one; }
  /// Whether every output is one input, unchanged.
  bool only_copies() const { return averages() && most_taps_ == 1; }
  /// Outputs for each input that is read. A window has that of its whole map.
  double stretch() const;

  /// The inputs that `outputs` read: never empty.
  Span extent(Span outputs) const;
  /// The same weights for `outputs` alone, with the inputs counted from the start of their extent.
  AxisMap window(Span outputs) const;
  /// From the outputs back to the inputs with the same weights: the backward pass, as a gather.
  AxisMap transposed() const;

 private:
  Index input_size_ = 0;
  Total total_ = Total::one;
  Index most_taps_ = 0;
  double stretch_of_whole_ = 0;
  std::vector<Index> firsts_;
  std::vector<Index> starts_{0};  // Into weights_.
  std::vector<double> weights_;
};

/// For x, y and z.
using AxisMaps = std::array<AxisMap, 3>;

/// Refuses an axis so long that its map, which takes tens of bytes a sample, would not fit in memory.
void require_room_for_map(Index input_size, Index output_size);

// The axis maps of medical resampling. Coordinates are input indices: voxel i is centred on i.

/// Evenly spaced samples along one axis of an input.
struct Sampling {
  Index input_size = 1;
  Index output_size = 1;
  double first = 0;
  double step = 1;
  /// How far a position may be off, in voxels.
  double uncertainty = 1e-8;
  /// Of two voxels that are equally near, the one with the lower index is the nearest.
  bool ties_down = false;

  /// A position within its uncertainty of a voxel's centre or edge is exactly there, so that ties all break
  /// the same way and a weight that should be zero is.
  double position(Index output) const;
};

AxisMap nearest_map(const Sampling& sampling);

/// The table for one axis, from `kernel_taps`. With `antialias` and a step above 1, the kernel is as much
/// wider.
AxisMap kernel_map(const Kernel& kernel, const Sampling& sampling, bool antialias);

/// What becomes of a finite value beyond a floating-point output's range. Integer outputs always round to
/// nearest (ties to even) and saturate, with NaN becoming 0. What saturates is counted in the Counters.
enum class Overflow { saturate, to_infinity };

enum class Arithmetic { copy, float32, float64 };

enum class UpsampleMode { nearest, nearest_exact, linear };

// What the maps of a whole image stand for. The CPU needs only their weights, but a device may have an
// operator for the rule and none for weights in general.
struct SamplingRule {
  std::array<Sampling, 3> samplings;
  const Kernel* kernel = &linear_kernel;
  bool antialias = true;
};
struct UpsampleRule {
  UpsampleMode mode = UpsampleMode::nearest;
  bool align_corners = false;
  /// D, H, W.
  std::vector<double> scales;
  bool backward = false;
};
struct AveragePoolRule {};
struct AntialiasRule {};
using MapRule = std::variant<std::monostate, SamplingRule, UpsampleRule, AveragePoolRule, AntialiasRule>;

/// Applies one AxisMap to each spatial axis of tensors with the five image axes and any strides.
struct MapAxes {
  Tensor input;
  Tensor output;
  AxisMaps maps;
  /// `copy` needs maps that only copy, and one dtype.
  Arithmetic arithmetic = Arithmetic::float32;
  Overflow overflow = Overflow::saturate;
  MapRule rule;
  /// Whether the tensors hold whole volumes, and the maps are all that the rule gives.
  bool whole = false;
};

/// The cheapest arithmetic that loses nothing. Pass the maps of the whole image, never a window's, or the
/// result would depend on the tiling.
Arithmetic arithmetic_for(const AxisMaps& maps, DType input, DType output);

/// Converts between real dtypes. The tensors have one shape and any strides.
struct Cast {
  Tensor input;
  Tensor output;
  Overflow overflow = Overflow::saturate;
};

void validate(const MapAxes& call);
void validate(const Cast& call);

}  // namespace voxscope
