#include "ops/compare/judge/hidden_faults.h"

#include <algorithm>
#include <cfloat>
#include <mutex>

#include "core/base/text.h"
#include "core/data/exact_number.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/compare/networks/error_profile.h"

namespace voxscope {
namespace {

Region slice_of(Region region, int axis, Index index) {
  region[axis] = {index, index + 1};
  return region;
}

struct Peak {
  double magnitude = 0;
  /// The finite values that are not zero.
  Index values = 0;
};

// Stops as soon as the magnitude reaches `enough`.
Peak peak_of(const Source& source, const Region& region, double enough, const Context& context) {
  Peak peak;
  const auto take = [&](const Region& box) {
    for (const double value : source.read(box, context).values()) {
      if (value == 0 || !std::isfinite(value)) continue;
      peak = {std::max(peak.magnitude, std::abs(value)), peak.values + 1};
    }
    return peak.magnitude >= enough;
  };
  for (const Region& box : slabs(region, 1 << 14)) {
    context.check_stop();
    if (take(box)) break;
  }
  return peak;
}

// For each slice along each ImageAxis, a magnitude that the reference reaches there, from a few rows.
std::array<std::vector<double>, image_rank> sampled_peaks(const Source& source, const Context& context) {
  const Shape shape = source.info().shape();
  std::array<std::vector<double>, image_rank> peaks;
  for (int axis = 0; axis < image_rank; ++axis) peaks[axis].resize(shape[axis]);
  const Index rows = element_count(shape) / shape[x_axis];
  const Index taken =
      std::min(rows, 2 * std::max<Index>(16, *std::max_element(shape.begin(), shape.end() - 1)));
  for (Index i = 0; i < taken; ++i) {
    Region row = source.info().region();
    for (int axis = 0; axis < x_axis; ++axis) {
      const Index at = (i + (i < taken / 2 ? 0 : axis * shape[axis] / 2 + i / shape[axis])) % shape[axis];
      row[axis] = {at, at + 1};
    }
    double largest = 0;
    for (Index x = 0; const double value : source.read(row, context).values()) {
      const double magnitude = std::isfinite(value) ? std::abs(value) : 0;
      peaks[x_axis][x] = std::max(peaks[x_axis][x], magnitude);
      largest = std::max(largest, magnitude);
      ++x;
    }
    for (int axis = 0; axis < x_axis; ++axis)
      peaks[axis][row[axis].begin] = std::max(peaks[axis][row[axis].begin], largest);
  }
  return peaks;
}

// Interpolation with a weight of nearly nothing leaves a faint copy of the next slice, which rounding in the
// position may double or remove.
bool echoes_a_neighbour(const Source& source, int axis, Index index, const Context& context) {
  const Region all = source.info().region();
  for (const Index other : {index - 1, index + 1}) {
    if (other < 0 || other >= all[axis].end) continue;
    double products = 0;
    double squares = 0;
    double other_squares = 0;
    for (const Region& box : slabs(slice_of(all, axis, index), 1 << 16)) {
      const std::vector<double> own = source.read(box, context).values();
      const std::vector<double> next = source.read(slice_of(box, axis, other), context).values();
      for (std::size_t i = 0; i < own.size(); ++i) {
        products += own[i] * next[i];
        squares += own[i] * own[i];
        other_squares += next[i] * next[i];
      }
    }
    if (other_squares > 100 * squares && products * products > 0.8 * squares * other_squares) return true;
  }
  return false;
}

// What the errors of a region add up to, after those that correct rounding has too.
struct Drift {
  Index voxels = 0;
  Index differing = 0;
  /// The errors above zero, and those away from zero.
  Index higher = 0;
  Index larger = 0;
  SignedSums sums;

