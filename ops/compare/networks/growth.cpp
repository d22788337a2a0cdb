#include "ops/compare/networks/growth.h"

#include <algorithm>

#include "core/base/text.h"

namespace voxscope {
namespace {

// Right layers of real networks raise the error by up to twice.
constexpr double jump = 3;
// A softmax over scores of about 10 multiplies it further.
constexpr double attention_jump = 12;
// Far enough back to reach an operator's inputs.
constexpr std::size_t recent_tensors = 4;
// A result that is this much smaller than its terms has cancelled, and one at the second is only a residue.
constexpr double cancelled = 0.1;
constexpr double residue = 1e-3;
constexpr Index many_voxels = 256;

// A few values may all be small by chance.
double luck_of(const ErrorSize& size) {
  return std::pow(10, 2.0 / std::max<Index>(1, size.voxels));
}

bool is_wide(const LayerError& layer) {
  return layer.epsilon < ulp_scale(DType::float16).epsilon;
}

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [lower = lowercase(name)](auto word) { return lower.contains(word); });
}

// A ReLU, a maximum or a choice of experts decides the other way where rounding tips it. That is rare, and
// goes in both directions.
bool has_only_flipped(const ErrorProfile& profile, double level, double allowed) {
  const auto [fewer, more] = std::minmax(profile.flips[0], profile.flips[1]);
  ErrorSize rest = profile.size;
  rest.gap_squares = std::max(0.0, rest.gap_squares - profile.flip_squares);
  return level > 0 && fewer + more <= 2 + 2 * std::sqrt(level) * profile.nonzero && more <= 8 + 4 * fewer &&
         rest.relative() <= allowed;
}

// Whether a right operator would turn the error of `input` into that of `output`.
bool amplifies(const ErrorProfile& input, const ErrorProfile& output, bool same_shape) {
  const double error = output.size.relative();
  for (const auto [before, after] : std::views::zip(input.standardised, output.standardised)) {
    if (same_shape && std::max(error, after) <= 2 * before) return true;
  }
  // An exponential, as in a softmax or a sigmoid, turns an absolute error into a relative one.
  const bool is_squashed = output.lowest >= -1 && output.highest <= 1;
  if (is_squashed && error <= jump * input.size.absolute()) return true;
  // Errors of a sum grow with the root of its terms, or with their number if they are alike.
  const double terms =
      std::max(1.0, static_cast<double>(input.size.voxels) / std::max<Index>(1, output.size.voxels));
  const double share = output.size.magnitude() / (input.size.magnitude() * std::sqrt(terms));
  const bool is_probability = is_squashed && output.lowest >= 0;
  return share < cancelled && !is_probability &&
         output.size.absolute() <=
             jump * input.size.absolute() * (share < residue ? terms : std::sqrt(terms));
}

}  // namespace

LayerError::LayerError(const std::string& name, const Comparison& comparison,
                       std::function<TensorPair()> load)
    : shape(comparison.reference.shape()),
      passes_alone(comparison.values_match()),
      size(error_size_of(comparison)),
      is_gradient(mentions(name, {"backward", "grad"})),
      follows_attention(mentions(name, {"attn", "attention"})),
      load_(std::move(load)) {
  set_precision(comparison.tolerance.precision);
}

void LayerError::set_precision(DType dtype) {
  if (!is_floating(dtype) || ulp_scale(dtype).epsilon <= epsilon) return;
  epsilon = ulp_scale(dtype).epsilon;
  smallest_step = ulp_at(0, ulp_scale(dtype));
}

const ErrorProfile& LayerError::profile(const Context& context) {
  if (!profile_) {
    profile_ = error_profile_of(load_(), is_gradient, context);
    size = profile_->size;
  }
  return *profile_;
}

double Growth::allowed_for(const LayerError& layer) const {
  // Under autocast, a wide tensor may come from narrow arithmetic.
  const double own = rounding_error(std::max(epsilon_, layer.epsilon));
  // Small values have fewer digits, but a tensor that underflows whole is at fault.
  const double subnormal = layer.smallest_step / layer.size.magnitude();
  // A dump may not show the ReLU behind which a share of a gradient's values have flipped.
  const double flipped = layer.is_gradient ? std::sqrt(forward_level_) / 2 : 0;
  return std::max({level_, own, subnormal < 0.5 ? subnormal / 2 : 0, flipped}) *
         (layer.follows_attention ? attention_jump : jump);
}

bool Growth::exceeds(const LayerError& layer) const {
  // The rule for a pair lets more through than rounding leaves in half precision, and less in float32.
  if (layer.passes_alone && is_wide(layer)) return false;
  return layer.size.non_finite_mismatches > 0 ||
         !(layer.size.relative() <= allowed_for(layer) * luck_of(layer.size));
}

bool Growth::is_amplified(LayerError& layer, const Context& context) {
  return std::ranges::any_of(recent_, [&](LayerError* input) {
    return input->size.gap_squares > 0 &&
           amplifies(input->profile(context), layer.profile(context), input->shape == layer.shape);
  });
}

Blame Growth::judge(LayerError& layer, const Context& context) {
  Blame blame{.inherited = level_, .allowed = allowed_for(layer)};
  const ErrorSize& size = layer.size;
  // One rounded factor is off by half a step at most.
  const auto is_one_sided = [&] {
    return size.voxels >= many_voxels && !layer.is_gradient && !(layer.passes_alone && is_wide(layer)) &&
           std::abs(size.gain()) >
               std::max({0.75 * std::max(epsilon_, layer.epsilon), jump * gain_, size.relative() / 2});
  };
  if (!exceeds(layer) && !is_one_sided()) return blame;

  const ErrorProfile& profile = layer.profile(context);
  if (exceeds(layer)) {
    blame.at_fault = size.non_finite_mismatches > 0 ||
                     (!has_only_flipped(profile, level_, blame.allowed) && !is_amplified(layer, context));
  } else {
    blame.at_fault = is_one_sided();
  }
  if (blame.at_fault && is_one_sided() && std::abs(size.gain()) > 0.8 * size.relative() && size.relative() < 0.1) {
    blame.bias = {"bias", text("The errors have one sign: values are {:.2g}% too {} on average.",
                               100 * std::abs(size.gain()), size.gain() > 0 ? "large" : "small")};
  }
  return blame;
}

void Growth::accept(LayerError& layer) {
  const double error = layer.size.relative();
  epsilon_ = std::max(epsilon_, layer.epsilon);
  recent_.push_front(&layer);
  recent_.resize(std::min(recent_.size(), recent_tensors));
  // What is all error is the residue of a cancellation, on which nothing depends.
  if (!(error < 1)) return;
  level_ = std::max(level_, error);
  if (!layer.is_gradient) forward_level_ = std::max(forward_level_, error);
  // The error of a few values, such as a gate's, is a gain of all that they multiply.
  gain_ = std::max(gain_, layer.size.voxels < many_voxels ? error : std::abs(layer.size.gain()));
}

}  // namespace voxscope
