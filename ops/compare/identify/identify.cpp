#include "ops/compare/identify/identify.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/data/error.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/measure/finite_range.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Operation operation_of(Convention convention) {
  return operation_of(row_of(convention));
}

// As its row of the catalogue, if it has one.
Operation operation_of(const OnnxResize& resize) {
  const auto row = std::ranges::find(catalogue(), resize.how, &NamedMethod::how);
  if (row != catalogue().end()) return operation_of(*row);
  std::string id = "onnx";
  for (const auto& [name, value] : to_onnx(resize.how).values)
    id += '-' + (value == Value{true} ? name : describe(value));
  return {id, "ONNX's Resize with " + describe(OnnxResize{resize.how}), {"ONNX Resize"}};
}

// Tries conventions on one input and output.
class Trial {
 public:
  Trial(const SourcePtr& input, const SourcePtr& output, const Context& context)
      : input_(input),
        output_(output),
        context_(context.silent()),
        survey_(value_scales_of(*output, context_)) {
    // Libraries round positions differently even for float64, and by more along a longer axis.
    tolerance_ = floating_tolerance(DType::float32, survey_);
    const auto longest = static_cast<double>(std::ranges::max(input->info().size));
    for (double& atol : tolerance_.atols) atol *= std::max(1.0, longest / 512);
    // Rounding turns any small values into a flat image, and moves those of a mask by all that they have.
    const FiniteRange summary = finite_range_of(*output, context_);
    if (summary.min == summary.max) return;
    roundings_ = {Rounding::whole,          Rounding::truncated, Rounding::floored, Rounding::cut_to_bfloat16,
                  Rounding::cut_to_float16, Rounding::bfloat16,  Rounding::float16};
    if (summary.max - summary.min >= 16) roundings_.push_back(Rounding::fixed_point);
  }

  ConventionFit fit(Convention convention, const std::optional<Vec3>& scale = {}) const {
    const SourcePtr predicted =
        convention == Convention::max_pool ? max_pooled() : mapped(maps(convention, scale));
    return judged({.operation = operation_of(convention), .scale = scale}, *predicted);
  }

  ConventionFit fit(const OnnxResize& resize) const {
    return judged({.operation = operation_of(resize), .scale = resize.scale}, *mapped(maps(resize)));
  }

  // On a thin bar through the middle along each axis, which meets every row of its maps.
  double error_on_bars(const OnnxResize& resize) const {
    context_.check_stop();
    const SourcePtr predicted = mapped(maps(resize));
    const Index3& size = output_->info().size;
    double sum = 0;
    for (int along = 0; along < 3; ++along) {
      Region bar{Span{0, 1}, Span{0, 1}};
      for (int axis = 0; axis < 3; ++axis)
        bar[tensor_axis(axis)] = axis == along
                                     ? Span{0, size[axis]}
                                     : Span{size[axis] / 2, std::min(size[axis], size[axis] / 2 + 3)};
      for (const auto [ours, theirs] :
           std::views::zip(predicted->read(bar, context_).values(), output_->read(bar, context_).values()))
        sum += std::isfinite(ours - theirs) ? std::abs(ours - theirs) / static_cast<double>(voxel_count(bar))
                                            : 0;
    }
    return sum;
  }
  double least_visible_error() const { return std::ranges::max(tolerance_.atols); }

  ConventionFit fit(const Candidate& candidate) const {
    return judged({candidate.operation}, *candidate.compute());
  }

  // A nearest sample that falls exactly between two voxels goes either way, by how a library rounds its step.
  // Each such slice takes the side that suits the output.
  ConventionFit fit_with_free_ties(Convention convention) const {
    AxisMaps chosen = maps(convention, {});
    Operation operation = operation_of(convention);
    Index count = 0;
    for (int axis = 0; axis < 3; ++axis) {
      AxisMaps other = chosen;
      other[axis] = with_ties_reversed(convention, chosen[axis]);
      const std::vector<PartError> kept = measured(*mapped(chosen)).slices[axis];
      const std::vector<PartError> reversed = measured(*mapped(other)).slices[axis];
      AxisMap better(chosen[axis].input_size());
      for (Index i = 0; i < std::ssize(kept); ++i)
        better.append_copy_of(
            (reversed[i].mismatches < kept[i].mismatches ? other : chosen)[axis].taps(i).begin);
      for (Index i = 0; i < std::ssize(kept); ++i) count += better.taps(i) != chosen[axis].taps(i) ? 1 : 0;
      chosen[axis] = std::move(better);
    }
    operation.title += text(", but with {} of its ties broken the other way", count);
    operation.parameters = {{"ties_reversed", count}};
    return judged({operation}, *mapped(chosen));
  }

