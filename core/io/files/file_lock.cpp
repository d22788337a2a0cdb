#include "core/io/files/file_lock.h"

#include <cerrno>
#include <cstring>
#include <thread>

#include "core/base/platform/files.h"
#include "core/data/error.h"

namespace voxscope {

FileLock::FileLock(std::filesystem::path path, const Context& context) : path_(std::move(path)) {
  while ((descriptor_ = platform::try_lock(path_)) < 0) {
    if (errno != EAGAIN)
      fail(ErrorCode::system, "the lock {} cannot be made: {}", path_.string(), std::strerror(errno));
    context.check_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

FileLock::~FileLock() {
  std::remove(path_.c_str());
  platform::close_file(descriptor_);
}

}  // namespace voxscope
