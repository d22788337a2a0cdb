#pragma once

#include <string>

#include "core/pipeline/filter_spec.h"

// What several filters say about their inputs and results.
namespace voxscope {

/// `input`'s grid with values that are some other quantity, so all that was known of the old
/// ones is dropped. `what` names them: "a variance".
ImageInfo other_quantity(ImageInfo input, DType dtype, Kind kind, const std::string& what);

/// A second image in the input's axis order. Refuses one whose voxels do not lie where the input's do.
SourcePtr on_grid_of(const ImageInfo& input, const SourcePtr& other, const std::string& other_name);

/// The new number of voxels from a per-axis `size`. An axis of size 1 stays 1.
Index3 size_from(const Settings& settings, const ImageInfo& input);

/// A suggestion: the input's size times `factor`, rounded up.
std::function<Value(const ImageInfo&)> scaled_size(double factor);

/// The input's own quantity, copied or blended onto another grid, with the type that `dtype` asks for.
/// Blended labels are an image. Refuses a result that is too large.
ImageInfo regridded(ImageInfo input, const Index3& size, const Settings& settings, bool blends);

/// `method`, and for a label map what that does to it.
std::string method_for(const ImageInfo& input, const std::string& method, bool blends);

}  // namespace voxscope
