#pragma once

#include <map>
#include <mutex>

#include "ops/devices/ascend/npu.h"

// The samples and hard cases of every OperatorSpec, and the step samples, run on a device and on the CPU.
namespace voxscope::ascend {

enum class TrialResult { pass, fail, left_to_cpu };

struct Trial {
  std::string operation;
  DType dtype = DType::float32;
  TrialResult verdict = TrialResult::pass;
  /// The largest difference from the CPU, as a share of its largest value or of 1.
  double error = 0;
  /// Why it did not pass, with the first call that failed.
  std::string reason;
};

/// Every operator, in every dtype that the contract allows it.
std::vector<Trial> self_test(const Backend& backend, const Context& context = {});

/// The trials of one device, each made of the samples alone when it is first needed.
class FirstUseChecks {
 public:
  /// Throws the reason unless calls of this kind and dtype have passed.
  void require(const Npu& npu, const Call& call) const;

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::string, DType>, std::vector<Trial>> trials_;
};

/// A large float32 call, timed by the clock from the host's tensors to the host's, and as `Estimate` expects
/// it.
struct Timing {
  std::string operation;
  double cpu_seconds = 0;
  double device_seconds = 0;
  double expected_cpu_seconds = 0;
  double expected_npu_seconds = 0;
};

/// Of each operator and step sample that the back end runs.
std::vector<Timing> timings(const Backend& backend, const Context& context = {});

}  // namespace voxscope::ascend
