#include "core/io/pictures/complaints.h"

#include <cstdio>
#include <mutex>

namespace voxscope {
namespace {

std::mutex mutex;
int listeners = 0;
std::FILE* const real_stream = stderr;
thread_local std::string* collected = nullptr;

ssize_t route(void* /*cookie*/, const char* letters, std::size_t count) {
  if (collected == nullptr) return static_cast<ssize_t>(std::fwrite(letters, 1, count, real_stream));
  collected->append(letters, count);
  return static_cast<ssize_t>(count);
}

// Unbuffered, so that each write is routed on the thread that makes it.
std::FILE* open_router() {
  std::FILE* const router = fopencookie(nullptr, "w", {.write = route});
  if (router == nullptr) return real_stream;
  std::setvbuf(router, nullptr, _IONBF, 0);
  return router;
}

}  // namespace

// glibc lets a program assign to `stderr`. Redirecting the descriptor would take every thread's output.
Complaints::Complaints() {
  const std::scoped_lock lock(mutex);
  static std::FILE* const router = open_router();
  if (listeners++ == 0) stderr = router;
  collected = &printed_;
}

Complaints::~Complaints() {
  const std::scoped_lock lock(mutex);
  collected = nullptr;
  if (--listeners == 0) stderr = real_stream;
}

}  // namespace voxscope
