#pragma once

#include <string>

#include "core/io/files/disk_file.h"
#include "core/io/files/raw_voxels.h"

namespace voxscope {

/// Where and how a file stores an image as one array.
struct DiskArray {
  DiskFilePtr file;
  /// What errors call it.
  std::string name;
  Index start = 0;
  Encoding encoding;
  StoredAxes axes{};
};

/// Voxels that are read from the disk each time that they are asked for. `info.dtype` is the decoded type.
SourcePtr disk_source(const ImageInfo& info, DiskArray array);

}  // namespace voxscope
