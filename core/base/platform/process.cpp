#include "core/base/platform/process.h"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <new>
#include <thread>
#include <utility>

namespace voxscope::platform {
namespace {

constexpr Index huge_page = Index{2} << 20;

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

// Faulting in 4 KB pages costs several times what a kernel takes to fill them.
class HugePages {
 public:
  explicit HugePages(Index count)
      : size(count),
        base_(mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (base_ == MAP_FAILED) return;
    start = base_;
    std::size_t space = size + huge_page;
    std::align(huge_page, size, start, space);
    madvise(start, size, MADV_HUGEPAGE);
  }
  ~HugePages() {
    if (start != nullptr) munmap(base_, size + huge_page);
  }
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;

  const Index size;
  void* start = nullptr;

 private:
  void* base_;
};

// Linux clears each new page, which takes as long as filling it, so the last few slabs' are used again. There
// is no lock, since a fork could leave one held.
constexpr Index largest_spare = 9 * huge_page;
std::array<std::atomic<HugePages*>, 3> spares{};

void keep_as_spare(HugePages* pages) {
  if (pages->size <= largest_spare) {
    for (std::size_t i = 0; i < spares.size() && pages != nullptr; ++i) pages = spares[i].exchange(pages);
  }
  delete pages;
}

std::shared_ptr<std::byte> map_huge_pages(Index count) {
  std::unique_ptr<HugePages> pages;
  for (std::size_t i = 0; i < spares.size() && !pages && count <= largest_spare; ++i) {
    pages.reset(spares[i].exchange(nullptr));
    if (pages && (pages->size < count || pages->size > count + count / 4 + huge_page))
      delete spares[i].exchange(pages.release());
  }
  if (!pages) pages = std::make_unique<HugePages>((count + huge_page - 1) / huge_page * huge_page);
  auto* start = static_cast<std::byte*>(pages->start);
  if (start == nullptr) return nullptr;
  return {start, [owned = pages.release()](std::byte*) { keep_as_spare(owned); }};
}

}  // namespace

Index machine_memory() {
  static const Index bytes = within_control_groups(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

std::shared_ptr<std::byte> allocate(Index count) {
  if (2 * count > 3 * huge_page) return map_huge_pages(count);
  static constexpr std::align_val_t alignment{64};
  if (count >= 1 << 16) {
    // Before 2.38, glibc cannot put an aligned block where one of its size was freed, and the heap only
    // grows.
    std::size_t space = count + std::to_underlying(alignment);
    const std::shared_ptr<std::byte[]> block(new std::byte[space]);
    void* start = block.get();
    return {block, static_cast<std::byte*>(std::align(std::to_underlying(alignment), count, start, space))};
  }
  return {static_cast<std::byte*>(operator new(count, alignment)),
          [](std::byte* bytes) { operator delete(bytes, alignment); }};
}

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 2 * huge_page);
  mallopt(M_TRIM_THRESHOLD, 16 * huge_page);
}

void prepare_pages(std::span<std::byte> bytes) {
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which a kernel before 5.14 only refuses.
  const auto offset = reinterpret_cast<std::uintptr_t>(bytes.data()) % sysconf(_SC_PAGESIZE);
  madvise(bytes.data() - offset, bytes.size() + offset, populate_write);
}

void lower_thread_priority() {
  setpriority(PRIO_PROCESS, syscall(SYS_gettid), 10);
}

void survive_file_size_limit() {
  std::signal(SIGXFSZ, SIG_IGN);
}

void exit_if_mapped_file_is_cut(const std::string& message, int code) {
  static std::string last_words;
  static int exit_code = 0;
  last_words = message;
  exit_code = code;
  std::signal(SIGBUS, [](int) {
    static std::atomic_flag said;
    // Several threads may meet the cut at once.
    while (said.test_and_set()) pause();
    std::ignore = write(STDERR_FILENO, last_words.data(), last_words.size());
    _exit(exit_code);
  });
}

std::stop_token stop_on_signals() {
  // A handler may post a semaphore but not request a stop, so a thread passes the signal on.
  static sem_t signalled;
  sem_init(&signalled, 0, 0);
  const std::stop_source stop;
  std::thread([=] {
    while (sem_wait(&signalled) != 0) {
    }
    stop.request_stop();
  }).detach();

  struct sigaction action{};
  action.sa_handler = [](int) { sem_post(&signalled); };
  action.sa_flags = SA_RESTART | SA_RESETHAND;  // A second signal ends the process at once.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    // Under nohup, or in the background of a script, some are meant to be ignored.
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
  return stop.get_token();
}

bool errors_go_to_terminal() {
  return isatty(STDERR_FILENO) != 0;
}

std::filesystem::path program_path() {
  Dl_info symbol;
  link_map* file = nullptr;
  dladdr1(reinterpret_cast<void*>(&errors_go_to_terminal), &symbol, reinterpret_cast<void**>(&file),
          RTLD_DL_LINKMAP);
  std::error_code unknown;
  // The program itself has no name there.
  return canonical(
      std::filesystem::path(file != nullptr && *file->l_name != 0 ? file->l_name : "/proc/self/exe"),
      unknown);
}

std::expected<void*, std::string> load_library(const std::filesystem::path& file, bool global) {
  if (void* library = dlopen(file.c_str(), RTLD_LAZY | (global ? RTLD_GLOBAL : RTLD_LOCAL))) return library;
  return std::unexpected(dlerror());
}

void* find_symbol(void* library, const std::string& name) {
  return dlsym(library, name.c_str());
}

}  // namespace voxscope::platform
