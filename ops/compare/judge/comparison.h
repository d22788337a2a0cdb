#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/data/exact_number.h"
#include "ops/compare/judge/tolerance.h"

namespace voxscope {

/// Over the voxels where both images are finite. NaN where there is nothing to measure.
struct Metrics {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  double max_abs = none;
  double mean_abs = none;
  /// The mean of result - reference.
  double bias = none;
  double rmse = none;
  double euclidean = none;
  double cosine = none;
  /// Where the reference is not zero.
  double max_relative = none;
  /// The shares of voxels whose relative error is under 0.001 and 0.005.
  double within_thousandth = none;
  double within_five_thousandths = none;
  /// In units in the last place of the reference, at the tolerance's precision.
  double max_ulp = none;
  double mean_ulp = none;
  /// KL(reference || result) in nats, over 64 bins that span the reference's values.
  double histogram_kl = none;
};

struct Cause {
  /// As docs/reference/causes.md lists them: "flip-x", "unwritten".
  std::string id;
  /// A sentence. Causes that only explain the result together share theirs.
  std::string evidence;
};

/// Of gap = result - reference, which tell an offset and a gain.
struct SignedSums {
  double gap = 0;
  /// Of the gap times the reference.
  double gap_products = 0;
  double reference_squares = 0;

  void operator+=(const SignedSums& more) {
    *this = {gap + more.gap, gap_products + more.gap_products, reference_squares + more.reference_squares};
  }
};

/// The voxels that are zero in the result alone, with the reference's largest magnitude among them.
struct Zeroed {
  Index voxels = 0;
  double largest = 0;
};

/// The error in one slice, in the border or in the interior. Only `mismatches` counts NaN and infinity.
struct PartError {
  Index voxels = 0;
  Index mismatches = 0;
  double max_abs = 0;
  double sum_abs = 0;
  /// Only for slices along z, channels and frames.
  SignedSums sums;

  double mean_abs() const { return voxels > 0 ? sum_abs / static_cast<double>(voxels) : 0; }
};

struct VoxelError {
  Index3 voxel{};
  Index frame = 0;
  Index channel = 0;
  ExactNumber result = 0;
  ExactNumber reference = 0;
  /// |result - reference|, or infinity where NaN or infinity does not match.
  double error = 0;
  bool mismatch = false;
};

/// The voxels whose absolute error is at least `low` and under `high`, which is twice that.
struct ErrorBin {
  double low = 0;
  double high = 0;
  Index voxels = 0;
};

struct LabelOverlap {
  ExactNumber label = 0;
  Index in_result = 0;
  Index in_reference = 0;
  Index in_both = 0;

  double dice() const {
    return 2 * static_cast<double>(in_both) / static_cast<double>(in_result + in_reference);
  }
};

struct Comparison {
  static constexpr Index most_worst = 100;
  static constexpr Index most_labels = 1 << 16;

  ImageInfo result;
  ImageInfo reference;
  CompareOptions options;
  Tolerance tolerance;
  /// If not, no voxel was compared, and all that follows `grid_difference` is empty.
  bool same_shape = true;
  /// How the shapes or the grids differ, as a phrase, or empty. An array with no geometry fits any grid.
  std::string grid_difference;

  Index voxels = 0;
  Index mismatches = 0;
  /// Those of the mismatches that involve NaN or infinity.
  Index non_finite_mismatches = 0;
  /// Both NaN, or the same infinity.
  Index non_finite_matches = 0;
  /// Finite, and with no error at all.
  Index equal = 0;
  Metrics metrics;
  /// Of the voxels that differ at all: mismatches first, then by error, then in storage order.
  std::vector<VoxelError> worst;
  /// For each index along x, y and z, and then for each channel and each frame.
  std::array<std::vector<PartError>, image_rank> slices;
  /// The border is the outermost voxels along each of x, y and z that has at least three.
  PartError border;
  PartError interior;
  /// From the smallest error to the largest, with no gaps, and without the `equal` voxels.
  std::vector<ErrorBin> histogram;
  /// If both are label maps of at most `most_labels`: every label but 0, lowest Dice first.
  std::vector<LabelOverlap> labels;
  Zeroed zeroed;
  /// Why the values fail although no voxel does: "bias", "underflow", or "non-finite" if all are NaN.
  std::optional<Cause> hidden_fault;
  /// For a mismatch: a type, coarser than the tolerance's, of which one side holds only values.
  std::optional<DType> held_precision;

  /// It was made at such a type, to look for causes.
  bool is_coarser_than_asked = false;

  bool values_match() const { return mismatches == 0 && !hidden_fault; }
  bool match() const { return values_match() && grid_difference.empty(); }
};

/// False for a bare array, which fits any grid. It stays bare when a filter changes its pixel size.
bool has_grid(const ImageInfo& info);

/// `result` with its axes in the reference's order if they have the same voxels, and with its vectors or
/// tensors stored as the reference's are. Every function here compares that.
SourcePtr aligned_with(const SourcePtr& result, const ImageInfo& reference);

/// Reads each image a slab at a time, and again only to confirm a hidden fault. Nothing is ever resampled.
/// Asks for the kind if that is uncertain and the verdict depends on it.
Comparison compare(const SourcePtr& result, const SourcePtr& reference, const CompareOptions& options = {},
                   const Context& context = {});

/// The part of `compare` that judges and measures voxels, for a region of two images of one shape.
Comparison compare_voxels(const Source& result, const Source& reference, const Region& region,
                          const Tolerance& tolerance, const ValueScales& of_reference, const Context& context,
                          bool brief = false);

/// The same for all voxels in brief, with the short rows of each plane taken as one, which is far faster.
Comparison compare_planes(const SourcePtr& result, const SourcePtr& reference, const Tolerance& tolerance,
                          const ValueScales& of_reference, const Context& context);

enum class ErrorKind { signed_error, absolute, relative, ulp };

/// The error of each voxel as float32 on the reference's grid, computed as it is read. NaN and infinity give
/// 0 where they match, and stay NaN or infinite where they do not; every other error is finite. A relative
/// error against zero is 1. Refuses different shapes. `precision` is as in CompareOptions, and sets the ULP.
SourcePtr error_map(const SourcePtr& result, const SourcePtr& reference, ErrorKind kind,
                    std::optional<DType> precision = {});

}  // namespace voxscope
