// The device, its contexts and its streams.

#include "ops/devices/emulator/machine.h"

#include <cstdlib>
#include <mutex>
#include <utility>

#include "ops/contract/checks.h"
#include "ops/devices/emulator/quirks.h"

namespace voxscope::emulator {
namespace {

struct Refusal : std::runtime_error {
  Refusal(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

struct DeviceContext : Object {
  std::shared_ptr<Stream> default_stream = std::make_shared<Stream>();
};

bool initialised = false;
int device_users = 0;
// What aclrtSetDevice makes current, for programs that create no context of their own.
void* default_context = nullptr;
thread_local void* current_context = nullptr;
thread_local std::string recent_error;

void require_device(int32_t device) {
  if (!initialised) refuse(ACL_ERROR_UNINITIALIZE, "aclInit has not been called");
  if (device != 0 || has_fault("no-device"))
    refuse(ACL_ERROR_RT_INVALID_DEVICEID, text("there is no device {}", device));
}

std::string_view setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace

void refuse(int status, const std::string& message) {
  throw Refusal(status, message);
}

int guarded(const std::function<void()>& work) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto failed = [](int status, const std::exception& error) {
    recent_error = text("emulator: {}\n{}", error.what(), recent_error.substr(0, 4096));
    return status;
  };
  try {
    work();
    return ACL_SUCCESS;
  } catch (const Refusal& refusal) {
    return failed(refusal.status, refusal);
  } catch (const Error& error) {
    return failed(status_of(error).value_or(ACL_ERROR_BAD_ALLOC), error);
  } catch (const std::bad_alloc& error) {
    return failed(ACL_ERROR_BAD_ALLOC, error);
  } catch (const std::exception& error) {
    return failed(ACL_ERROR_INTERNAL_ERROR, error);
  }
}

const char* chip_name() {
  const char* chosen = std::getenv("VOXSCOPE_EMULATOR_CHIP");
  return chosen != nullptr && *chosen != '\0' ? chosen : "Ascend910B4";
}

bool is_dry() {
  return setting("VOXSCOPE_EMULATOR_DRY") == "1";
}

bool has_fault(std::string_view fault) {
  static auto* const counted = new std::string;
  static double occasions = 0;
  const std::string_view asked = setting("VOXSCOPE_EMULATOR_FAULT");
  if (asked != *counted) {
    *counted = asked;
    occasions = 0;
  }
  const std::size_t at = asked.find('@');
  if (asked.substr(0, at) != fault) return false;
  return at == std::string_view::npos || ++occasions == parse_number(asked.substr(at + 1));
}

void fail_if_asked(std::string_view fault, int status) {
  if (has_fault(fault)) refuse(status, text("the fault {} is injected", fault));
}

std::map<const void*, std::shared_ptr<Object>>& objects() {
  // Never destroyed, since a program may release its objects in a destructor that runs at exit.
  static auto* const live = new std::map<const void*, std::shared_ptr<Object>>;
  return *live;
}

void* add_object(std::shared_ptr<Object> object) {
  // Odd, so that none is the address of a buffer.
  static std::uintptr_t latest = 1;
  auto* handle = reinterpret_cast<void*>(latest += 2);  // NOLINT(performance-no-int-to-ptr)
  objects()[handle] = std::move(object);
  return handle;
}

void require_context() {
  if (!objects().contains(current_context)) {
    refuse(ACL_ERROR_RT_CONTEXT_NULL,
           "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext on it");
  }
}

std::shared_ptr<Stream> stream_at(aclrtStream handle) {
  require_context();
  if (handle == nullptr)
    return object_at<DeviceContext>(current_context, ACL_ERROR_RT_CONTEXT_NULL, "context")->default_stream;
  auto stream = object_at<Stream>(handle, ACL_ERROR_RT_PARAM_INVALID, "stream");
  if (stream->context != current_context)
    refuse(ACL_ERROR_RT_STREAM_CONTEXT, "the stream belongs to another context");
  return stream;
}

void Stream::run_until(int64_t count) {
  if (ended >= count) return;
  try {
    fail_if_asked("synchronize", ACL_ERROR_RT_AICORE_EXCEPTION);
    while (ended < count) {
      const std::function<void()> task = std::move(queue.front());
      queue.pop_front();
      ++ended;
      task();
    }
  } catch (...) {
    ended = launched();
    queue.clear();
    throw;
  }
}

}  // namespace voxscope::emulator

using namespace voxscope::emulator;

// NOLINTBEGIN(readability-identifier-naming)

aclError aclInit(const char* /*config_path*/) {
  return guarded([] {
    fail_if_asked("init", ACL_ERROR_INTERNAL_ERROR);
    if (std::exchange(initialised, true))
      refuse(ACL_ERROR_REPEAT_INITIALIZE, "aclInit has been called before");
  });
}

aclError aclFinalize() {
  return guarded([] {
    if (!std::exchange(initialised, false)) refuse(ACL_ERROR_REPEAT_FINALIZE, "there is nothing to finalize");
    forget_plans();
  });
}

const char* aclGetRecentErrMsg() {
  thread_local std::string given;
  given = std::exchange(recent_error, "");
  return given.empty() ? nullptr : given.c_str();
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return guarded([&] { result_at(count) = has_fault("no-device") ? 0 : 1; });
}

aclError aclrtSetDevice(int32_t device) {
  return guarded([&] {
    require_device(device);
    if (device_users++ == 0) default_context = add_object(std::make_shared<DeviceContext>());
    current_context = default_context;
  });
}

aclError aclrtGetDevice(int32_t* device) {
  return guarded([&] {
    require_device(0);
    require_context();
    result_at(device) = 0;
  });
}

aclError aclrtResetDevice(int32_t device) {
  return guarded([&] {
    require_device(device);
    if (device_users == 0) return;
    if (--device_users == 0) objects().erase(default_context);
  });
}

aclError aclrtSynchronizeDevice() {
  return guarded([] {
    stream_at(nullptr)->drain();
    for (const auto& [handle, object] : objects()) {
      auto* stream = dynamic_cast<Stream*>(object.get());
      if (stream != nullptr && stream->context == current_context) stream->drain();
    }
  });
}

const char* aclrtGetSocName() {
  return chip_name();
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return guarded([&] { result_at(mode) = ACL_HOST; });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  return guarded([&] {
    require_device(device);
    aclrtContext& created = result_at(context);
    current_context = created = add_object(std::make_shared<DeviceContext>());
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return guarded([&] {
    object_at<DeviceContext>(context, ACL_ERROR_RT_CONTEXT_NULL, "context");
    if (context == default_context)
      refuse(ACL_ERROR_RT_PARAM_INVALID, "the default context goes with aclrtResetDevice");
    objects().erase(context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return guarded([&] {
    object_at<DeviceContext>(context, ACL_ERROR_RT_CONTEXT_NULL, "context");
    current_context = context;
  });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return guarded([&] {
    require_context();
    result_at(context) = current_context;
  });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return guarded([&] {
    require_context();
    fail_if_asked("stream", ACL_ERROR_INTERNAL_ERROR);
    aclrtStream& handle = result_at(stream);
    const auto created = std::make_shared<Stream>();
    created->context = current_context;
    handle = add_object(created);
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return guarded([&] {
    if (stream == nullptr) refuse(ACL_ERROR_INVALID_PARAM, "the stream is null");
    stream_at(stream);
    objects().erase(stream);
  });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return guarded([&] { stream_at(stream)->drain(); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return aclrtSynchronizeStream(stream);
}

int64_t voxscopeEmulatorLiveObjects() {
  int64_t count = 0;
  guarded([&] { count = std::ssize(objects()); });
  return count;
}

// NOLINTEND(readability-identifier-naming)
