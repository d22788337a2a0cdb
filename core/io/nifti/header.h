#pragma once

#include <string>
#include <string_view>

#include "core/io/files/raw_voxels.h"

namespace voxscope {

/// A NIfTI-1, NIfTI-2 or Analyze 7.5 header, as what it means.
struct NiftiHeader {
  ImageInfo info;
  Encoding encoding;
  ChannelOrder order = ChannelOrder::around_frames;
  /// The voxels are in an .img beside the header.
  bool is_pair = false;
  Index voxel_offset = 0;
  Notices notices;
};

bool starts_as_nifti(std::string_view head);
NiftiHeader parse_nifti_header(std::string_view head);

/// The bytes that come before the voxels. NIfTI-2 if the image came from one or is too large for NIfTI-1.
std::string encode_nifti_header(const ImageInfo& info, DType dtype);

/// Whether each slice still lies where the scanner took it, so that its timing holds.
bool has_same_slices(const ImageInfo& info);

/// 8-bit colour has types of its own that interleave the channels.
ChannelOrder nifti_channel_order(const ImageInfo& info, DType dtype);

}  // namespace voxscope
