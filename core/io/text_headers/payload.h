#pragma once

#include "core/io/format.h"

// The voxels that a NRRD or MetaImage header describes.
namespace voxscope {

struct Payload {
  Encoding encoding;
  /// Slowest axis first.
  Shape shape;
  /// Relative to the header, each with an equal share of the voxels. Empty if the voxels follow the header.
  std::vector<std::string> file_names;
  bool is_text = false;
  Packing packing = Packing::none;
  // What is skipped in each file, in this order. -1 bytes are all but the last, which are the voxels.
  Index skipped_lines = 0;
  Index skipped_bytes = 0;
  Index skipped_inflated_bytes = 0;
};

/// The files that a header's field names: one, a pattern with its numbers such as "s%03d.raw 1 20 1", or
/// "LIST", whose names are the rest of `header`. `sizes` are as the header gives them, fastest first.
std::vector<std::string> data_file_names(const std::string& field, const Shape& sizes, InputFile& header);

/// The image that `info` describes, stored with `axes`. `header` has been read to the end of its last line.
ImageFile payload_file(const InputFile& header, const Payload& payload, const ImageInfo& info,
                       const StoredAxes& axes);

}  // namespace voxscope
