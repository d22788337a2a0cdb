#pragma once

#include "ops/contract/backend.h"
#include "ops/devices/emulator/machine.h"

// Descriptors, and the two phases of an operator. A null descriptor becomes a null argument, which the
// contract then refuses.
namespace voxscope::emulator {

/// A tensor in device memory, and the host tensor of the same strides that stands in for it in a Call.
struct Operand {
  /// The start of its buffer, and the bytes from there to its first element.
  const std::byte* base = nullptr;
  Index offset = 0;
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
  /// Fills the views of the outputs from those of the inputs.
  std::function<void()> kernel;
  std::vector<Operand> operands;
  uint64_t workspace_size = 0;
  bool repeatable = false;
};

std::optional<Shape> values_of(const aclIntArray* array);
std::optional<Scalar> value_of(const aclScalar* scalar);
Layouts layouts_of(const aclTensor* input, const aclTensor* output);

/// The first phase. `prepare` checks the arguments, and gives the work its operands and its kernel.
aclnnStatus plan_work(const char* operation, uint64_t* workspace_size, aclOpExecutor** executor,
                      const std::function<void(Work& work)>& prepare);

/// The same for a call of the contract, which is its own kernel unless `make_call` gives the work another.
aclnnStatus plan(const char* operation, uint64_t* workspace_size, aclOpExecutor** executor,
                 const std::function<Call(Work& work)>& make_call);

aclnnStatus launch(const char* operation, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                   aclrtStream stream);

}  // namespace voxscope::emulator

#define VOXSCOPE_SECOND_PHASE(NAME)                                                          \
  aclnnStatus aclnn##NAME(void* workspace, uint64_t workspace_size, aclOpExecutor* executor, \
                          aclrtStream stream) {                                              \
    return voxscope::emulator::launch(#NAME, workspace, workspace_size, executor, stream);   \
  }