 private:
  static AxisMap with_ties_reversed(Convention convention, const AxisMap& map) {
    AxisMap reversed(map.input_size());
    const Index half_steps = 2 * map.output_size();
    for (Index i = 0; i < map.output_size(); ++i) {
      const Index position = (2 * i + (convention == Convention::nearest_exact ? 1 : 0)) * map.input_size();
      const bool tied = position > 0 && position % half_steps == 0;
      const Index source = map.taps(i).begin;
      reversed.append_copy_of(tied ? 2 * (position / half_steps) - 1 - source : source);
    }
    return reversed;
  }

  AxisMaps maps(Convention convention, const std::optional<Vec3>& scale) const {
    AxisMaps each;
    for (int axis = 0; axis < 3; ++axis) {
      each[axis] = axis_map(convention, input_->info().size[axis], output_->info().size[axis],
                            scale ? std::optional((*scale)[axis]) : std::nullopt, output_->info().dtype);
    }
    return each;
  }

  AxisMaps maps(const OnnxResize& resize) const {
    AxisMaps each;
    for (int axis = 0; axis < 3; ++axis) {
      each[axis] = resize.how.map(input_->info().size[axis], output_->info().size[axis],
                                  resize.scale.transform([&](const Vec3& scale) -> double {
                                    return static_cast<float>(scale[axis]);
                                  }));
    }
    return each;
  }

  SourcePtr mapped(AxisMaps each) const {
    ImageInfo info = input_->info();
    info.size = output_->info().size;
    if (!std::ranges::all_of(each, &AxisMap::only_copies))
      info.dtype = holds_exactly(DType::float32, info.dtype) ? DType::float32 : DType::float64;
    return mapped_source(input_, info, std::move(each));
  }

  SourcePtr max_pooled() const {
    ImageInfo info = input_->info();
    info.size = output_->info().size;
    return maximised_source(input_, info, maps(Convention::max_pool, {}));
  }

  Comparison measured(const Source& predicted) const {
    const bool whole_numbers = !is_floating(predicted.info().dtype) && !is_floating(output_->info().dtype);
    return compare_voxels(*output_, predicted, output_->info().region(),
                          whole_numbers ? Tolerance{} : tolerance_, survey_, context_);
  }

  ConventionFit judged(ConventionFit fit, const Source& predicted) const {
    const Comparison comparison = measured(predicted);
    fit.max_abs = comparison.metrics.max_abs;
    fit.rmse = comparison.metrics.rmse;
    fit.mismatches = comparison.mismatches;
    if (comparison.mismatches > 0)
      fit.rounding =
          rounding_between(*output_, predicted, survey_, tolerance_, comparison.worst, roundings_, context_);
    fit.matches = comparison.mismatches == 0 || fit.rounding != Rounding::none;
    return fit;
  }

  SourcePtr input_;
  SourcePtr output_;
  Context context_;
  ValueScales survey_;
  Tolerance tolerance_;
  std::vector<Rounding> roundings_;
};

// Factors that people type, plainest first, which give `to` once the size is rounded down or to nearest.
std::vector<double> plain_scales(Index from, Index to) {
  std::vector<double> scales;
  const auto size = static_cast<double>(from);
  const auto target = static_cast<double>(to);
  for (const double parts : {1, 2, 4, 10, 3, 8, 20, 6, 100}) {
    for (auto count = static_cast<Index>(std::ceil((target - 0.5) / size * parts));; ++count) {
      const double scale = static_cast<double>(count) / parts;
      if (scale * size >= target + 1) break;
      if (!std::ranges::contains(scales, scale)) scales.push_back(scale);
    }
  }
  return scales;
}

bool is_plain_ratio(Index from, Index to) {
  const std::vector<double> scales = plain_scales(from, to);
  return !scales.empty() && scales.front() == static_cast<double>(to) / static_cast<double>(from);
}

