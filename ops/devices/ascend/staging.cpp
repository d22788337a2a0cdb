#include "ops/devices/ascend/staging.h"

#include <utility>

#include "ops/devices/ascend/views.h"

namespace voxscope::ascend {
namespace {

// Small enough to stay in the host's cache.
constexpr Index slot_bytes = Index{2} << 20;

std::vector<Tensor> parts_of(const Tensor& host) {
  return chunks(host, slot_bytes / size_of(host.dtype()));
}

Tensor dense_like(const Tensor& part, const Owned& memory) {
  return Tensor::wrap(part.dtype(), part.shape(), row_major_strides(part.shape()),
                      {static_cast<std::byte*>(memory.get()), [](std::byte*) {}});
}

}  // namespace

Staging::Staging(Session& session) : session_(session) {
  for (Slot& slot : slots_) {
    void* handle = nullptr;
    session.call(VOXSCOPE_CANN(aclrtMallocHost), &handle, slot_bytes);
    slot.memory = session.own(handle, VOXSCOPE_CANN(aclrtFreeHost));
    // Only of these does CANN promise that they can be recorded again.
    if (const auto reusable = VOXSCOPE_CANN(aclrtCreateEventExWithFlag); session.find(reusable) != nullptr) {
      session.call(reusable, &handle, ACL_EVENT_CAPTURE_STREAM_PROGRESS);
    } else {
      session.call(VOXSCOPE_CANN(aclrtCreateEvent), &handle);
    }
    slot.event = session.own(handle, VOXSCOPE_CANN(aclrtDestroyEvent));
  }
}

void Staging::upload(const Tensor& host, const Tensor& device) {
  for (Index done = 0; const Tensor& part : parts_of(host)) {
    Slot& slot = next_slot();
    copy(part, dense_like(part, slot.memory));
    start_copy(slot, device.address(done), slot.memory.get(), part.byte_size(), ACL_MEMCPY_HOST_TO_DEVICE);
    done += part.count();
  }
}

void Staging::download(const Tensor& device, const Tensor& host) {
  const std::vector<Tensor> parts = parts_of(host);
  Slot* previous = nullptr;
  Index done = 0;
  for (std::size_t i = 0; i <= parts.size(); ++i) {
    Slot* slot = i < parts.size() ? &next_slot() : nullptr;
    if (slot != nullptr) {
      start_copy(*slot, slot->memory.get(), device.address(done), parts[i].byte_size(),
                 ACL_MEMCPY_DEVICE_TO_HOST);
      done += parts[i].count();
    }
    if (Slot* full = std::exchange(previous, slot)) {
      await(*full);
      copy(dense_like(parts[i - 1], full->memory), parts[i - 1]);
    }
  }
}

Staging::Slot& Staging::next_slot() {
  Slot& slot = slots_[turn_++ % slots_.size()];
  await(slot);
  return slot;
}

void Staging::start_copy(Slot& slot, void* to, const void* from, Index bytes, aclrtMemcpyKind kind) {
  session_.call(VOXSCOPE_CANN(aclrtMemcpyAsync), to, bytes, from, bytes, kind, session_.stream());
  session_.call(VOXSCOPE_CANN(aclrtRecordEvent), slot.event.get(), session_.stream());
  slot.busy = true;
}

void Staging::await(Slot& slot) {
  if (std::exchange(slot.busy, false)) session_.call(VOXSCOPE_CANN(aclrtSynchronizeEvent), slot.event.get());
}

}  // namespace voxscope::ascend
