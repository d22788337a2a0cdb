#include "ops/ascend/session.h"

namespace voxscope::ascend {

Session::Session(Library library) : library_(std::move(library)) {
  for (const char* required :
       {"aclInit", "aclFinalize", "aclrtGetDeviceCount", "aclrtSetDevice", "aclrtResetDevice",
        "aclrtCreateContext", "aclrtDestroyContext", "aclrtCreateStream", "aclrtDestroyStream",
        "aclrtSynchronizeStream", "aclrtMalloc", "aclrtFree", "aclrtMemcpy", "aclCreateTensor",
        "aclCreateScalar", "aclCreateIntArray", "aclDestroyTensor", "aclDestroyScalar",
        "aclDestroyIntArray"}) {
    if (library_(required) == nullptr)
      fail(ErrorCode::system, "this CANN has no {}; use release 8.5 or later", required);
  }
  try {
    start();
  } catch (...) {
    stop();
    throw;
  }
}

Session::~Session() {
  stop();
}

void Session::start() {
  // If something else in the process has initialised CANN, finalising is left to it.
  const aclError initialised = find(VOXSCOPE_CANN(aclInit))(nullptr);
  if (initialised != ACL_ERROR_REPEAT_INITIALIZE) {
    check(initialised, "aclInit");
    held_.emplace_back(this, [this](void*) { find(VOXSCOPE_CANN(aclFinalize))(); });
  }
  uint32_t count = 0;
  call(VOXSCOPE_CANN(aclrtGetDeviceCount), &count);
  if (count == 0)
    fail(ErrorCode::system, "CANN finds no device; check npu-smi info and ASCEND_RT_VISIBLE_DEVICES");
  call(VOXSCOPE_CANN(aclrtSetDevice), 0);
  held_.emplace_back(this, [this](void*) { find(VOXSCOPE_CANN(aclrtResetDevice))(0); });
  void* handle = nullptr;
  call(VOXSCOPE_CANN(aclrtCreateContext), &handle, 0);
  held_.push_back(own(handle, VOXSCOPE_CANN(aclrtDestroyContext)));
  call(VOXSCOPE_CANN(aclrtCreateStream), &handle);
  held_.push_back(own(handle, VOXSCOPE_CANN(aclrtDestroyStream)));
  const auto soc_name = find(VOXSCOPE_CANN(aclrtGetSocName));
  const char* soc = soc_name != nullptr ? soc_name() : nullptr;
  soc_ = soc != nullptr && *soc != '\0' ? soc : "Ascend";
}

// Every launch has been waited for, so the stream is idle.
void Session::stop() {
  workspace_.reset();
  while (!held_.empty()) held_.pop_back();
}

void Session::check(int status, const std::string& function) const {
  if (status == ACL_SUCCESS) return;
  std::string message = text("{} failed with status {}", function, status);
  const auto recent = find(VOXSCOPE_CANN(aclGetRecentErrMsg));
  if (const char* said = recent != nullptr ? recent() : nullptr)
    message += text(": {}", printable(trim(said)));
  if (status == ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND) message += "; source CANN's set_env.sh before starting";
  throw DeviceError(status, message);
}

Owned Session::allocate(std::size_t bytes) const {
  void* address = nullptr;
  call(VOXSCOPE_CANN(aclrtMalloc), &address, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  return own(address, VOXSCOPE_CANN(aclrtFree));
}

void* Session::workspace(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (!workspace_ || bytes > workspace_bytes_) {
    workspace_.reset();
    workspace_ = allocate(bytes);
    workspace_bytes_ = bytes;
  }
  return workspace_.get();
}

}  // namespace voxscope::ascend
