#pragma once

#include <vector>

#include "core/data/source.h"

// Sources that take channels apart or together.
namespace voxscope {

/// Some of the frames or of the channels. Only the shape of the description changes.
SourcePtr part_of(const SourcePtr& input, ImageAxis axis, Span span);

/// One after another along that axis. They have the dtype of `output`.
SourcePtr joined(std::vector<SourcePtr> parts, ImageAxis axis, const ImageInfo& output);

/// Channel i of `sources[i]`. They differ only in their values.
SourcePtr channel_from_each(std::vector<SourcePtr> sources);

/// Whether the channels of each voxel together are one label, as in a mask that is drawn in colours.
bool has_colour_labels(const ImageInfo& info);

/// One channel of uint64, with the bits of all channels side by side and the first highest.
SourcePtr packed_colours(const SourcePtr& colours);
/// The reverse. `colours` describes the result.
SourcePtr unpacked_colours(const SourcePtr& packed, const ImageInfo& colours);

}  // namespace voxscope
