#pragma once

#include <memory>

#include "core/data/error.h"
#include "ops/ascend/cann/runtime.h"
#include "ops/ascend/chips.h"
#include "ops/ascend/library.h"

namespace voxscope::ascend {

/// A failure of CANN. The message holds the status and CANN's own text.
class DeviceError : public Error {
 public:
  DeviceError(int status, const std::string& message) : Error(ErrorCode::system, message), status_(status) {}
  int status() const { return status_; }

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

/// Device 0, with a context and a stream. It is made, used and destroyed on one thread.
class Session {
 public:
  explicit Session(Library library);
  Session(const Session&) = delete;
  ~Session();

  template <class Signature>
  Signature* find(Function<Signature> function) const {
    return reinterpret_cast<Signature*>(library_(function.name));
  }

  /// Throws a DeviceError unless the function returns success.
  template <class Signature, class... Arguments>
  void call(Function<Signature> function, Arguments... arguments) const {
    check(find(function)(arguments...), function.name);
  }

  template <class Result, class Pointer>
  Owned own(void* handle, Function<Result(Pointer)> release) const {
    return {handle, [function = find(release)](void* held) {
              if (function != nullptr) function(static_cast<Pointer>(held));
            }};
  }

  void check(int status, const std::string& function) const;
  Owned allocate(std::size_t bytes) const;
  /// It only grows, since allocating is slow. Null for 0 bytes.
  void* workspace(std::size_t bytes);
  void drop_workspace() { workspace_.reset(); }

  aclrtStream stream() const { return held_.back().get(); }
  const std::string& soc() const { return soc_; }
  Chip chip() const { return chip_named(soc_); }

 private:
  void start();
  void stop();

  Library library_;
  std::string soc_;
  /// In the order in which they were made: the runtime, the device, the context and the stream.
  std::vector<Owned> held_;
  Owned workspace_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace voxscope::ascend
