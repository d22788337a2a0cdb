#pragma once

#include <functional>
#include <string>

#include "core/data/tensor.h"

// A benchmark is named CASE/CONTENDER. The summary compares each contender with the case's "voxscope".
namespace voxscope::bench {

/// Seeded float32 noise from 0 to 1.
Tensor noise(const Shape& shape);

/// Makes a case's inputs, and returns the work to time. The work allocates its own output.
using Prepare = std::function<std::function<void()>()>;

/// Registers a benchmark that reports the time of one run and the process's peak memory during it.
void add(const std::string& name, const Prepare& prepare);

/// Registers CASE/limit: reading `input_bytes` and filling a new output, on all threads, with no arithmetic.
void add_memory_limit(const std::string& name, Index input_bytes, Index output_bytes);

}  // namespace voxscope::bench
