#pragma once

#include "core/io/tiff/pages.h"

namespace voxscope::tiff {

/// How the pages make an image, from an ImageJ, OME or tifffile description. Without one they are slices.
struct Stack {
  Index frames = 1;
  Index slices = 1;
  /// Not counting the samples within a page.
  Index channels = 1;
  /// The page of each plane, in the order (frames, slices, channels). Empty if the planes lie one after
  /// another behind a single page, as ImageJ stores a large stack.
  std::vector<Index> pages;
  Vec3 spacing{1, 1, 1};
  double frame_step = 0;
  /// ImageJ stores int16 as uint16, 32768 higher.
  bool offset_binary = false;
  /// ImageJ and OME use a palette to tint measurements.
  bool described = false;
  Notices notices;
};

Stack describe_stack(const Tags& tags, const std::vector<Page>& pages);

/// The description of an ImageJ hyperstack whose lengths are in `unit`.
std::string imagej_description(const ImageInfo& info, std::string_view unit);

}  // namespace voxscope::tiff
