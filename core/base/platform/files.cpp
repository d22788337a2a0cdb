#include "core/base/platform/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <random>

#include "core/base/text.h"

namespace voxscope::platform {
namespace {

namespace fs = std::filesystem;

// Repeats `step`, which may move fewer bytes than it is asked to, until `count` are moved or it moves none.
template <class Step>
Index transfer(Index count, const Step& step) {
  Index done = 0;
  while (done < count) {
    const ssize_t moved = step(done);
    if (moved == 0) break;
    if (moved < 0 && errno != EINTR) return -1;
    if (moved > 0) done += moved;
  }
  return done;
}

}  // namespace

std::FILE* open_to_read(const fs::path& path) {
  return std::fopen(path.c_str(), "rbe");
}

int descriptor_of(std::FILE* file) {
  return fileno(file);
}

int duplicate(int descriptor) {
  return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

void close_file(int descriptor) {
  close(descriptor);
}

std::optional<FileStamp> stamp_of(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return std::nullopt;
  return FileStamp{status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

Index read_at(int descriptor, Index offset, std::span<std::byte> bytes) {
  return transfer(std::ssize(bytes), [&](Index done) {
    return pread(descriptor, bytes.data() + done, bytes.size() - done, offset + done);
  });
}

bool write_at(int descriptor, Index offset, std::span<const std::byte> bytes) {
  return std::ssize(bytes) == transfer(std::ssize(bytes), [&](Index done) {
           return pwrite(descriptor, bytes.data() + done, bytes.size() - done, offset + done);
         });
}

std::shared_ptr<std::byte> map_file(int descriptor, Index size) {
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) return nullptr;
  return {static_cast<std::byte*>(start), [size](std::byte* bytes) { munmap(bytes, size); }};
}

int create_scratch(const fs::path& folder) {
  std::string name = folder / "voxscope-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(name.c_str());
  return descriptor;
}

bool may_write(const fs::path& path) {
  return access(path.c_str(), W_OK) == 0;
}

fs::path temporary_name_beside(const fs::path& path) {
  return path.parent_path() / text(".voxscope-{}-{:08x}.part", getpid(), std::random_device{}());
}

int create_replacement(const fs::path& target, const fs::path& temporary) {
  int descriptor = open(temporary.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) descriptor = open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (struct stat old{}; descriptor >= 0 && stat(target.c_str(), &old) == 0)
    fchmod(descriptor, old.st_mode & 0777);
  return descriptor;
}

bool append(int descriptor, std::span<const std::byte> bytes) {
  const Index written = transfer(std::ssize(bytes), [&](Index done) {
    return write(descriptor, bytes.data() + done, bytes.size() - done);
  });
  if (written != std::ssize(bytes)) return false;
  // A header's page would be written twice.
  if (written >= 1 << 16) sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
  return true;
}

bool sync_file(int descriptor) {
  return fsync(descriptor) == 0;
}

fs::path path_of(int descriptor) {
  return text("/proc/self/fd/{}", descriptor);
}

bool give_name(int descriptor, const fs::path& name) {
  return linkat(AT_FDCWD, path_of(descriptor).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool exchange_names(const fs::path& one, const fs::path& other) {
  return renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

int try_lock(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0) return -1;
  const bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // Its last holder may have removed it since it was opened.
  if (struct stat status{}; !is_taken && fstat(descriptor, &status) == 0 && status.st_nlink > 0)
    return descriptor;
  close(descriptor);
  errno = EAGAIN;
  return -1;
}

}  // namespace voxscope::platform
