#pragma once

#include <functional>
#include <string>

#include "ops/contract/backend.h"

namespace [[gnu::visibility("default")]] voxscope {

const Backend& cpu_backend();

/// The instruction set that the kernels use, such as "AVX2": the best that this machine has.
std::string instruction_set();

/// Runs `work` once on each instruction set that this machine has. Nothing else may compute meanwhile.
void for_each_instruction_set(const std::function<void()>& work);

}  // namespace voxscope
