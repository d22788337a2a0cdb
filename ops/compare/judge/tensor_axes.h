#pragma once

#include "ops/compare/judge/pairs.h"

// An image as the bare array that it was read from.
namespace voxscope {

/// Whether it was a bare array, and still has no other axes than those.
bool is_array(const ImageInfo& info);

/// The ImageAxis of each axis of the array, slowest first. Any other image has all five.
std::vector<int> array_axes_of(const ImageInfo& info);
Shape array_shape_of(const ImageInfo& info);

Shape without_leading_ones(Shape shape);

/// An array of four axes or more, whose axes people know as N, C, D, H and W.
bool is_network_tensor(const ImageInfo& info);
/// "W" for such a tensor, and otherwise as `axis_name`.
std::string axis_title(const ImageInfo& info, int image_axis);
/// "[0, 17, 3, 4]", as NumPy and PyTorch index the array.
std::string array_index(const ImageInfo& info, const Position& position);

/// Another view of a Source's voxels, which copies nothing.
SourcePtr view_source(const ImageInfo& info, std::function<Tensor(const Region&, const Context&)> read);

/// Axis `i` of the result is axis `order[i]` of `source`.
SourcePtr permuted(const SourcePtr& source, const std::vector<int>& order);

/// An array of the same shape as `other`, but for leading ones, with its axes taken as those of `other`: a
/// .npy and a .pt of four axes then fit. Anything else stays as it is.
SourcePtr with_axes_of(const SourcePtr& source, const ImageInfo& other);

/// An array of the same rank as `other` likewise, whatever its extents.
SourcePtr with_letters_of(const SourcePtr& source, const ImageInfo& other);

/// An array with its axes named anew, one of "tczyx" for each. Anything else stays as it is.
SourcePtr with_letters(const SourcePtr& source, const std::string& letters);

/// Whether both are arrays with no axes stated, whose shapes differ in more than leading ones.
bool array_shapes_differ(const ImageInfo& a, const ImageInfo& b);

}  // namespace voxscope
