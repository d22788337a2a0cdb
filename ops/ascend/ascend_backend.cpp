#include "ops/ascend/ascend_backend.h"

#include <future>
#include <mutex>
#include <semaphore>
#include <set>
#include <thread>
#include <utility>

#include "ops/ascend/launch.h"
#include "ops/ascend/limits.h"

namespace voxscope::ascend {
namespace {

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

// A Counters may outlive the back end whose name it holds.
const char* lasting(const std::string& name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  return names.insert(name).first->c_str();
}

// Timeouts and exceptions of a core, and faults of the driver.
bool is_fatal(int status) {
  return status / 1000 == 507;
}

class AscendBackend : public Backend {
 public:
  explicit AscendBackend(const Library& library) : library_(library) {
    worker_.run([&] { session_ = std::make_unique<Session>(library); });
    name_ = lasting(is_emulator(library) ? "emulator" : session_->soc());
  }
  ~AscendBackend() override {
    worker_.run([&] { session_.reset(); });
  }

  const char* name() const override { return name_; }

  std::expected<void, std::string> supports(const Call& call) const override {
    if (const std::string reason = objection(call, session_->chip()); !reason.empty())
      return std::unexpected(reason);
    const std::string symbol = "aclnn" + operation_of(call).name;
    if (library_(symbol) == nullptr || library_(symbol + "GetWorkspaceSize") == nullptr) {
      return std::unexpected("this CANN has no " + symbol);
    }
    return {};
  }

  // Launched work cannot be cancelled, so a stop is seen only between calls.
  void run(const Call& call, const Context& context) const override {
    worker_.run([&] {
      context.check_stop();
      if (!fault_.empty()) fail(ErrorCode::system, "the device is not used since {}", fault_);
      try {
        launch_with_room(call);
      } catch (const DeviceError& error) {
        if (is_fatal(error.status())) fault_ = error.what();
        throw;
      }
    });
  }

 private:
  void launch_with_room(const Call& call) const {
    try {
      launch(*session_, call);
    } catch (const DeviceError& error) {
      if (error.status() != ACL_ERROR_BAD_ALLOC && error.status() != ACL_ERROR_RT_MEMORY_ALLOCATION) throw;
      session_->drop_workspace();
      launch(*session_, call);
    }
  }

  Library library_;
  const char* name_ = "";
  mutable Worker worker_;
  std::unique_ptr<Session> session_;
  /// Only the worker touches it.
  mutable std::string fault_;
};

}  // namespace

std::unique_ptr<Backend> open_backend(const Library& library) {
  return std::make_unique<AscendBackend>(library);
}

}  // namespace voxscope::ascend
