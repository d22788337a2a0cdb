#pragma once

#include <memory>

#include "ops/contract/backend.h"
#include "ops/devices/ascend/helpers.h"
#include "ops/devices/ascend/library.h"

namespace voxscope::ascend {

struct Runtime;
class Worker;

/// Why a forked process has no device.
constexpr auto forked_reason = "a forked process cannot use its parent's CANN; start it with spawn";

/// The current device of the thread that makes it, named after its chip or "emulator". It is tested on the
/// emulator, not on hardware.
///
/// A call's tensors may each be on the host or on the device. Work is only queued unless it has an output on
/// the host, so a fault may be thrown by a later function. It is safe to share between threads. Destroy it
/// after its tensors, and before `main` returns: CANN may crash in a later shutdown.
class Npu : public Backend {
 public:
  /// Starts the device, or throws the reason.
  explicit Npu(const Library& library);
  ~Npu() override;

  const char* name() const override { return name_; }
  std::expected<void, std::string> supports(const Call& call) const override;
  void run(const Call& call, const Context& context) const override;

  /// `run`, with its copies counted.
  void launch(const Call& call, const ByteCounts& counts) const;
  void launch(const HelperCall& call) const;
  /// Until all that is queued has ended.
  void wait() const;

  /// A dense tensor on the device. The host may take views of it, and never its elements.
  Tensor allocate(DType dtype, const Shape& shape) const;
  bool holds(const Tensor& tensor) const;
  Tensor uploaded(const Tensor& host, const ByteCounts& counts) const;
  /// From a dense tensor.
  void download(const Tensor& device, const Tensor& host, const ByteCounts& counts) const;

  Index free_bytes() const;
  /// Frees the buffers that are kept for reuse.
  void release_idle() const;

  /// If it initialised CANN, releases the device and finalises, even while its tensors are held. Any later
  /// use is refused.
  void finalise_if_owner() const;

 private:
  /// Refuses one that is finalised, or that a fork has left without its thread.
  Runtime& runtime() const;
  void on_worker(const std::function<void()>& work) const;

  const char* name_ = "";
  std::unique_ptr<Worker> worker_;
  mutable std::unique_ptr<Runtime> runtime_;
};

}  // namespace voxscope::ascend
