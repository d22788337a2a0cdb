#include "core/data/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <new>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr Index huge_page = Index{2} << 20;

std::atomic<Index> chosen_limit = 0;
std::atomic<Index> mapped_bytes = 0;

// A container limits the root control group. A cluster's scheduler limits one further down.
Index within_control_groups(Index bytes) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && !line.contains(":memory:")) continue;
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto& part : std::filesystem::path("." + line.substr(line.find(":/") + 1))) {
      folder /= part;
      std::ifstream file(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (Index share = 0; file >> share) bytes = std::min(bytes, share);
    }
  }
  return bytes;
}

Index machine_memory() {
  static const Index bytes = within_control_groups(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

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
  mapped_bytes += count;
  return {static_cast<std::byte*>(start), [base, mapped, count](std::byte*) {
            munmap(base, mapped);
            mapped_bytes -= count;
          }};
}

}  // namespace

Index memory_limit() {
  const Index chosen = chosen_limit;
  return chosen > 0 ? chosen : machine_memory() / 4 * 3;
}

void set_memory_limit(Index bytes) {
  chosen_limit = std::min(bytes, machine_memory());
}

void require_memory(double bytes, const std::string& what) {
  if (bytes <= static_cast<double>(std::max(memory_limit(), slab_bytes))) return;
  if (bytes > static_cast<double>(machine_memory())) {
    fail(ErrorCode::too_large,
         "{} is too large: it would take {}, and this machine has {} of memory; ask for fewer voxels", what,
         byte_count(bytes), byte_count(machine_memory()));
  }
  fail(ErrorCode::too_large,
       "{} is too large: it needs {} of memory at once, and the limit is {}; use --memory {:.0f}M", what,
       byte_count(bytes), byte_count(memory_limit()), std::ceil(bytes / 0x1p20));
}

bool has_room_to_hold(double bytes) {
  return 2 * (static_cast<double>(mapped_bytes) + bytes) <= static_cast<double>(memory_limit());
}

std::shared_ptr<std::byte> allocate_bytes(Index count) {
  if (count >= 2 * huge_page) return map_huge_pages(count);
  static constexpr std::align_val_t alignment{64};
  return {static_cast<std::byte*>(operator new(count, alignment)),
          [](std::byte* bytes) { operator delete(bytes, alignment); }};
}

}  // namespace voxscope
