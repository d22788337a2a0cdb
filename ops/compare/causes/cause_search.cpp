#include "ops/compare/causes/cause_search.h"

#include <algorithm>
#include <random>

#include "core/base/text.h"

namespace voxscope {
namespace {

void add_probes(const CauseSearch& search, const std::vector<VoxelError>& voxels, Index count,
                std::vector<Probe>& probes) {
  for (const VoxelError& voxel : voxels | std::views::take(count)) {
    Probe probe{{voxel.frame, voxel.channel, voxel.voxel[2], voxel.voxel[1], voxel.voxel[0]},
                voxel.result.to_double()};
    if (search.comparison.same_shape)
      probe.reference = exact_value(*search.reference, probe.position, search.context).to_double();
    if (std::isfinite(probe.result - probe.reference)) probes.push_back(probe);
  }
}

// A guess that leaves some error must remove all but this share of it.
constexpr double near_enough = 0.05;

bool contains(const Region& region, const Position& position) {
  return std::ranges::equal(region, position,
                            [](Span span, Index i) { return i >= span.begin && i < span.end; });
}

// The share of the probes' error that a guess leaves, or 1 if that is too much to go on with.
double screen(const CauseSearch& search, const Guess& guess, const std::vector<Probe>& probes) {
  const Comparison& comparison = search.comparison;
  double before = 0;
  for (const Probe& probe : probes) {
    if (contains(guess.valid, probe.position)) before += std::abs(probe.result - probe.reference);
  }
  if (before == 0 && comparison.same_shape) return 1;
  double after = 0;
  for (const Probe& probe : probes) {
    if (!contains(guess.valid, probe.position)) continue;
    const double predicted = exact_value(*guess.predicted, probe.position, search.context).to_double();
    const double error = std::abs(probe.result - predicted);
    if (!std::isfinite(error) || error <= comparison.tolerance.rtol * std::abs(predicted)) continue;
    after += error;
    if (after > 2 * near_enough * before) return 1;
  }
  return after == 0 ? 0 : after / before;
}

// A voxel on the very edge of the tolerance is brought within it by almost any change.
bool mends_the_worst(const CauseSearch& search, const Guess& guess) {
  if (!search.comparison.same_shape || search.probes.empty()) return true;
  const Probe& worst = search.probes.front();
  if (!contains(guess.valid, worst.position)) return true;
  const double predicted = exact_value(*guess.predicted, worst.position, search.context).to_double();
  return !(std::abs(worst.result - predicted) > 0.5 * std::abs(worst.result - worst.reference));
}

// Tries a guess on every voxel. Those that it gets worst join the probes, where they rule out similar
// guesses.
Finding verify(const CauseSearch& search, const Guess& guess, std::vector<Probe>& probes) {
  const Comparison& comparison = search.comparison;
  const Source& result = *search.result;
  const bool whole = guess.valid == result.info().region();
  const ValueScales survey = whole ? value_scales_of(*guess.predicted, search.context) : search.survey;
  const Tolerance tolerance =
      tolerance_for(comparison.result, comparison.reference, survey, comparison.options);
  const Comparison after =
      compare_voxels(result, *guess.predicted, guess.valid, tolerance, survey, search.context);
  add_probes(search, after.worst, 16, probes);
  if (after.mismatches > comparison.mismatches || (after.mismatches == 0 && !mends_the_worst(search, guess)))
    return {};
  // The mismatches of a quiet slice are within this tolerance already, so the guess must lessen their error.
  for (int axis = 0; axis < image_rank; ++axis) {
    for (Index i = 0; const double atol : comparison.tolerance.slice_atols[axis]) {
      const PartError& was = comparison.slices[x_axis - axis][i];
      const PartError& is = after.slices[x_axis - axis][i++];
      if (std::isfinite(atol) && was.mismatches > 0 && is.mean_abs() > 0.25 * was.mean_abs()) return {};
    }
  }

  // An edge that a shift leaves out is not explained by it.
  const Comparison before =
      whole ? comparison
            : compare_voxels(result, *search.reference, guess.valid, tolerance, survey, search.context);
  if (comparison.same_shape && before.mismatches * 4 < comparison.mismatches) return {};
  const std::string where = whole ? "" : ", where the two overlap";
  Finding finding{.left = 0};
  std::string evidence = text("{} after {}{}.", comparison.is_coarser_than_asked ? "Nearly equal" : "Equal",
                              guess.change, where);
  if (after.mismatches > 0) {
    finding.left = std::max(1e-9, after.metrics.mean_abs / before.metrics.mean_abs);
    if (!std::isfinite(before.metrics.mean_abs) ||
        !(after.metrics.mean_abs <= near_enough * before.metrics.mean_abs) ||
        after.mismatches > before.mismatches)
      return {};
    // A flat prediction removes most of the error from any result that is far smaller than its reference.
    const double spread =
        std::ranges::max(value_scales_of(result, search.context).scales, {}, &ValueScales::Scale::spread)
            .spread;
    if (spread > 0 && after.metrics.mean_abs > near_enough / 2 * spread) return {};
    evidence =
        text("Nearly equal after {}{}: the mean error falls from {:.3g} to {:.3g}, and {} mismatches remain.",
             guess.change, where, before.metrics.mean_abs, after.metrics.mean_abs, after.mismatches);
  }
  for (const std::string& id : guess.ids) finding.causes.push_back({id, evidence});
  return finding;
}

}  // namespace

Finding best_of(const CauseSearch& search, std::vector<Guess> guesses) {
  std::vector<Probe> probes = search.probes;
  Finding best;
  for (int round = 0; round < 4 && best.left > 0; ++round) {
    std::vector<Guess> hopeful;
    std::vector<double> scores;
    for (Guess& guess : guesses) {
      search.context.check_stop();
      const double score = screen(search, guess, probes);
      if (!(score < best.left / 2)) continue;  // Errors that overflow give NaN.
      hopeful.push_back(std::move(guess));
      scores.push_back(score);
    }
    if (hopeful.empty()) break;
    // The simplest of those that do about as well as any.
    const double enough = 1.5 * std::ranges::min(scores);
    const auto chosen =
        hopeful.begin() +
        (std::ranges::find_if(scores, [&](double score) { return score <= enough; }) - scores.begin());
    if (Finding finding = verify(search, *chosen, probes); finding.left < best.left)
      best = std::move(finding);
    hopeful.erase(chosen);
    guesses = std::move(hopeful);
  }
  return best;
}

std::vector<Probe> probes_for(const CauseSearch& search) {
  std::vector<Probe> differing;
  std::vector<Probe> equal;
  for (const Region& run : sample_runs(search.result->info().region(), 1 << 15)) {
    const Tensor results = search.result->read(run, search.context).contiguous();
    const bool paired = search.comparison.same_shape;
    const Tensor references = paired ? search.reference->read(run, search.context).contiguous() : results;
    PairBlock{run, results, references}.for_each_run([&](const PairRun& pairs) {
      for (Index i = 0; i < pairs.count; ++i) {
        const Probe probe{pairs.position(i), pairs.result[i], paired ? pairs.reference[i] : 0};
        if (std::isfinite(pairs.gap(i)))
          (probe.result != probe.reference ? differing : equal).push_back(probe);
      }
    });
  }
  std::vector<Probe> probes;
  add_probes(search, search.comparison.worst, 16, probes);
  std::mt19937_64 random(1);
  std::ranges::sample(differing, std::back_inserter(probes), 256, random);
  std::ranges::sample(equal, std::back_inserter(probes), 64, random);
  return probes;
}

}  // namespace voxscope