  void add(const PairRun& run, DType precision) {
    for (Index i = 0; i < run.count; ++i) {
      const double reference = run.reference[i];
      const double gap = rounded_to(precision, run.result[i]) - rounded_to(precision, reference);
      if (!std::isfinite(gap)) continue;
      ++voxels;
      differing += gap != 0 ? 1 : 0;
      higher += gap > 0 ? 1 : 0;
      larger += gap != 0 && (gap > 0) == (reference > 0) ? 1 : 0;
      sums += {gap, gap * reference, reference * reference};
    }
  }
};

// A part of the image, with the share of the tolerance that its errors may reach on average.
struct Suspect {
  Region region;
  std::string where;
  double share = 0;
};

class BiasTest {
 public:
  explicit BiasTest(const Tolerance& tolerance)
      : tolerance_(tolerance),
        atol_(std::ranges::fold_left(tolerance.atols, 0.0, std::plus{}) /
              static_cast<double>(tolerance.atols.size())) {}

  bool has_gain(const SignedSums& sums, double share) const {
    return std::abs(sums.gap_products) > gain_limit(share) * sums.reference_squares;
  }
  bool has_offset(const SignedSums& sums, Index voxels, double share) const {
    const auto count = static_cast<double>(voxels);
    return std::abs(sums.gap) / count >
           std::max(share * atol_, gain_limit(share) * std::sqrt(sums.reference_squares / count));
  }

  std::optional<Cause> confirm(const Drift& drift, const Suspect& suspect) const {
    const auto agree = [&](Index count) {
      return 20 * std::max(count, drift.differing - count) >= 19 * drift.differing;
    };
    if (drift.differing < 32) return {};
    if (agree(drift.larger) && has_gain(drift.sums, suspect.share)) {
      const double gain = drift.sums.gap_products / drift.sums.reference_squares;
      return Cause{"bias", text("The errors{} have one sign: values are {:.2g}% too {} on average.",
                                suspect.where, 100 * std::abs(gain), gain > 0 ? "large" : "small")};
    }
    if (!agree(drift.higher) || !has_offset(drift.sums, drift.voxels, suspect.share)) return {};
    const double offset = drift.sums.gap / static_cast<double>(drift.voxels);
    return Cause{"bias", text("The errors{} have one sign: values are {:.2g} too {} on average.",
                              suspect.where, std::abs(offset), offset > 0 ? "high" : "low")};
  }

 private:
  // A long sum in a wide type drifts by many units in the last place. Narrow types are summed in wider ones.
  double gain_limit(double share) const {
    return tolerance_.rtol * (size_of(tolerance_.precision) > 2 ? 0.5 : share);
  }

