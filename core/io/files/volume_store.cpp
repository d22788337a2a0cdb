#include "core/io/files/volume_store.h"

#include <atomic>

#include "core/io/files/disk_voxels.h"

namespace voxscope {

VolumeStore::VolumeStore(const ImageInfo& info, const Context& context)
    : info_(info), room_(context.reserve(info.byte_size())) {
  if (room_) {
    voxels_ = Tensor(info.dtype, info.shape());
  } else {
    scratch_ = std::make_shared<DiskFile>(info.byte_size());
  }
}

Tensor VolumeStore::slice(Index frame, Index z) const {
  const Shape shape{info_.channels, info_.size[1], info_.size[0]};
  if (scratch_) return {info_.dtype, shape};
  return voxels_.view(shape, {voxels_.stride(channel_axis), voxels_.stride(y_axis), 1},
                      frame * voxels_.stride(frame_axis) + z * voxels_.stride(z_axis));
}

void VolumeStore::keep(Index frame, Index z, const Tensor& filled) const {
  if (scratch_) scratch_->write((frame * info_.size[2] + z) * filled.byte_size(), filled.bytes());
}

SourcePtr VolumeStore::source() const {
  if (!scratch_) return array_source({info_, voxels_}, room_);
  return disk_source(
      info_, {scratch_, "the unpacked series", 0, {info_.dtype}, stored_axes(ChannelOrder::within_slices)});
}

bool run_all(Index count, const Context& context, const std::function<bool(Index)>& task) {
  std::atomic<bool> going = true;
  // In batches, since progress is reported from this thread.
  for (const Span& batch : pieces({0, count}, 16 * context.threads())) {
    parallel_for(batch.size(), context, [&](Index i) {
      if (going && !task(batch.begin + i)) going = false;
    });
    if (!going) return false;
    context.report(static_cast<double>(batch.end) / static_cast<double>(count));
  }
  return true;
}

}  // namespace voxscope
