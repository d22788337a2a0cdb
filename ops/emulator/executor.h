#pragma once

#include "ops/contract/backend.h"
#include "ops/emulator/machine.h"

// Descriptors, and the two phases of an operator. A null descriptor becomes a null argument, which the
// contract then refuses.
namespace voxscope::emulator {

/// A tensor in device memory, and the host tensor of the same strides that stands in for it in a Call.
struct Operand {
  const std::byte* address = nullptr;
  aclFormat format = ACL_FORMAT_ND;
  /// Every element from the first to the last, gaps included.
  Tensor storage;
  Tensor view;
  bool is_output = false;
};

/// An executor: one call, from its first phase to its second.
struct Work : Object {
  Tensor in(const aclTensor* tensor);
  Tensor out(const aclTensor* tensor);

  std::string operation;
  Call call;
  std::vector<Operand> operands;
  uint64_t workspace_size = 0;
};

std::optional<Shape> values_of(const aclIntArray* array);
std::optional<Scalar> value_of(const aclScalar* scalar);
Layouts layouts_of(const aclTensor* input, const aclTensor* output);

aclnnStatus plan(const char* operation, uint64_t* workspace_size, aclOpExecutor** executor,
                 const std::function<Call(Work& work)>& make_call);
aclnnStatus launch(const char* operation, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                   aclrtStream stream);

}  // namespace voxscope::emulator
