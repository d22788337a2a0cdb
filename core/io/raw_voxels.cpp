#include "core/io/raw_voxels.h"

#include <algorithm>
#include <vector>

namespace voxscope {
namespace {

constexpr Index chunk_elements = Index{1} << 20;

// For each stored axis, the image axis that it is.
std::vector<int> stored_axes(ChannelOrder order) {
  if (order == ChannelOrder::around_frames) return {channel_axis, frame_axis, z_axis, y_axis, x_axis};
  if (order == ChannelOrder::within_slices) return {frame_axis, z_axis, channel_axis, y_axis, x_axis};
  if (order == ChannelOrder::within_voxels) return {frame_axis, z_axis, y_axis, x_axis, channel_axis};
  return {frame_axis, channel_axis, z_axis, y_axis, x_axis};
}

}  // namespace

void swap_bytes(std::span<std::byte> bytes, DType dtype) {
  const Index width = size_of(dtype) / (is_complex(dtype) ? 2 : 1);
  for (auto number = bytes.begin(); number != bytes.end(); number += width)
    std::reverse(number, number + width);
}

void convert(const Tensor& from, const Tensor& to, double slope, double intercept) {
  std::vector<double> values;
  for (const Span& part : pieces({0, from.count()}, 4096)) {
    values.resize(part.size());
    to_doubles(from.dtype(), from.address(part.begin), values);
    if (slope != 1 || intercept != 0) {
      for (double& value : values) value = value * slope + intercept;
    }
    from_doubles(values, to.dtype(), to.address(part.begin));
  }
}

double claimed_bytes(DType dtype, const Shape& shape) {
  auto bytes = static_cast<double>(size_of(dtype));
  for (const Index extent : shape) bytes *= static_cast<double>(extent);
  return bytes;
}

Tensor read_raw(InputFile& file, const Encoding& encoding, const Shape& shape, const Context& context) {
  file.expect(claimed_bytes(encoding.dtype, shape));

  const bool scaled = encoding.slope != 1 || encoding.intercept != 0;
  const DType scaled_dtype = holds_exactly(DType::float32, encoding.dtype) ? DType::float32 : DType::float64;
  const Tensor array(scaled ? scaled_dtype : encoding.dtype, shape);
  const Tensor flat = array.reshape({array.count()});
  for (const Span& part : pieces({0, flat.count()}, chunk_elements)) {
    const Tensor target = flat.slice(0, part);
    const Tensor stored = scaled ? Tensor(encoding.dtype, {part.size()}) : target;
    file.read(stored.bytes());
    if (encoding.byte_order != std::endian::native) swap_bytes(stored.bytes(), encoding.dtype);
    if (encoding.dtype == DType::boolean) {
      for (std::byte& value : stored.bytes()) value = std::byte{value != std::byte{0}};
    }
    if (scaled) convert(stored, target, encoding.slope, encoding.intercept);
    context.report(static_cast<double>(part.end) / static_cast<double>(flat.count()));
  }
  file.finish();
  return array;
}

Tensor as_image_axes(const Tensor& stored, ChannelOrder order) {
  std::vector<int> inverse(image_rank);
  for (int position = 0; const int axis : stored_axes(order)) inverse[axis] = position++;
  return stored.permute(inverse);
}

Shape stored_shape(const ImageInfo& info, ChannelOrder order) {
  Shape shape;
  for (const int axis : stored_axes(order)) shape.push_back(info.shape()[axis]);
  return shape;
}

void write_raw(const Source& source, DType dtype, ChannelOrder order, Sink& sink, const Context& context) {
  const std::vector<int> axes = stored_axes(order);
  const std::vector<Region> boxes = slabs(whole(stored_shape(source.info(), order)), slab_voxels(dtype));
  for (double done = 0; const Region& box : boxes) {
    Region region;
    for (int position = 0; position < image_rank; ++position) region[axes[position]] = box[position];
    const Tensor voxels = source.read(region, context.silent()).permute(axes).contiguous();
    const Tensor stored = dtype == voxels.dtype() ? voxels : Tensor(dtype, voxels.shape());
    if (dtype != voxels.dtype()) convert(voxels, stored);
    sink.write(stored.bytes());
    context.report(++done / static_cast<double>(boxes.size()));
  }
}

}  // namespace voxscope