  const Tolerance& tolerance_;
  double atol_;
};

}  // namespace

std::vector<QuietSlice> quiet_slices(const Source& reference, const Comparison& comparison,
                                     const Context& context) {
  const Tolerance& tolerance = comparison.tolerance;
  const ImageInfo& info = reference.info();
  const bool bare = !has_grid(info);
  if (comparison.metrics.max_abs == 0 || (!bare && info.frames * info.channels == 1)) return {};
  const double share = 2 * spread_share(tolerance.precision);
  const double loosest = std::ranges::max(tolerance.atols);
  const auto peaks = sampled_peaks(reference, context);
  std::vector<QuietSlice> quiet;
  for (int axis = 0; axis < (bare ? image_rank : z_axis); ++axis) {
    const std::vector<PartError>& slices = comparison.slices[x_axis - axis];
    for (Index i = 0; slices.size() > 1 && i < std::ssize(slices); ++i) {
      const double enough = std::min(slices[i].max_abs, loosest) / share;
      if (peaks[axis][i] >= enough) continue;
      const Peak peak = peak_of(reference, slice_of(info.region(), axis, i), enough, context);
      if (peak.values < 2) continue;
      // A few values may all be small by chance, with the errors of large ones.
      const double scale = peak.magnitude * std::pow(10, 6.0 / static_cast<double>(peak.values));
      // In float32 and float64, what is left of a cancellation looks like a quiet slice.
      const double noise =
          ulp_scale(size_of(tolerance.precision) > 4 ? DType::float64 : DType::float32).epsilon * 8 *
          loosest / share;
      const double atol = std::max({share * scale, noise, subnormal_allowance(tolerance.precision, scale)});
      if (atol >= std::min(slices[i].max_abs, loosest)) continue;
      if (axis < z_axis || !echoes_a_neighbour(reference, axis, i, context)) quiet.push_back({axis, i, atol});
    }
  }
  return quiet;
}

std::optional<Cause> flushed_values(const Source& result, const Source& reference,
                                    const Comparison& comparison, const Context& context) {
  const Zeroed& zeroed = comparison.zeroed;
  if (zeroed.voxels < 8) return {};
  const double smallest = smallest_kept(comparison.tolerance.precision);
  // Noise zeroes only some of the small values, and cancellation leaves errors as large in the next ones.
  std::mutex mutex;
  Index kept = 0;
  Index next = 0;
  Index next_wrong = 0;
  const auto holds = [&](const PairRun& run) {
    std::array<Index, 3> counts{};
    for (Index i = 0; i < run.count; ++i) {
      const double size = std::abs(run.reference[i]);
      if (!(size <= 4 * zeroed.largest) || size < smallest || run.result[i] == 0) continue;
      ++counts[size < 0.98 * zeroed.largest ? 0 : 1];
      if (std::abs(run.gap(i)) > zeroed.largest / 8) ++counts[2];
    }
    if (counts[0] + counts[1] == 0) return true;
    const std::scoped_lock lock(mutex);
    kept += counts[0];
    next += counts[1];
    next_wrong += counts[2];
    return kept <= zeroed.voxels / 1000;
  };
  if (!all_runs(result, reference, context, holds) || 8 * next_wrong > next) return {};
  // What is left of a cancellation in float32 lies far below all other values.
  if (next == 0 && zeroed.largest < 16 * FLT_EPSILON * error_size_of(comparison).magnitude()) return {};
  return Cause{"underflow",
               text("The reference's {} smallest values, up to {:.3g}, are all zero in the result.",
                    zeroed.voxels, zeroed.largest)};
}

std::optional<Cause> one_sided_errors(const Source& result, const Source& reference,
                                      const Comparison& comparison, const Context& context) {
  const BiasTest test(comparison.tolerance);
  const ImageInfo& info = reference.info();
  std::vector<Suspect> suspects;
  const auto consider = [&](const SignedSums& sums, Index voxels, double share, const auto& suspect) {
    if (test.has_gain(sums, share) || test.has_offset(sums, voxels, share))
      suspects.push_back(suspect(share));
  };
  SignedSums all;
  for (const PartError& frame : comparison.slices[x_axis - frame_axis]) all += frame.sums;
  consider(all, comparison.voxels, 0.125, [&](double share) { return Suspect{info.region(), "", share}; });
  // A channel's own weights were rounded too, so it gets more room.
  const int axis = info.channels == 1 && is_network_tensor(info) ? z_axis : channel_axis;
  for (Index i = 0; const PartError& slice : comparison.slices[x_axis - axis]) {
    consider(slice.sums, slice.voxels, 0.6, [&](double share) {
      return Suspect{slice_of(info.region(), axis, i), text(" at {} = {}", axis_title(info, axis), i), share};
    });
    ++i;
  }
  for (const Suspect& suspect : suspects) {
    Drift drift;
    for_each_pair_slab(result, reference, suspect.region, context, [&](const std::vector<PairBlock>& blocks) {
      for (const PairBlock& block : blocks)
        block.for_each_run([&](const PairRun& run) { drift.add(run, comparison.tolerance.precision); });
      return true;
    });
    if (std::optional<Cause> cause = test.confirm(drift, suspect)) return cause;
  }
  return {};
}

}  // namespace voxscope
