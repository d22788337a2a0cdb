#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/data/tensor.h"

// A benchmark is named GROUP/CASE/CONTENDER. run.py sets each contender beside the case's "voxscope", and
// adds the peers that run in Python.
namespace voxscope::bench {

/// Seeded float32 noise from 0 to 1.
Tensor noise(const Shape& shape);

/// Seeded noise from 0 to `highest`.
Tensor noise(const Shape& shape, DType dtype, float highest);

/// The same values in a tensor whose axis 1 is the fastest in memory.
Tensor channels_last(const Tensor& tensor);

/// Makes a case's inputs, and returns the work to time. The work allocates its own output.
using Prepare = std::function<std::function<void()>()>;

/// Registers a benchmark that reports its best run, and the process's peak memory during the runs.
void add(const std::string& name, const Prepare& prepare);

/// Registers CASE/limit: reading `input_bytes` and filling a new output, on all threads, with no arithmetic.
void add_memory_limit(const std::string& name, Index input_bytes, Index output_bytes);

using Compute = std::function<Tensor(const Tensor& input)>;

/// Returns a new result with the dtype and shape of `ours`, whose channels lie in memory as the input's do.
using Peer = std::function<std::shared_ptr<const void>(const Tensor& input, const Tensor& ours)>;

/// Contenders that turn one input into results that should agree.
struct Case {
  std::string name;
  std::function<Tensor()> input;
  Compute ours;
  std::map<std::string, Peer> peers;
  /// What `ours` writes for each element of its result, besides that element.
  Index index_bytes = 0;
  /// Whether the time to move its bytes says anything about it.
  bool has_limit = true;
};

/// Registers the contenders and the memory limit.
void add(const Case& contest);

/// From now on a Case leaves input.npy and CONTENDER.npy in `folder`.
void save_results_in(const std::filesystem::path& folder);

}  // namespace voxscope::bench
