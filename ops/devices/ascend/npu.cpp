#include "ops/devices/ascend/npu.h"

#include <future>
#include <mutex>
#include <semaphore>
#include <set>
#include <thread>
#include <utility>

#include "core/base/platform/fork.h"
#include "ops/devices/ascend/launch.h"
#include "ops/devices/ascend/limits.h"

namespace voxscope::ascend {

// CANN keeps the context, the executor and the error text for each thread, so one thread makes every call.
class Worker {
 public:
  ~Worker() {
    task_ = {};
    posted_.release();
  }

  /// Waits for `work`, and throws what it throws.
  void run(const std::function<void()>& work) {
    const std::scoped_lock lock(mutex_);
    task_ = std::packaged_task<void()>(work);
    std::future<void> done = task_.get_future();
    posted_.release();
    done.get();
  }

 private:
  std::mutex mutex_;
  std::packaged_task<void()> task_;
  std::binary_semaphore posted_{0};
  std::jthread thread_{[this] {
    for (posted_.acquire(); task_.valid(); posted_.acquire()) std::exchange(task_, {})();
  }};
};

namespace {

// A Counters may outlive the back end whose name it holds.
const char* lasting(const std::string& name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  return names.insert(name).first->c_str();
}

}  // namespace

Npu::Npu(const Library& library) : worker_(std::make_unique<Worker>()) {
  const int32_t device = current_device(library);
  worker_->run([&] { runtime_ = std::make_unique<Runtime>(library, device); });
  name_ = lasting(is_emulator(library) ? "emulator" : runtime_->session.soc());
}

Npu::~Npu() {
  worker_->run([&] { runtime_.reset(); });
}

void Npu::finalise_if_owner() const {
  worker_->run([&] {
    if (runtime_ && runtime_->session.owns_cann()) runtime_.reset();
  });
}

Runtime& Npu::runtime() const {
  if (platform::is_forked()) throw Error(ErrorCode::system, forked_reason);
  if (!runtime_) fail(ErrorCode::system, "CANN has been shut down");
  return *runtime_;
}

void Npu::on_worker(const std::function<void()>& work) const {
  if (platform::is_forked()) throw Error(ErrorCode::system, forked_reason);
  worker_->run([&] {
    runtime().session.require_sound();
    try {
      work();
    } catch (const DeviceError&) {
      // A copy may have been queued with no event after it, and its buffer is about to be used again.
      runtime_->session.settle();
      throw;
    }
  });
}

std::expected<void, std::string> Npu::supports(const Call& call) const {
  const Session& session = runtime().session;
  const Operation operation = operation_of(call);
  std::string reason = objection(call, session.chip());
  for (const Tensor& input : operation.inputs) {
    if (reason.empty() && !holds(input)) reason = value_objection(input);
  }
  if (reason.empty()) reason = session.lack_of("aclnn" + operation.name);
  if (reason.empty()) return {};
  return std::unexpected(reason);
}

// Launched work cannot be cancelled, so a stop is seen only between calls.
void Npu::run(const Call& call, const Context& context) const {
  context.check_stop();
  launch(call, {});
}

void Npu::launch(const Call& call, const ByteCounts& counts) const {
  on_worker([&] { ascend::launch(*runtime_, call, counts); });
}

void Npu::launch(const HelperCall& call) const {
  on_worker([&] { ascend::launch(*runtime_, call); });
}

void Npu::wait() const {
  on_worker([&] { runtime_->session.wait(); });
}

Tensor Npu::allocate(DType dtype, const Shape& shape) const {
  Tensor tensor;
  on_worker([&] { tensor = runtime_->memory.allocate(dtype, shape); });
  return tensor;
}

bool Npu::holds(const Tensor& tensor) const {
  return runtime().memory.block_of(tensor).has_value();
}

Tensor Npu::uploaded(const Tensor& host, const ByteCounts& counts) const {
  Tensor device;
  on_worker([&] { device = runtime_->uploaded(host, counts); });
  return device;
}

void Npu::download(const Tensor& device, const Tensor& host, const ByteCounts& counts) const {
  on_worker([&] { runtime_->download(device, host, counts); });
}

Index Npu::free_bytes() const {
  Index bytes = 0;
  on_worker([&] { bytes = runtime_->memory.free_bytes(); });
  return bytes;
}

void Npu::release_idle() const {
  on_worker([&] { runtime_->memory.release_idle(); });
}

}  // namespace voxscope::ascend
