#pragma once

#include "ops/operators/draw.h"
#include "ops/operators/operator_spec.h"

// The calls that break kernels: awkward extents, views and values, and each choice of each parameter.
namespace voxscope {

struct HardCase {
  /// They make it again, with the same values.
  Choices choices;
  std::vector<std::pair<std::string, std::string>> simpler;
  /// Its shapes, and the values that are not the defaults.
  SampleCall call;
  std::vector<Tensor> inputs;
  /// The row that each input is a view of.
  std::vector<Tensor> storages;
};

/// Tries `count` cases, the plainest first, until `visit` returns false. There are none in a dtype that the
/// operator does not take. A spec with no `make` takes every call.
void for_each_hard_case(const OperatorSpec& spec, DType dtype, Index seed, Index count,
                        const std::function<bool(const HardCase&)>& visit);

/// Nothing if those choices make no valid call.
std::optional<HardCase> hard_case(const OperatorSpec& spec, const Choices& choices);

/// A case that still fails, and that passes if any one choice is simpler.
HardCase shrunk(const OperatorSpec& spec, HardCase failing,
                const std::function<bool(const HardCase&)>& fails);

}  // namespace voxscope
