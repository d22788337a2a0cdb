#pragma once

#include <deque>

#include "ops/compare/networks/error_profile.h"

// The rule for a network: a tensor is at fault where its error jumps beyond what the tensors before it and
// its own rounding explain.
namespace voxscope {

/// The relative error that rounding to a type leaves.
constexpr double rounding_error(double epsilon) {
  return 0.21 * epsilon;
}

class LayerError {
 public:
  /// `load` gives the pair again, and is called only if a closer look is needed.
  LayerError(const std::string& name, const Comparison& comparison, std::function<TensorPair()> load);

  const ErrorProfile& profile(const Context& context);

  Shape shape;
  /// By the rule for a single pair.
  bool passes_alone;
  ErrorSize size;
  /// The step of the coarsest type that it went through, around 1 and around 0. Both are 0 for integers.
  double epsilon = 0;
  double smallest_step = 0;
  bool is_gradient;
  /// It comes out of a softmax that the dump may not show.
  bool follows_attention;

  void set_precision(DType dtype);

 private:
  std::function<TensorPair()> load_;
  std::optional<ErrorProfile> profile_;
};

struct Blame {
  bool at_fault = false;
  /// Relative errors: that of the tensors before, and the most that rounding explains here.
  double inherited = 0;
  double allowed = 0;
  /// Set if a fault is nearly all a small gain.
  std::optional<Cause> bias;
};

class Growth {
 public:
  /// Of the next tensor to be computed.
  Blame judge(LayerError& layer, const Context& context);
  /// Whether its error is larger than rounding usually is, without a closer look.
  bool exceeds(const LayerError& layer) const;
  /// Makes its error one that later tensors may inherit. It must outlive this.
  void accept(LayerError& layer);

 private:
  double allowed_for(const LayerError& layer) const;
  bool is_amplified(LayerError& layer, const Context& context);

  double level_ = 0;
  double forward_level_ = 0;
  double gain_ = 0;
  double epsilon_ = 0;
  std::deque<LayerError*> recent_;
};

}  // namespace voxscope
