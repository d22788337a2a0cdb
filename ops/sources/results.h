#pragma once

#include <string>

#include "core/pipeline/filter_spec.h"
#include "ops/sources/sources.h"

// What several filters say about their inputs and results.
namespace voxscope {

/// `input`'s grid with values that are some other quantity, so all that was known of the old
/// ones is dropped. `what` names them: "a variance".
ImageInfo other_quantity(ImageInfo input, DType dtype, Kind kind, const std::string& what);

/// `input` with each channel through `map`. The background and the padding go through it like any voxel.
ImageInfo with_mapped_values(const ImageInfo& input, DType dtype, const std::string& what,
                             const std::function<double(double value, Index channel)>& map);

/// `input` through `change`, as `output` describes it. Padding that would be taken for data becomes
/// background.
SourcePtr mapped_values(const SourcePtr& input, const ImageInfo& output, ValueFunction change);

/// A second image in the input's axis order. Refuses one whose voxels do not lie where the input's do.
SourcePtr on_grid_of(const ImageInfo& input, const SourcePtr& other, const std::string& other_name);

/// Refuses to turn or flip the grid of tensors whose frame is not known.
void check_tensors(const ImageInfo& before, const ImageInfo& after);

/// The `fill` of a filter. `where` says which voxels get it.
Parameter fill_parameter(const std::string& where);
/// As `dtype` holds it: one value for all channels, or one for each.
Numbers chosen_fills(const Settings& settings, const ImageInfo& input, DType dtype);
/// "air (-1000)".
std::string describe_fill(const Settings& settings, const ImageInfo& input, const Numbers& fills);

/// The two numbers of a list that is a range. Refuses any other list.
std::pair<double, double> chosen_range(const Settings& settings, const std::string& name);

/// Whether a per-axis setting has a number for this very axis. One number for all leaves an axis of size 1
/// alone.
bool lists_axis(const Settings& settings, const std::string& name, int axis);

/// The new number of voxels from a per-axis `size`.
Index3 size_from(const Settings& settings, const ImageInfo& input);

/// A suggestion: the input's size times `factor`, rounded up.
std::function<Value(const ImageInfo&)> scaled_size(double factor);

/// The input's own quantity, copied or blended onto another grid, with the type that `dtype` asks for.
/// Blended labels are an image. Refuses a result that is too large.
ImageInfo regridded(ImageInfo input, const Index3& size, const Settings& settings, bool blends);

/// The `suit_kind` of a filter whose `mode` blends if it is `blending`.
void spare_labels(const std::string& blending, Settings& settings, const ImageInfo& input);

/// `method`, and for a label map what that does to it.
std::string method_for(const ImageInfo& input, const std::string& method, bool blends);

/// As floats, with NaN in place of any padding.
SourcePtr with_nan_for_padding(const SourcePtr& input);

/// For a filter that blends values. `verb` says what it does: "smoothed".
void refuse_labels(const ImageInfo& input, const std::string& verb);

/// For a filter that maps values onto another scale. A guess at the kind cancels no request.
void refuse_declared_labels(const ImageInfo& input);

}  // namespace voxscope
