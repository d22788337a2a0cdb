#pragma once

#include <memory>

#include "core/base/index.h"
#include "core/data/error.h"
#include "ops/devices/ascend/cann/runtime.h"
#include "ops/devices/ascend/chips.h"
#include "ops/devices/ascend/library.h"

namespace voxscope::ascend {

/// A failure of CANN. The message holds the status and CANN's own text.
class DeviceError : public Error {
 public:
  DeviceError(int status, const std::string& message) : Error(ErrorCode::system, message), status_(status) {}
  int status() const { return status_; }
  bool is_lack_of_memory() const {
    return status_ == ACL_ERROR_BAD_ALLOC || status_ == ACL_ERROR_RT_MEMORY_ALLOCATION;
  }

 private:
  int status_;
};

/// Releases something of CANN's when it goes.
using Owned = std::unique_ptr<void, std::function<void(void*)>>;

/// One of CANN's functions, with the type that its declaration gives it.
template <class Signature>
struct Function {
  const char* name;
};
#define VOXSCOPE_CANN(NAME) (::voxscope::ascend::Function<decltype(NAME)>{#NAME})

/// The device that the calling thread has set, as each rank does under torchrun, or else 0.
int32_t current_device(const Library& library);

/// A device, with a context and a stream. It is made, used and destroyed on one thread.
class Session {
 public:
  Session(Library library, int32_t device);
  Session(const Session&) = delete;
  ~Session();

  template <class Signature>
  Signature* find(Function<Signature> function) const {
    return reinterpret_cast<Signature*>(library_.find(function.name));
  }

  /// Throws a DeviceError unless the function returns success.
  template <class Signature, class... Arguments>
  void call(Function<Signature> function, Arguments... arguments) {
    check(find(function)(arguments...), function.name);
  }

  template <class Result, class Pointer>
  Owned own(void* handle, Function<Result(Pointer)> release) const {
    return {handle, [function = find(release)](void* held) {
              if (function != nullptr) function(static_cast<Pointer>(held));
            }};
  }

  void check(int status, const std::string& function);
  /// Why that operator cannot be called, or nothing.
  std::string lack_of(const std::string& symbol) const;

  /// Until the stream is idle.
  void wait();
  /// The same, but a fault is only remembered.
  void settle();
  /// Refuses a device that has lost queued work, or has had a fault of a core or the driver.
  void require_sound() const;

  Owned allocate(std::size_t bytes);
  struct Memory {
    Index free = 0;
    Index total = 0;
  };
  Memory memory() const;

  aclrtStream stream() const { return held_.back().get(); }
  /// Whether it initialised CANN, and so finalises it.
  bool owns_cann() const { return owns_cann_; }
  const std::string& soc() const { return soc_; }
  Chip chip() const { return chip_named(soc_); }

 private:
  void start(int32_t device);
  void stop();

  Library library_;
  bool owns_cann_ = false;
  std::string soc_;
  /// In the order in which they were made: the runtime, the device, the context and the stream.
  std::vector<Owned> held_;
  std::string fault_;
};

}  // namespace voxscope::ascend
