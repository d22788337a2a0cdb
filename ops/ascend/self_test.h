#pragma once

#include <memory>

#include "ops/contract/backend.h"

// The sample calls of every OperatorSpec, run on a device and on the CPU.
namespace voxscope::ascend {

enum class Verdict { pass, fail, left_to_cpu };

struct Trial {
  std::string operation;
  DType dtype = DType::float32;
  Verdict verdict = Verdict::pass;
  /// The largest difference from the CPU, as a share of its largest value or of 1.
  double error = 0;
  /// Why it did not pass.
  std::string reason;
};

/// Every operator, in every dtype that the contract allows it.
std::vector<Trial> self_test(const Backend& backend, const Context& context = {});

/// `backend`, but it supports an operator and dtype only once they have passed their trial.
std::unique_ptr<Backend> checked_at_first_use(std::shared_ptr<const Backend> backend);

}  // namespace voxscope::ascend
