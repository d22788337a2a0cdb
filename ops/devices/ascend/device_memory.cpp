#include "ops/devices/ascend/device_memory.h"

namespace voxscope::ascend {

Tensor DeviceMemory::allocate(DType dtype, const Shape& shape) {
  // Small tables of different lengths then share buffers.
  constexpr Index grain = 512;
  Buffer& buffer = buffer_for(divide_up(element_count(shape) * size_of(dtype), grain) * grain);
  const std::shared_ptr<std::byte> first(static_cast<std::byte*>(buffer.memory.get()), [](std::byte*) {});
  buffer.user = first;
  return Tensor::wrap(dtype, shape, row_major_strides(shape), first);
}

DeviceMemory::Buffer& DeviceMemory::buffer_for(Index bytes) {
  Buffer* best = nullptr;
  for (auto& [base, buffer] : buffers_) {
    const bool suits = buffer.user.expired() && buffer.bytes >= bytes && buffer.bytes / 2 <= bytes;
    if (suits && (best == nullptr || buffer.bytes < best->bytes)) best = &buffer;
  }
  if (best != nullptr) return *best;
  // Other programs may want the device too.
  if (idle_bytes() > session_.memory().total / 4) release_idle();
  Owned memory;
  try {
    memory = session_.allocate(bytes);
  } catch (const DeviceError& error) {
    if (!error.is_lack_of_memory() || idle_bytes() == 0) throw;
    release_idle();
    memory = session_.allocate(bytes);
  }
  const std::scoped_lock lock(mutex_);
  auto* base = static_cast<std::byte*>(memory.get());
  return buffers_[base] = {std::move(memory), bytes};
}

std::optional<DeviceMemory::Block> DeviceMemory::block_of(const Tensor& tensor) const {
  const std::scoped_lock lock(mutex_);
  auto after = buffers_.upper_bound(tensor.address());
  if (after == buffers_.begin()) return std::nullopt;
  const auto& [base, buffer] = *--after;
  if (!std::less{}(tensor.address(), base + buffer.bytes)) return std::nullopt;
  return Block{base, buffer.bytes};
}

Index DeviceMemory::idle_bytes() const {
  Index bytes = 0;
  for (const auto& [base, buffer] : buffers_) bytes += buffer.user.expired() ? buffer.bytes : 0;
  return bytes;
}

Index DeviceMemory::free_bytes() const {
  return session_.memory().free + idle_bytes();
}

void DeviceMemory::release_idle() {
  // Freeing does not wait for the work that is queued on them.
  session_.wait();
  const std::scoped_lock lock(mutex_);
  std::erase_if(buffers_, [](const auto& entry) { return entry.second.user.expired(); });
}

}  // namespace voxscope::ascend
