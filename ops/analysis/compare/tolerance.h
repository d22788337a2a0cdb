#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/data/source.h"
#include "ops/cpu/difference_rows.h"

namespace voxscope {

/// What is left out follows the coarser dtype.
struct CompareOptions {
  std::optional<double> rtol;
  std::optional<double> atol;
  /// The floating-point type that the values were computed in, if it is coarser than the one that holds them.
  std::optional<DType> precision;
};

/// A voxel passes if |result - reference| <= atol + rtol * |reference|.
struct Tolerance {
  /// The coarser dtype, or the precision that was given. An integer type is coarser than any other.
  DType precision = DType::float32;
  double rtol = 0;
  /// One for each frame and channel, in storage order, or one for them all.
  std::vector<double> atols{0};
  /// The rule, as a sentence.
  std::string rule;

  /// `volume` is frame * channels + channel.
  double atol(Index volume) const { return atols[atols.size() > 1 ? volume : 0]; }
  double allowed(double reference, Index volume) const { return std::abs(reference) * rtol + atol(volume); }
};

/// What a sample of an image says about its finite values.
struct Survey {
  double low = 0;
  double high = 0;
  struct Scale {
    /// From the 10th to the 90th percentile of the distinct values, so that neither an outlier nor a fill
    /// value that covers half of the image counts for much.
    double spread = 0;
    /// The smallest magnitude above zero, or zero.
    double smallest = 0;
  };
  /// For each frame and channel if those are few and large enough, and otherwise one for them all.
  std::vector<Scale> scales;
};

Survey survey_of(const Source& source, const Context& context = {});

/// Refuses a negative or non-finite tolerance, and a precision that is no floating-point type.
Tolerance tolerance_for(const ImageInfo& result, const ImageInfo& reference, const Survey& of_reference,
                        const CompareOptions& options);

/// The default for values that were computed in a floating-point `precision`.
Tolerance floating_tolerance(DType precision, const Survey& of_reference);

/// An integer's is 1.
cpu::UlpScale ulp_scale(DType precision);
double ulp_at(double value, const cpu::UlpScale& scale);

}  // namespace voxscope
