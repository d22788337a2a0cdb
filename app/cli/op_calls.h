#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/cli/command.h"
#include "ops/contract/backend.h"

namespace voxscope::cli {

/// A call, and the outputs that were allocated for it.
struct Prepared {
  Call call;
  std::vector<Tensor> outputs;
};

/// How `voxscope op` reaches one operator.
struct NamedOperator {
  std::string name;
  std::size_t inputs;
  std::size_t outputs;
  /// Those of `operator_options` that it takes.
  std::vector<std::string> flags;
  /// What is not given stays null, for the operator's own checks to refuse.
  std::function<Prepared(const std::vector<Tensor>& inputs, const Arguments& arguments)> prepare;
};

std::vector<NamedOperator> named_operators();
std::vector<Option> operator_options();

/// What --dtype names, if it is given.
std::optional<DType> given_dtype(const Arguments& arguments);

}  // namespace voxscope::cli
