#pragma once

#include "core/data/source.h"
#include "ops/resample/catalogue.h"

// The operations that `identify` tries beyond the basic conventions.
namespace voxscope {

struct Operation {
  /// As JSON spells it: "cubic", "variance".
  std::string id;
  /// For the middle of a sentence, with its parameters: "variance over dim 1 with correction 0".
  std::string title;
  /// The calls that compute it, each starting with its library's name.
  std::vector<std::string> libraries;
  /// The tensor axes that a statistic is taken over.
  std::vector<Index> dim;
  /// Such as "correction", "k" and "stride".
  std::vector<std::pair<std::string, Index>> parameters;
};

Operation operation_of(const NamedMethod& method);

struct Candidate {
  Operation operation;
  /// What it makes of the input, in the output's shape.
  std::function<SourcePtr()> compute;
};

/// Kernels, pooling windows and backward passes that take `input` to the size of `output`.
std::vector<Candidate> resizing_candidates(const SourcePtr& input, const ImageInfo& output);

/// GridSampler3D in each of its modes. The five axes of `grid` are N, D, H, W and 3.
std::vector<Candidate> sampling_candidates(const SourcePtr& input, const SourcePtr& grid,
                                           const Context& context);

/// Variances and k-th values over any axes that leave the shape of `output`.
std::vector<Candidate> statistic_candidates(const SourcePtr& input, const Source& output,
                                            const Context& context);

}  // namespace voxscope
