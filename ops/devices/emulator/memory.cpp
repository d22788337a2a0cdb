// A device address is a reserved range that cannot be read, as on hardware. The bytes are kept elsewhere.

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "core/base/text.h"
#include "core/data/context.h"
#include "ops/devices/emulator/machine.h"

namespace voxscope::emulator {
namespace {

std::size_t bytes_in_use = 0;

struct Mapping : Object {
  Mapping(std::size_t bytes, int protection)
      : size(bytes), address(mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (address == MAP_FAILED) refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, "out of memory");
    madvise(address, size, MADV_HUGEPAGE);
  }
  Mapping(const Mapping&) = delete;
  ~Mapping() override { munmap(address, size); }

  std::size_t size;
  void* address;
};

struct Buffer : Object {
  explicit Buffer(std::size_t bytes)
      : size(bytes), range(bytes, PROT_NONE), contents(bytes, PROT_READ | PROT_WRITE) {
    bytes_in_use += size;
  }
  ~Buffer() override { bytes_in_use -= size; }

  std::size_t size;
  Mapping range;
  Mapping contents;
};

// Null unless `address` lies in one. Both kinds are listed under their first address.
template <class Kind>
const Kind* around(const void* address) {
  auto after = objects().upper_bound(address);
  if (after == objects().begin()) return nullptr;
  const auto* found = dynamic_cast<const Kind*>((--after)->second.get());
  return found != nullptr && address < static_cast<const std::byte*>(after->first) + found->size ? found
                                                                                                 : nullptr;
}

// VOXSCOPE_EMULATOR_MEMORY, in MiB, or else a share of the host's.
std::size_t total_bytes() {
  const char* asked = std::getenv("VOXSCOPE_EMULATOR_MEMORY");
  if (asked == nullptr || *asked == '\0') return Context{}.memory_limit() / 2;
  const double mebibytes = parse_number(asked).value_or(0);
  if (!(mebibytes > 0 && mebibytes <= 0x1p30))
    refuse(ACL_ERROR_INVALID_PARAM,
           text("VOXSCOPE_EMULATOR_MEMORY is {:?}; use a number of MiB above 0", std::string(asked)));
  return static_cast<std::size_t>(mebibytes * 0x1p20);
}

void* bytes_at(const void* address, std::size_t count, bool on_device) {
  if (on_device) return device_bytes(address, count, ACL_ERROR_RT_PARAM_INVALID);
  if (address == nullptr || around<Buffer>(address) != nullptr)
    refuse(ACL_ERROR_RT_PARAM_INVALID, "a host pointer is null, or is a device address");
  return const_cast<void*>(address);
}

void require_capacity(std::size_t capacity, std::size_t count) {
  if (count > capacity)
    refuse(ACL_ERROR_INVALID_PARAM, text("{} bytes do not fit a destination of {}", count, capacity));
}

struct Copy {
  void* to;
  const void* from;
  std::size_t count;
  aclrtMemcpyKind kind;

  bool to_device() const { return kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE; }
  bool from_device() const { return kind >= ACL_MEMCPY_DEVICE_TO_HOST; }

  // Whether all that it touches on the host is from aclrtMallocHost.
  bool is_pinned() const {
    const auto holds = [&](const void* first) {
      const auto* mapping = around<Mapping>(first);
      return mapping != nullptr &&
             mapping == around<Mapping>(static_cast<const std::byte*>(first) + count - 1);
    };
    return (to_device() || holds(to)) && (from_device() || holds(from));
  }

  void check(std::size_t capacity) const {
    require_context();
    require_capacity(capacity, count);
    if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_DEVICE_TO_DEVICE)
      refuse(ACL_ERROR_INVALID_PARAM, "the kind of copy is unknown");
    fail_if_asked(to_device() ? "upload" : "download", ACL_ERROR_INTERNAL_ERROR);
    if (count == 0) return;
    bytes_at(to, count, to_device());
    bytes_at(from, count, from_device());
  }

  void run() const {
    if (count > 0 && !is_dry())
      std::memmove(bytes_at(to, count, to_device()), bytes_at(from, count, from_device()), count);
  }
};

void require_allocation(void* const* address, std::size_t size) {
  require_context();
  if (address == nullptr || size == 0)
    refuse(ACL_ERROR_INVALID_PARAM, "the pointer is null, or the size is 0");
}

}  // namespace

std::byte* device_bytes(const void* address, std::size_t count, int status) {
  const Buffer* buffer = around<Buffer>(address);
  if (buffer == nullptr)
    refuse(status, "an address is not device memory, or has been freed; use aclrtMalloc");
  const std::size_t offset =
      static_cast<const std::byte*>(address) - static_cast<std::byte*>(buffer->range.address);
  if (count > buffer->size - offset) {
    refuse(status, text("{} bytes are needed, and the allocation has {} with its padding", count,
                        buffer->size - offset));
  }
  return static_cast<std::byte*>(buffer->contents.address) + offset;
}

}  // namespace voxscope::emulator

using namespace voxscope::emulator;

// NOLINTBEGIN(readability-identifier-naming)

aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return guarded([&] {
    require_allocation(address, size);
    fail_if_asked("memory", ACL_ERROR_RT_MEMORY_ALLOCATION);
    const size_t total = total_bytes();
    if (size > total || bytes_in_use + size > total)
      refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, "out of device memory");
    const auto buffer = std::make_shared<Buffer>((size + 31) / 32 * 32 + 32);
    objects()[buffer->range.address] = buffer;
    *address = buffer->range.address;
  });
}

aclError aclrtFree(void* address) {
  return guarded([&] {
    require_context();
    object_at<Buffer>(address, ACL_ERROR_INVALID_PARAM, "buffer");
    objects().erase(address);
  });
}

aclError aclrtMallocHost(void** address, size_t size) {
  return guarded([&] {
    require_allocation(address, size);
    const auto mapping = std::make_shared<Mapping>(size, PROT_READ | PROT_WRITE);
    objects()[mapping->address] = mapping;
    *address = mapping->address;
  });
}

aclError aclrtFreeHost(void* address) {
  return guarded([&] {
    object_at<Mapping>(address, ACL_ERROR_INVALID_PARAM, "host buffer");
    objects().erase(address);
  });
}

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t count, aclrtMemcpyKind kind) {
  return guarded([&] {
    const Copy copy{to, from, count, kind};
    copy.check(capacity);
    copy.run();
  });
}

aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return guarded([&] {
    const Copy copy{to, from, count, kind};
    copy.check(capacity);
    const auto queued = stream_at(stream);
    if (count == 0) return;
    // Only a copy of pinned memory is left to happen later.
    if (!copy.is_pinned()) {
      queued->drain();
      return copy.run();
    }
    queued->queue.emplace_back([copy] {
      if (!copy.is_pinned())
        refuse(ACL_ERROR_RT_AICORE_EXCEPTION, "a queued copy's host buffer has been freed");
      copy.run();
    });
  });
}

aclError aclrtMemset(void* address, size_t capacity, int32_t value, size_t count) {
  return guarded([&] {
    require_context();
    require_capacity(capacity, count);
    std::memset(bytes_at(address, count, around<Buffer>(address) != nullptr), value, count);
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attribute*/, size_t* available, size_t* total) {
  return guarded([&] {
    require_context();
    if (available == nullptr || total == nullptr)
      refuse(ACL_ERROR_INVALID_PARAM, "a pointer for a result is null");
    *total = total_bytes();
    *available = *total - std::min(*total, bytes_in_use);
  });
}

// NOLINTEND(readability-identifier-naming)
