#pragma once

#include <vector>

#include "core/data/source.h"

// Sources that take channels apart or together.
namespace voxscope {

SourcePtr channels_of(const SourcePtr& input, Span channels);

/// Channel i of `sources[i]`. They differ only in their values.
SourcePtr channel_from_each(std::vector<SourcePtr> sources);

/// Whether the channels of each voxel together are one label, as in a mask that is drawn in colours.
bool has_colour_labels(const ImageInfo& info);

/// One channel of uint64, with the bits of all channels side by side and the first highest.
SourcePtr packed_colours(const SourcePtr& colours);
/// The reverse. `colours` describes the result.
SourcePtr unpacked_colours(const SourcePtr& packed, const ImageInfo& colours);

}  // namespace voxscope
