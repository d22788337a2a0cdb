#pragma once

#include <bit>

#include "core/data/source.h"
#include "core/io/files/input_file.h"
#include "core/io/files/output_file.h"

namespace voxscope {

static_assert(std::endian::native == std::endian::little, "the writers store memory as it is");

/// How a file stores a run of numbers.
struct Encoding {
  DType dtype = DType::uint8;
  std::endian byte_order = std::endian::little;
  /// A stored value v stands for slope * v + intercept.
  double slope = 1;
  double intercept = 0;
};

/// Turns big-endian elements into little-endian ones, or back.
void swap_bytes(std::span<std::byte> bytes, DType dtype);

/// Sets `to` to slope * `from` + intercept, which it must be able to hold. Both are contiguous.
void convert(const Tensor& from, const Tensor& to, double slope = 1, double intercept = 0);

/// The bytes that an array would take, as a double so that a header's claim cannot overflow.
double claimed_bytes(DType dtype, const Shape& shape);

/// Scaled values are computed in double, and kept as float32 if that type holds every stored value, else as
/// float64.
DType decoded_dtype(const Encoding& encoding);

/// Sets the contiguous `values` from the elements that `fetch` puts into the tensor that it is given.
void decode(const Encoding& encoding, const Tensor& values, const std::function<void(const Tensor&)>& fetch);

/// Reads the whole of an array stored in row-major order, after checking that the file can hold it.
Tensor read_raw(InputFile& file, const Encoding& encoding, const Shape& shape, const Context& context);

enum class ChannelOrder {
  within_frames,  ///< (frames, channels, z, y, x)
  around_frames,  ///< (channels, frames, z, y, x)
  within_slices,  ///< (frames, z, channels, y, x)
  within_voxels,  ///< (frames, z, y, x, channels)
};

/// For each axis of a stored array, slowest first, the ImageAxis that it is.
using StoredAxes = std::array<int, image_rank>;

StoredAxes stored_axes(ChannelOrder order);
/// A view of a stored array with the five image axes. Those that it lacks come last in `axes`.
Tensor as_image_axes(Tensor stored, const StoredAxes& axes);
Region stored_box(const Region& region, const StoredAxes& axes);
Shape stored_shape(const ImageInfo& info, const StoredAxes& axes);

/// The image that `file` holds from its position on, with the dtype that `encoding` gives. It is read now if
/// there is room to hold it and the context's passes make that worth while. Otherwise it stays on disk, where
/// a packed one is inflated once to a scratch file.
SourcePtr open_raw(InputFile& file, const Encoding& encoding, ImageInfo info, const StoredAxes& axes,
                   const Context& context);

/// `source`, computed once: into memory if there is room, or else into a scratch file. If there is no room
/// for that either, it stays as it is.
SourcePtr computed_once(const SourcePtr& source, const Context& context);

/// Writes every voxel, a slab at a time, as `dtype`, which must hold the source's values exactly.
void write_raw(const Source& source, DType dtype, ChannelOrder order, Sink& sink, const Context& context);

}  // namespace voxscope
