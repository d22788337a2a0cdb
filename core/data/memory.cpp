#include "core/data/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr Index huge_page = Index{2} << 20;

// Faulting in 4 KB pages costs several times what a kernel takes to fill them.
std::shared_ptr<std::byte> map_huge_pages(Index count) {
  const std::size_t wanted = (count + huge_page - 1) / huge_page * huge_page;
  const std::size_t mapped = wanted + huge_page;
  void* base = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED) fail(ErrorCode::too_large, "there is not {} of free memory", byte_count(count));
  void* start = base;
  std::size_t space = mapped;
  std::align(huge_page, wanted, start, space);
  madvise(start, wanted, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(start), [base, mapped](std::byte*) { munmap(base, mapped); }};
}

}  // namespace

Index memory_limit() {
  static const Index limit = [] {
    Index bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (Index share = 0; std::ifstream(file) >> share) bytes = std::min(bytes, share);
    }
    return bytes;
  }();
  return limit;
}

void require_memory(double bytes, const std::string& what) {
  if (bytes <= static_cast<double>(memory_limit())) return;
  fail(ErrorCode::too_large,
       "{} is too large: it would take {}, and this machine has {} of memory; ask for fewer voxels", what,
       byte_count(bytes), byte_count(memory_limit()));
}

std::shared_ptr<std::byte> allocate_bytes(Index count) {
  if (count >= 2 * huge_page) return map_huge_pages(count);
  static constexpr std::align_val_t alignment{64};
  return {static_cast<std::byte*>(operator new(count, alignment)),
          [](std::byte* bytes) { operator delete(bytes, alignment); }};
}

}  // namespace voxscope
