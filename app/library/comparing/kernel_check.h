#pragma once

#include "ops/operators/hard_cases.h"

// Anyone's kernel on the hard cases, against an operator or another function.
namespace voxscope {

struct KernelReply {
  std::vector<Tensor> outputs;
  /// What it raised in their place, or empty.
  std::string problem;
  /// The problem is only that it does not implement this call.
  bool skips = false;
};

using KernelCall = std::function<KernelReply(const HardCase& hard)>;

struct KernelCheck {
  /// Of the operator, or of the reference.
  std::string name;
  KernelCall kernel;
  /// If there is one, it takes the operator's place, and the cases vary `examples`.
  KernelCall reference;
  std::vector<Tensor> examples;
  /// By default all real ones, or that of the first example.
  Words dtypes;
  /// If not, it is left out of the default.
  bool takes_bfloat16 = true;
  Index seed = 0;
  /// The only case to try, as a failure has described it.
  std::string only;
};

struct KernelFinding {
  Index passed = 0;
  Index skipped = 0;
  /// The first, shrunk.
  std::optional<HardCase> failure;
  std::string text;
};

/// Stops at the first failure. Refuses a check that has no case.
KernelFinding check_kernel(const KernelCheck& check, const Context& context = {});

}  // namespace voxscope
