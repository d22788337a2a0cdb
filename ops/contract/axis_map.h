#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/data/region.h"

namespace voxscope {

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

}  // namespace voxscope
