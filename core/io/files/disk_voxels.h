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

/// The same, in memory without a copy, or null if the stored numbers need decoding. A change to the file is
/// an error of the next read, so read once more after the work is done.
SourcePtr mapped_file_source(const ImageInfo& info, const DiskArray& array,
                             const std::shared_ptr<void>& reservation);

}  // namespace voxscope