// One factor for all the axes that change, or each one's plainest. None that the sizes' ratio already gives.
std::vector<Vec3> likely_scales(const Index3& from, const Index3& to) {
  std::array<std::vector<double>, 3> each;
  Vec3 ratios{};
  Vec3 plainest{};
  for (int axis = 0; axis < 3; ++axis) {
    each[axis] = plain_scales(from[axis], to[axis]);
    ratios[axis] = static_cast<double>(to[axis]) / static_cast<double>(from[axis]);
    plainest[axis] = each[axis].empty() ? ratios[axis] : each[axis].front();
  }
  std::vector<Vec3> scales{ratios};
  for (const double factor : each | std::views::join) {
    Vec3 scale{1, 1, 1};
    bool suits = scales.size() <= 4;
    for (int axis = 0; axis < 3; ++axis) {
      if (from[axis] == to[axis]) continue;
      scale[axis] = factor;
      suits &= std::ranges::contains(each[axis], factor);
    }
    if (suits && !std::ranges::contains(scales, scale)) scales.push_back(scale);
  }
  if (!std::ranges::contains(scales, plainest)) scales.push_back(plainest);
  scales.erase(scales.begin());
  return scales;
}

// Lower is better. A match that needs no allowance beats one that does.
std::pair<int, double> rank_of(const ConventionFit& fit) {
  const int allowance = fit.rounding == Rounding::none ? 0 : fit.rounding == Rounding::fixed_point ? 2 : 1;
  return {fit.matches ? allowance : 3, std::isnan(fit.rmse) ? INFINITY : fit.rmse};
}

bool is_tie(const ConventionFit& best, const ConventionFit& other) {
  return best.matches && rank_of(other).first == rank_of(best).first &&
         (best.rounding == Rounding::none || other.rmse <= 1.02 * best.rmse);
}

int best_rank(const std::vector<ConventionFit>& fits) {
  return fits.empty() ? 3 : rank_of(std::ranges::min(fits, {}, rank_of)).first;
}

void improve(ConventionFit& fit, const ConventionFit& variant) {
  if (variant.matches && rank_of(variant) < rank_of(fit)) fit = variant;
}

// In the order of `all_conventions`.
std::vector<ConventionFit> convention_fits(const Trial& trial, const ImageInfo& from, const ImageInfo& to) {
  std::vector<ConventionFit> fits;
  for (const Convention convention : all_conventions) fits.push_back(trial.fit(convention));
  for (const Vec3& scale : likely_scales(from.size, to.size)) {
    if (best_rank(fits) <= 1) break;
    for (const auto [fit, convention] : std::views::zip(fits, all_conventions)) {
      if (follows_scale(convention)) improve(fit, trial.fit(convention, scale));
    }
  }
  return fits;
}

// Only those that come nearest on a few voxels are tried on all. A scale that a convention was found with is
// tried first, unless the sizes' ratio is plainer: 2.05 may fit a small image that was doubled.
std::optional<std::pair<OnnxResize, ConventionFit>> onnx_fit(const Trial& trial, const Index3& from,
                                                             const Index3& to,
                                                             const std::optional<Vec3>& found_scale) {
  constexpr int most_trials = 12;
  std::vector<std::optional<Vec3>> scales{std::nullopt};
  for (const Vec3& scale : likely_scales(from, to)) {
    const auto gives = [&](int axis) {
      return static_cast<Index>(from[axis] * double{static_cast<float>(scale[axis])}) == to[axis];
    };
    if (gives(0) && gives(1) && gives(2)) scales.emplace_back(scale);
  }
  if (!std::ranges::equal(from, to, is_plain_ratio))
    std::ranges::stable_partition(scales, [&](const auto& scale) { return scale == found_scale; });
  for (const std::optional<Vec3>& scale : scales) {
    std::vector<std::pair<OnnxResize, double>> errors;
    for (const Interpolation& how : onnx_variants())
      errors.emplace_back(OnnxResize{how, scale}, trial.error_on_bars({how, scale}));
    const double bound = 1.02 * std::ranges::min(errors | std::views::values) + trial.least_visible_error();
    std::erase_if(errors, [&](const auto& one) { return one.second > bound; });
    for (const OnnxResize& resize : errors | std::views::keys | std::views::take(most_trials)) {
      if (const ConventionFit fit = trial.fit(resize); fit.matches) return std::pair(resize, fit);
    }
  }
  return std::nullopt;
}

