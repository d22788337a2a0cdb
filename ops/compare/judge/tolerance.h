#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/compare/judge/pairs.h"
#include "ops/cpu/difference_rows.h"

namespace voxscope {

/// What is left out follows the coarser dtype.
struct CompareOptions {
  std::optional<double> rtol;
  std::optional<double> atol;
  /// The floating-point type that the values were computed in, if it is coarser than the one that holds them.
  std::optional<DType> precision;
  /// Faster for small images, with the same verdict. The border, the interior and the divergence are not
  /// measured, and only one of the worst voxels is listed.
  bool brief = false;
  /// The error that a network's earlier layers have left, as a share of each value and of their spread. It
  /// widens the defaults.
  double noise = 0;

  bool operator==(const CompareOptions&) const = default;
};

/// A slice of values far smaller than the rest, with an atol of its own.
struct QuietSlice {
  int image_axis = 0;
  Index index = 0;
  double atol = 0;
};

/// A voxel passes if |result - reference| <= atol + rtol * |reference|.
struct Tolerance {
  /// The coarser dtype, or the precision that was given. An integer type is coarser than any other.
  DType precision = DType::float32;
  double rtol = 0;
  /// One for each frame and channel, in storage order, or one for them all.
  std::vector<double> atols{0};
  /// By ImageAxis: empty, or the most that atol can be in each slice.
  std::array<std::vector<double>, image_rank> slice_atols;
  /// The rule, as a sentence.
  std::string rule;

  /// `volume` is frame * channels + channel.
  double atol(Index volume) const { return atols[atols.size() > 1 ? volume : 0]; }
  double allowed(double reference, Index volume) const { return std::abs(reference) * rtol + atol(volume); }

  /// Of a row, whose columns may lower it further.
  template <class Wide>
  double row_atol(const RunOf<Wide>& run) const {
    double least = atol(run.volume);
    for (int axis = 0; axis < x_axis; ++axis) {
      if (!slice_atols[axis].empty()) least = std::min(least, slice_atols[axis][run.first[axis]]);
    }
    return least;
  }
  template <class Wide>
  bool fails(const RunOf<Wide>& run, Index i) const {
    const std::vector<double>& columns = slice_atols[x_axis];
    const double least = std::min(row_atol(run), columns.empty() ? INFINITY : columns[run.first[x_axis] + i]);
    return run.differs(i, std::abs(static_cast<double>(run.reference[i])) * rtol + least);
  }
  void tighten(const std::vector<QuietSlice>& quiet, const Shape& shape);
};

/// What a sample of an image says about its finite values.
struct ValueScales {
  double low = 0;
  double high = 0;
  struct Scale {
    /// From the 10th to the 90th percentile of the distinct values, so that neither an outlier nor a fill
    /// value that covers half of the image counts for much.
    double spread = 0;
    /// The smallest magnitude above zero, or zero.
    double smallest = 0;
    double largest = 0;
  };
  /// For each frame and channel if those are few and large enough, and otherwise one for them all.
  std::vector<Scale> scales;
};

ValueScales value_scales_of(const Source& source, const Context& context = {});

/// Refuses a negative or non-finite tolerance, and a precision that is no floating-point type.
Tolerance tolerance_for(const ImageInfo& result, const ImageInfo& reference, const ValueScales& of_reference,
                        const CompareOptions& options);

/// The default for values that were computed in a floating-point `precision`.
Tolerance floating_tolerance(DType precision, const ValueScales& of_reference);

/// The default atol, as a share of the values' spread.
double spread_share(DType precision);

/// One step between the subnormal numbers of a floating-point type, or zero if values of that `scale` lose
/// too many digits to it.
double subnormal_allowance(DType precision, double scale);

/// The magnitude from which a right result is not zero.
double smallest_kept(DType precision);

/// An integer's is 1.
cpu::UlpScale ulp_scale(DType precision);
double ulp_at(double value, const cpu::UlpScale& scale);

}  // namespace voxscope
