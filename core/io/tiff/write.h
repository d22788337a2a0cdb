#pragma once

#include "core/data/source.h"
#include "core/io/files/output_file.h"
#include "core/io/properties.h"

namespace voxscope::tiff {

/// An uncompressed ImageJ hyperstack, as BigTIFF from 4 GB. Returns the names of what it could not keep.
Written write_stack(const Source& source, DType dtype, Sink& sink, const Context& context);

}  // namespace voxscope::tiff
