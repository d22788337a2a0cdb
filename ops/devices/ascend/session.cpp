#include "ops/devices/ascend/session.h"

namespace voxscope::ascend {

int32_t current_device(const Library& library) {
  const auto ask = reinterpret_cast<decltype(&aclrtGetDevice)>(library.find("aclrtGetDevice"));
  if (int32_t device = 0; ask != nullptr && ask(&device) == ACL_SUCCESS) return device;
  // Or its words would be taken for those of the host's next failure.
  if (const auto recent = reinterpret_cast<decltype(&aclGetRecentErrMsg)>(library.find("aclGetRecentErrMsg")))
    recent();
  return 0;
}

Session::Session(Library library, int32_t device) : library_(std::move(library)) {
  for (const char* required : {"aclInit",
                               "aclFinalize",
                               "aclrtGetDeviceCount",
                               "aclrtSetDevice",
                               "aclrtResetDevice",
                               "aclrtCreateContext",
                               "aclrtDestroyContext",
                               "aclrtCreateStream",
                               "aclrtDestroyStream",
                               "aclrtSynchronizeStream",
                               "aclrtMalloc",
                               "aclrtFree",
                               "aclrtMallocHost",
                               "aclrtFreeHost",
                               "aclrtMemcpyAsync",
                               "aclrtCreateEvent",
                               "aclrtDestroyEvent",
                               "aclrtRecordEvent",
                               "aclrtSynchronizeEvent",
                               "aclCreateTensor",
                               "aclCreateScalar",
                               "aclCreateIntArray",
                               "aclDestroyTensor",
                               "aclDestroyScalar",
                               "aclDestroyIntArray"}) {
    if (library_.find(required) == nullptr)
      fail(ErrorCode::system, "this CANN has no {}; use release 8.5 or later", required);
  }
  try {
    start(device);
  } catch (...) {
    stop();
    throw;
  }
}

Session::~Session() {
  stop();
}

void Session::start(int32_t device) {
  // If something else in the process has initialised CANN, finalising is left to it.
  const aclError initialised = find(VOXSCOPE_CANN(aclInit))(nullptr);
  if (initialised != ACL_ERROR_REPEAT_INITIALIZE) {
    check(initialised, "aclInit");
    owns_cann_ = true;
    held_.emplace_back(this, [this](void*) { find(VOXSCOPE_CANN(aclFinalize))(); });
  }
  uint32_t count = 0;
  call(VOXSCOPE_CANN(aclrtGetDeviceCount), &count);
  if (count == 0)
    fail(ErrorCode::system, "CANN finds no device; check npu-smi info and ASCEND_RT_VISIBLE_DEVICES");
  call(VOXSCOPE_CANN(aclrtSetDevice), device);
  held_.emplace_back(this, [this, device](void*) { find(VOXSCOPE_CANN(aclrtResetDevice))(device); });
  void* handle = nullptr;
  call(VOXSCOPE_CANN(aclrtCreateContext), &handle, device);
  held_.push_back(own(handle, VOXSCOPE_CANN(aclrtDestroyContext)));
  call(VOXSCOPE_CANN(aclrtCreateStream), &handle);
  held_.push_back(own(handle, VOXSCOPE_CANN(aclrtDestroyStream)));
  const auto soc_name = find(VOXSCOPE_CANN(aclrtGetSocName));
  const char* soc = soc_name != nullptr ? soc_name() : nullptr;
  soc_ = soc != nullptr && *soc != '\0' ? soc : "Ascend";
}

void Session::stop() {
  while (!held_.empty()) held_.pop_back();
}

void Session::check(int status, const std::string& function) {
  if (status == ACL_SUCCESS) return;
  std::string message = text("{} failed with status {}", function, status);
  const auto recent = find(VOXSCOPE_CANN(aclGetRecentErrMsg));
  if (const char* said = recent != nullptr ? recent() : nullptr)
    message += text(": {}", printable(trim(said)));
  if (status == ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND) message += "; source CANN's set_env.sh before starting";
  if (fault_.empty() && (status / 1000 == 507 || function.contains("Synchronize"))) fault_ = message;
  throw DeviceError(status, message);
}

std::string Session::lack_of(const std::string& symbol) const {
  if (library_.find(symbol) != nullptr && library_.find(symbol + "GetWorkspaceSize") != nullptr) return "";
  return text("this CANN has no {}{}", symbol,
              library_.problem.empty() ? "" : "; a library did not load: " + library_.problem);
}

void Session::wait() {
  call(VOXSCOPE_CANN(aclrtSynchronizeStream), stream());
}

void Session::settle() {
  try {
    wait();
  } catch (const DeviceError& error) {
    if (fault_.empty()) fault_ = error.what();
  }
}

void Session::require_sound() const {
  if (!fault_.empty()) fail(ErrorCode::system, "the device is not used since {}", fault_);
}

Owned Session::allocate(std::size_t bytes) {
  void* address = nullptr;
  call(VOXSCOPE_CANN(aclrtMalloc), &address, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  return own(address, VOXSCOPE_CANN(aclrtFree));
}

// A chip has one kind of memory or the other. If CANN does not say, allocations will show what fits.
Session::Memory Session::memory() const {
  const auto ask = find(VOXSCOPE_CANN(aclrtGetMemInfo));
  for (const aclrtMemAttr kind : {ACL_HBM_MEM, ACL_DDR_MEM}) {
    std::size_t free = 0;
    std::size_t total = 0;
    if (ask != nullptr && ask(kind, &free, &total) == ACL_SUCCESS && total > 0)
      return {static_cast<Index>(free), static_cast<Index>(total)};
  }
  // Or its words would be taken for those of the next failure.
  if (const auto recent = find(VOXSCOPE_CANN(aclGetRecentErrMsg))) recent();
  return {Index{4} << 30, Index{4} << 30};
}

}  // namespace voxscope::ascend