// Of an operation's variants, only the best is kept.
void add_fits(const Trial& trial, const std::vector<Candidate>& candidates, std::vector<ConventionFit>& fits,
              const Context& context) {
  for (double done = 0; const Candidate& candidate : candidates) {
    const ConventionFit fit = trial.fit(candidate);
    const auto same = std::ranges::find(fits, fit.operation.id,
                                        [](const ConventionFit& other) { return other.operation.id; });
    if (same == fits.end()) {
      fits.push_back(fit);
    } else if (rank_of(fit) < rank_of(*same) && (rank_of(*same).first > 0 || fit.rmse < same->rmse / 2)) {
      *same = fit;
    }
    context.report(++done / static_cast<double>(candidates.size()));
  }
}

Identification ranked(std::vector<ConventionFit> fits) {
  // Ties stay in the order of the list, which has the commoner first.
  const ConventionFit best = std::ranges::min(fits, {}, rank_of);
  const auto others =
      std::ranges::stable_partition(fits, [&](const ConventionFit& fit) { return is_tie(best, fit); });
  std::ranges::stable_sort(others, {}, rank_of);
  Identification found{.fits = fits};
  if (best.matches) found.convention = fits.front().operation.id;
  for (auto tie = fits.begin() + 1; tie < others.begin(); ++tie) found.ties.push_back(tie->operation.id);
  return found;
}

Identification identify_or_nothing(const SourcePtr& input, const SourcePtr& given, const Context& context) {
  const ImageInfo& from = input->info();
  const SourcePtr output = with_letters_of(given, from);
  const ImageInfo& to = output->info();
  const bool resized = from.frames == to.frames && from.channels == to.channels;
  const Trial trial(input, output, context);
  std::vector<ConventionFit> fits;
  if (resized) fits = convention_fits(trial, from, to);
  // Rounding may hide what sets two kernels apart, so only an exact match ends the search.
  if (best_rank(fits) > 0)
    add_fits(trial, statistic_candidates(input, *output, context.silent()), fits, context);
  // Pooling by 2 at an odd size is also linear with a scale of one half, so both are listed.
  const bool scaled =
      std::ranges::any_of(fits, [](const ConventionFit& fit) { return fit.scale.has_value(); });
  if ((best_rank(fits) > 0 || scaled) && resized)
    add_fits(trial, resizing_candidates(input, to), fits, context);
  if (fits.empty()) return {};
  const std::optional<Vec3> scale = ranked(fits).fits.front().scale;
  const auto onnx =
      resized && from.size != to.size ? onnx_fit(trial, from.size, to.size, scale) : std::nullopt;
  // One scale is reported, so a Resize that fits as well with another one comes first.
  const int lead = onnx ? best_rank(fits) - rank_of(onnx->second).first : -1;
  if (lead > 0 || (lead == 0 && scale && scale != onnx->first.scale)) {
    std::erase_if(fits,
                  [&](const ConventionFit& fit) { return fit.operation.id == onnx->second.operation.id; });
    fits.insert(fits.begin(), onnx->second);
  }
  for (int i = 0; i < 2 && resized && best_rank(fits) > 1; ++i)
    improve(fits[i], trial.fit_with_free_ties(all_conventions[i]));
  Identification found = ranked(fits);
  if (onnx && rank_of(onnx->second).first == best_rank(fits)) found.onnx = onnx->first;
  return found;
}

}  // namespace

Identification identify(const SourcePtr& input, const SourcePtr& output, const Context& context) {
  Identification found = identify_or_nothing(input, output, context);
  if (found.fits.empty()) {
    fail(ErrorCode::bad_argument,
         "as frames, channels, z, y and x, the input is {} and the output {}; resizing changes only the last "
         "three, and a statistic leaves one value along its axes",
         describe(input->info().shape()), describe(output->info().shape()));
  }
  return found;
}

Identification identify_sampling(const SourcePtr& input, const SourcePtr& grid, const SourcePtr& output,
                                 const Context& context) {
  const std::vector<Candidate> candidates = sampling_candidates(input, grid, context.silent());
  if (const Shape shape = candidates[0].compute()->info().shape(); shape != output->info().shape())
    fail(ErrorCode::bad_argument, "the grid gives an output of {}, and this one is {}", describe(shape),
         describe(output->info().shape()));
  std::vector<ConventionFit> fits;
  add_fits(Trial(input, output, context), candidates, fits, context);
  return ranked(fits);
}

BothIdentified identify_both(const std::array<SourcePtr, 2>& inputs, const SourcePtr& result,
                             const SourcePtr& reference, const Context& context) {
  return {identify_or_nothing(inputs[0], result, context),
          identify_or_nothing(inputs[1], reference, context)};
}

}  // namespace voxscope
