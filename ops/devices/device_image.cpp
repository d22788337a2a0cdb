#include "ops/devices/device_image.h"

#include <algorithm>

#include "ops/devices/devices.h"

namespace voxscope {

DeviceImage::DeviceImage(Parts parts)
    : Source(parts.on_cpu->info()),
      parts_(std::move(parts)),
      record_(std::make_shared<DeviceRecord>(parts_.clipped)) {}

void DeviceImage::bring_to_host(const Context& context) const {
  Counters counters;
  const Context counting = context.silent().on(nullptr).counting_in(&counters);
  Tensor voxels;
  const std::string reason = attempt({parts_.npu, parts_.falls_back}, {}, context,
                                     [&](const DeviceChoice&) { voxels = parts_.fetch(counting); });
  if (reason.empty()) {
    record_->clipped += counters.clipped;
  } else {
    counters.clipped = 0;
    voxels = Tensor(info().dtype, info().shape());
    fill_in_slabs(*parts_.on_cpu, info().region(), voxels, counting);
    *record_ = {counters.clipped, reason};
    parts_.resident = {};
  }
  on_host_ = voxels;
  // They hold the steps before.
  parts_.on_cpu = nullptr;
  parts_.fetch = nullptr;
}

// Reading tells a Counters where it was computed, and with the first voxel what was clipped.
Tensor DeviceImage::read(const Region& region, const Context& context) const {
  const std::scoped_lock lock(mutex_);
  if (!on_host_) bring_to_host(context);
  if (context.counters != nullptr)
    context.counters->device = record_->late_reason.empty() ? parts_.npu->name() : "cpu";
  if (std::ranges::all_of(region, [](const Span& span) { return span.begin == 0; }))
    context.count_clipped(record_->clipped);
  return on_host_.crop(region);
}

void DeviceImage::fill(const Region& region, const Tensor& voxels, const Context& context) const {
  copy(read(region, context), voxels);
}

Tensor DeviceImage::voxels_on(const ascend::Npu* npu) const {
  const std::scoped_lock lock(mutex_);
  return npu == parts_.npu.get() ? parts_.resident : Tensor();
}

bool DeviceImage::has_stayed_on_device() const {
  const std::scoped_lock lock(mutex_);
  return passed_on_ && !on_host_;
}

const DeviceImage* as_device_image(const SourcePtr& source) {
  return dynamic_cast<const DeviceImage*>(source.get());
}

}  // namespace voxscope
