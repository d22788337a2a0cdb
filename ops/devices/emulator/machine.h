#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ops/devices/ascend/cann/runtime.h"

// The state of the emulated device. Everything here but `guarded` needs the lock that `guarded` takes.
namespace voxscope::emulator {

/// Ends an entry point with a status. The message is what aclGetRecentErrMsg then gives.
[[noreturn]] void refuse(int status, const std::string& message);

/// Runs an entry point alone, and turns whatever it throws into a status.
int guarded(const std::function<void()>& work);

/// VOXSCOPE_EMULATOR_CHIP, or an A2.
const char* chip_name();

/// Whether VOXSCOPE_EMULATOR_DRY has switched kernels and copies off, so that only the caller's own work
/// takes time.
bool is_dry();

/// Whether VOXSCOPE_EMULATOR_FAULT asks for this fault: as NAME always, and as NAME@N on the Nth occasion
/// alone.
bool has_fault(std::string_view fault);
void fail_if_asked(std::string_view fault, int status);

/// Whatever a program holds a pointer to. It is looked up and never followed, so a stale one is refused.
struct Object {
  virtual ~Object() = default;
};

std::map<const void*, std::shared_ptr<Object>>& objects();

/// A handle that has never been given out before.
void* add_object(std::shared_ptr<Object> object);

template <class Kind>
std::shared_ptr<Kind> object_at(const void* handle, int status, const std::string& what) {
  const auto found = objects().find(handle);
  auto object = found == objects().end() ? nullptr : std::dynamic_pointer_cast<Kind>(found->second);
  if (!object) refuse(status, "the " + what + " does not exist, or has been released");
  return object;
}

/// What is launched runs only when something waits for it, so a result that is read too early is always
/// stale.
struct Stream : Object {
  /// Runs the queue until `count` tasks have ended since the stream was made. A fault discards the rest.
  void run_until(int64_t count);
  void drain() { run_until(launched()); }
  int64_t launched() const { return ended + std::ssize(queue); }

  const void* context = nullptr;
  std::deque<std::function<void()>> queue;
  int64_t ended = 0;
};

template <class T>
T& result_at(T* address) {
  if (address == nullptr) refuse(ACL_ERROR_INVALID_PARAM, "the pointer for the result is null");
  return *address;
}

void require_context();

/// Null is the default stream of the thread's context.
std::shared_ptr<Stream> stream_at(aclrtStream handle);

/// The host's copy of `count` bytes of device memory, which must lie in one allocation and its padding.
std::byte* device_bytes(const void* address, std::size_t count, int status);

}  // namespace voxscope::emulator
