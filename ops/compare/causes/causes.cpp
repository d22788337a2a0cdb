#include "ops/compare/causes/causes.h"

#include <algorithm>

#include "core/base/text.h"
#include "ops/compare/causes/cause_search.h"
#include "ops/compare/judge/hidden_faults.h"
#include "ops/compare/judge/rounding.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/compare/wording.h"
#include "ops/measure/finite_range.h"

namespace voxscope {
namespace {

constexpr std::array roundings{Rounding::whole,           Rounding::truncated,      Rounding::floored,
                               Rounding::cut_to_bfloat16, Rounding::cut_to_float16, Rounding::bfloat16,
                               Rounding::float16,         Rounding::float32};

Cause cause_of(Rounding rounding, std::string_view coarse, std::string_view fine) {
  if (dtype_named(name(rounding))) {
    return {name(rounding),
            text("Every value of the {} is a {} number, as near to the {} as that type allows.", coarse,
                 name(rounding), fine)};
  }
  return {rounding == Rounding::whole ? "rounding" : "truncation",
          text("The {} is the {} {}.", coarse, fine, title(rounding))};
}

std::vector<Cause> rounded_result(const CauseSearch& search, std::span<const Rounding> tried) {
  const Rounding rounding = rounding_between(*search.result, *search.reference, search.survey,
                                             floating_tolerance(DType::float32, search.survey),
                                             search.comparison.worst, tried, search.context);
  if (rounding == Rounding::none) return {};
  std::vector<Cause> causes{cause_of(rounding, "result", "reference")};
  const VoxelError& worst = search.comparison.worst.front();
  const cpu::UlpScale half = ulp_scale(DType::float16);
  if (rounding == Rounding::float16 && std::abs(worst.reference.to_double()) < half.low) {
    causes.insert(causes.begin(),
                  {"underflow", text("The values are too small for float16, whose smallest step is {:.2g}.",
                                     ulp_at(0, half))});
  }
  return causes;
}

// Many scans hold whole numbers, and are then any slightly wrong result, rounded. So the errors must also be
// many, and as large as that rounding leaves them.
std::vector<Cause> rounded_reference(const CauseSearch& search) {
  if (search.comparison.mismatches < 32) return {};
  std::vector<VoxelError> differing = search.comparison.worst;
  for (VoxelError& voxel : differing) std::swap(voxel.result, voxel.reference);
  const Rounding rounding = rounding_between(*search.reference, *search.result, search.survey,
                                             floating_tolerance(DType::float32, search.survey), differing,
                                             roundings, search.context);
  const cpu::UlpScale ulp = ulp_scale(dtype_named(name(rounding)).value_or(DType::int64));
  const auto fills_a_step = [&](const VoxelError& voxel) {
    const double steps = voxel.error / ulp_at(voxel.reference.to_double(), ulp);
    return steps >= 0.35 && steps <= 1.01;
  };
  if (rounding == Rounding::none || !std::ranges::all_of(differing | std::views::take(4), fills_a_step))
    return {};
  return {cause_of(rounding, "reference", "result")};
}

// Both hold whole numbers, so the fractions are gone, but one was truncated where the other was rounded.
std::vector<Cause> one_step_lower(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  if (comparison.metrics.max_abs != 1 || comparison.mismatches < 16 ||
      comparison.reference.kind == Kind::labels || search.survey.high - search.survey.low < 8)
    return {};
  for (const bool towards_zero : {true, false}) {
    const auto holds = [&](const PairRun& run) {
      for (Index i = 0; i < run.count; ++i) {
        if (!run.same(i) && run.gap(i) != (towards_zero && run.reference[i] < 0 ? 1 : -1)) return false;
      }
      return true;
    };
    if (!all_runs(*search.result, *search.reference, search.context, holds)) continue;
    return {{"truncation",
             text("Each of the {} mismatches is 1 {} than the reference, as when one truncates what "
                  "the other rounds.",
                  comparison.mismatches, towards_zero ? "nearer to zero" : "lower")}};
  }
  return {};
}

// The result is zero wherever it fails, and just where the reference is smallest.
std::vector<Cause> underflow(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  if (comparison.zeroed.voxels < comparison.mismatches || !is_floating(comparison.tolerance.precision))
    return {};
  const std::optional<Cause> cause =
      flushed_values(*search.result, *search.reference, comparison, search.context);
  return cause ? std::vector{*cause} : std::vector<Cause>{};
}

// Errors of one sign that are about as large as the tolerance. Larger ones have some other cause.
std::vector<Cause> slight_bias(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  const double largest = std::max(-search.survey.low, search.survey.high);
  if (comparison.tolerance.rtol == 0 || comparison.options.noise > 0 || !is_floating(comparison.tolerance.precision) ||
      comparison.metrics.max_abs > 4 * comparison.tolerance.allowed(largest, 0))
    return {};
  const std::optional<Cause> cause =
      one_sided_errors(*search.result, *search.reference, comparison, search.context);
  return cause ? std::vector{*cause} : std::vector<Cause>{};
}

// In a scan, a blank slice or border is told well enough by its place.
std::vector<Cause> blank_parts(const CauseSearch& search) {
  std::vector<Cause> causes = unwritten(search);
  if (causes.empty()) return {};
  const ImageInfo& info = search.reference->info();
  std::vector<Cause> places = confinement(search);
  if (!places.empty() && !is_array(info) && info.frames * info.channels == 1) return places;
  // A tail lies at an edge, and is no fault of the border.
  std::ranges::copy_if(places, std::back_inserter(causes),
                       [](const Cause& place) { return place.id != "border"; });
  return causes;
}

Finding value_causes(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  const FiniteRange result = finite_range_of(*search.result, search.context);
  if (result.min == result.max && result.nan_count + result.infinity_count == 0) {
    const FiniteRange reference = finite_range_of(*search.reference, search.context);
    if (reference.min == reference.max) return {};
    // Zeros are any small value rounded, so that takes a type which does round them.
    std::vector<Cause> causes;
    if (!is_floating(comparison.result.dtype)) causes = rounded_result(search, roundings);
    if (comparison.result.dtype == DType::float16)
      causes = rounded_result(search, std::array{Rounding::float16});
    causes.push_back({"constant", text("Every value of the result is {:.6g}.", result.min)});
    return {causes};
  }
  if (std::vector<Cause> rounded = rounded_result(search, roundings); !rounded.empty()) return {rounded};
  if (std::vector<Cause> clamped = clamps(search, result); !clamped.empty()) return {clamped};
  for (const auto find : {blank_parts, underflow}) {
    if (std::vector<Cause> causes = find(search); !causes.empty()) return {causes};
  }
  if (comparison.mismatches == comparison.non_finite_mismatches) return {confinement(search)};

  Finding best;
  for (const auto family : {flips_and_swaps, gains, shifts, misplacements, other_layouts}) {
    if (Finding finding = best_of(search, family(search)); finding.left < best.left)
      best = std::move(finding);
    if (best.left == 0) break;
  }
  if (best.causes.empty()) best = best_of(search, channel_gains(search));
  for (const auto find : {confinement, one_step_lower, fractional_shift, rounded_reference, slight_bias}) {
    if (best.causes.empty()) best.causes = find(search);
  }
  return best;
}

Cause non_finite_cause(const Comparison& comparison) {
  const VoxelError& first = comparison.worst.front();
  const Index count = comparison.non_finite_mismatches;
  const auto is_masked_once = [](const VoxelError& voxel) {
    const auto [low, high] = std::minmax({voxel.result.to_double(), voxel.reference.to_double()});
    return std::isfinite(voxel.error) || (low == -INFINITY && std::abs(high) < 1e4);
  };
  if (comparison.non_finite_matches > 0 && std::ranges::all_of(comparison.worst, is_masked_once)) {
    return {
        "mask",
        text("Both sides mask with -infinity, but {} values are masked on one side only; the first is at {}.",
             count, describe_place(first, comparison.result))};
  }
  return {
      "non-finite",
      text("NaN or infinity does not match in {}; {} {}, where the result is {} and the reference {}.",
           count == 1 ? "one voxel" : text("{} voxels", count), count == 1 ? "it is at" : "the first is at",
           describe_place(first, comparison.result), describe_value(first.result, comparison.result.dtype),
           describe_value(first.reference, comparison.reference.dtype))};
}

Finding shape_causes(const CauseSearch& search) {
  const Finding swapped = best_of(search, flips_and_swaps(search));
  return swapped.causes.empty() ? best_of(search, other_layouts(search)) : swapped;
}

// No voxel fails, so no guess can be told from another. Dropped bits still show.
Finding hidden_causes(const CauseSearch& search) {
  std::vector<Cause> causes =
      rounded_result(search, std::array{Rounding::cut_to_bfloat16, Rounding::cut_to_float16});
  causes.push_back(*search.comparison.hidden_fault);
  return {causes};
}

// The rounding of a narrow type that the files do not declare would hide another fault.
std::vector<Cause> causes_at_held_precision(const SourcePtr& result, const SourcePtr& reference,
                                            const Comparison& comparison, const Context& context) {
  if (!comparison.held_precision || comparison.options.rtol || comparison.options.atol) return {};
  Comparison coarse = compare(result, reference, {.precision = comparison.held_precision}, context.silent());
  coarse.is_coarser_than_asked = true;
  if (coarse.values_match()) return {};
  std::vector<Cause> causes = find_causes(result, reference, coarse, context);
  for (Cause& cause : causes)
    cause.evidence += text(" That is at the precision of {}.", name(*comparison.held_precision));
  return causes;
}

// Whether the mismatches hold most of the error. Otherwise any pattern in them is chance.
bool stand_out(const Comparison& comparison) {
  if (comparison.options.noise == 0 || !comparison.same_shape || comparison.non_finite_mismatches > 0)
    return true;
  double squares = 0;
  double in_mismatches = 0;
  for (Index left = comparison.mismatches; const ErrorBin& bin : comparison.histogram | std::views::reverse) {
    squares += bin.low * bin.low * bin.voxels;
    in_mismatches += bin.low * bin.low * std::clamp<Index>(left, 0, bin.voxels);
    left -= bin.voxels;
  }
  return in_mismatches > 0.85 * squares;
}

}  // namespace

NoisyCauses find_causes_in_noise(const SourcePtr& result, const SourcePtr& reference, CompareOptions options,
                                 double noise, const Context& context) {
  // The largest rounding errors are many times the usual one, and how many depends on the layer.
  std::optional<NoisyCauses> first;
  for (const double times : {1.0, 3.0, 9.0}) {
    options.noise = times * noise;
    NoisyCauses found{compare(result, reference, options, context)};
    if (first && !stand_out(found.comparison)) break;
    if (stand_out(found.comparison)) found.causes = find_causes(result, reference, found.comparison, context);
    if (!found.causes.empty() || noise == 0) return found;
    if (!first) first = found;
  }
  return *first;
}

std::vector<Cause> find_causes(const SourcePtr& result, const SourcePtr& reference,
                               const Comparison& comparison, const Context& context) {
  Finding finding;
  if (std::vector<Cause> causes = causes_at_held_precision(result, reference, comparison, context);
      !causes.empty())
    return causes;
  if (!comparison.values_match() || !comparison.same_shape) {
    CauseSearch search{aligned_with(result, reference->info()), reference, comparison,
                       value_scales_of(*reference, context), context.silent()};
    search.probes = probes_for(search);
    finding = !comparison.same_shape    ? shape_causes(search)
              : comparison.hidden_fault ? hidden_causes(search)
                                        : value_causes(search);
  }
  std::vector<Cause> causes = std::move(finding.causes);
  // NaN that moved along with everything else is no cause of its own.
  if (comparison.non_finite_mismatches > 0 && finding.left > 0) {
    const bool leads = causes.empty() || causes.front().id == "slice" || causes.front().id == "border" ||
                       causes.front().id == "clamp";
    causes.insert(leads ? causes.begin() : causes.end(), non_finite_cause(comparison));
  }
  if (!comparison.grid_difference.empty()) {
    const char* opening = !comparison.same_shape      ? "The shapes differ"
                          : comparison.values_match() ? "Only the geometry differs"
                                                      : "The grids differ";
    causes.push_back({"geometry", text("{}: {}.", opening, comparison.grid_difference)});
  }
  return causes;
}

}  // namespace voxscope
