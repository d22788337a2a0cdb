// A device address is a reserved range that cannot be read, as on hardware. The bytes are kept elsewhere.

#include <sys/mman.h>

#include <cstring>

#include "core/base/text.h"
#include "core/data/context.h"
#include "ops/emulator/machine.h"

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
  explicit Buffer(std::size_t bytes) : range(bytes, PROT_NONE), contents(bytes, PROT_READ | PROT_WRITE) {
    bytes_in_use += bytes;
  }
  ~Buffer() override { bytes_in_use -= range.size; }

  Mapping range;
  Mapping contents;
};

// Null unless `address` lies in a buffer.
const Buffer* buffer_around(const void* address) {
  auto after = objects().upper_bound(address);
  if (after == objects().begin()) return nullptr;
  const auto* buffer = dynamic_cast<const Buffer*>((--after)->second.get());
  return buffer != nullptr && address < static_cast<std::byte*>(buffer->range.address) + buffer->range.size
             ? buffer
             : nullptr;
}

void* bytes_at(const void* address, std::size_t count, bool on_device) {
  if (on_device) return device_bytes(address, count, ACL_ERROR_RT_PARAM_INVALID);
  if (address == nullptr || buffer_around(address) != nullptr)
    refuse(ACL_ERROR_RT_PARAM_INVALID, "a host pointer is null, or is a device address");
  return const_cast<void*>(address);
}

void require_capacity(std::size_t capacity, std::size_t count) {
  if (count > capacity)
    refuse(ACL_ERROR_INVALID_PARAM, text("{} bytes do not fit a destination of {}", count, capacity));
}

void require_allocation(void* const* address, std::size_t size) {
  require_context();
  if (address == nullptr || size == 0)
    refuse(ACL_ERROR_INVALID_PARAM, "the pointer is null, or the size is 0");
}

}  // namespace

std::byte* device_bytes(const void* address, std::size_t count, int status) {
  const Buffer* buffer = buffer_around(address);
  if (buffer == nullptr)
    refuse(status, "an address is not device memory, or has been freed; use aclrtMalloc");
  const std::size_t offset =
      static_cast<const std::byte*>(address) - static_cast<std::byte*>(buffer->range.address);
  if (count > buffer->range.size - offset) {
    refuse(status, text("{} bytes are needed, and the allocation has {} with its padding", count,
                        buffer->range.size - offset));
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
    const auto total = static_cast<size_t>(voxscope::Context{}.memory_limit() / 2);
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
    require_context();
    require_capacity(capacity, count);
    if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_DEVICE_TO_DEVICE)
      refuse(ACL_ERROR_INVALID_PARAM, "the kind of copy is unknown");
    const bool to_device = kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    const bool from_device = kind >= ACL_MEMCPY_DEVICE_TO_HOST;
    fail_if_asked(to_device ? "upload" : "download", ACL_ERROR_INTERNAL_ERROR);
    if (count > 0) std::memmove(bytes_at(to, count, to_device), bytes_at(from, count, from_device), count);
  });
}

aclError aclrtMemset(void* address, size_t capacity, int32_t value, size_t count) {
  return guarded([&] {
    require_context();
    require_capacity(capacity, count);
    std::memset(bytes_at(address, count, buffer_around(address) != nullptr), value, count);
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attribute*/, size_t* available, size_t* total) {
  return guarded([&] {
    require_context();
    if (available == nullptr || total == nullptr)
      refuse(ACL_ERROR_INVALID_PARAM, "a pointer for a result is null");
    *total = voxscope::Context{}.memory_limit() / 2;
    *available = *total - std::min(*total, bytes_in_use);
  });
}

// NOLINTEND(readability-identifier-naming)
