#pragma once

#include "core/data/source.h"
#include "core/io/files/disk_file.h"

namespace voxscope {

/// Where decoded slices go: memory, or a scratch file if there is no room to hold them.
class VolumeStore {
 public:
  VolumeStore(const ImageInfo& info, const Context& context);

  /// Room for (channels, y, x), to fill and then to `keep`. Each channel is contiguous.
  Tensor slice(Index frame, Index z) const;
  void keep(Index frame, Index z, const Tensor& filled) const;
  SourcePtr source() const;

 private:
  ImageInfo info_;
  std::shared_ptr<void> room_;
  Tensor voxels_;
  DiskFilePtr scratch_;
};

/// Runs `count` tasks on all threads, and reports progress. Stops, and returns false, once a task does.
bool run_all(Index count, const Context& context, const std::function<bool(Index)>& task);

}  // namespace voxscope
