#include "core/io/files/raw_voxels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <exception>
#include <utility>
#include <vector>

#include "core/io/files/disk_voxels.h"

namespace voxscope {
namespace {

constexpr Index chunk_elements = Index{1} << 20;

bool is_scaled(const Encoding& encoding) {
  return encoding.slope != 1 || encoding.intercept != 0;
}

template <class Word>
void swap_each(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at + sizeof(Word) <= bytes.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = std::byteswap(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

// Passes `make(0)` to `make(count - 1)` to `take` in order, and makes each while the one before is taken.
void overlap(Index count, const Context& context, const std::function<Tensor(Index)>& make,
             const std::function<void(Index, const Tensor&)>& take) {
  Tensor next = make(0);
  for (Index i = 0; i < count; ++i) {
    const Tensor ready = std::exchange(next, {});
    // An error that left one task would cut the other's loops short, and it would go on with half-made data.
    std::array<std::exception_ptr, 2> errors;
    parallel_for(i + 1 < count ? 2 : 1, {.resources = context.resources}, [&](Index task) {
      try {
        if (task == 0) return take(i, ready);
        next = make(i + 1);
      } catch (...) {
        errors[task] = std::current_exception();
      }
    });
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
    context.report(static_cast<double>(i + 1) / static_cast<double>(count));
  }
}

// A deflate stream can only be read from its start, and filters read in any order and many times.
DiskFilePtr inflated(InputFile& file, double bytes, const Context& context) {
  DiskFilePtr scratch = std::make_shared<DiskFile>(bytes);
  const std::vector<Span> parts = pieces({0, static_cast<Index>(bytes)}, slab_bytes / 2);
  const auto inflate = [&](Index i) {
    Tensor part(DType::uint8, {parts[i].size()});
    file.read(part.bytes());
    return part;
  };
  overlap(std::ssize(parts), context, inflate,
          [&](Index i, const Tensor& part) { scratch->write(parts[i].begin, part.bytes()); });
  file.finish();
  return scratch;
}

}  // namespace

void swap_bytes(std::span<std::byte> bytes, DType dtype) {
  const Index width = size_of(dtype) / (is_complex(dtype) ? 2 : 1);
  if (width == 2) swap_each<std::uint16_t>(bytes);
  if (width == 4) swap_each<std::uint32_t>(bytes);
  if (width == 8) swap_each<std::uint64_t>(bytes);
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

DType decoded_dtype(const Encoding& encoding) {
  if (!is_scaled(encoding)) return encoding.dtype;
  return holds_exactly(DType::float32, encoding.dtype) ? DType::float32 : DType::float64;
}

void decode(const Encoding& encoding, const Tensor& values, const std::function<void(const Tensor&)>& fetch) {
  const Tensor stored = is_scaled(encoding) ? Tensor(encoding.dtype, {values.count()}) : values;
  fetch(stored);
  if (encoding.byte_order != std::endian::native) swap_bytes(stored.bytes(), encoding.dtype);
  if (encoding.dtype == DType::boolean) {
    for (std::byte& value : stored.bytes()) value = std::byte{value != std::byte{0}};
  }
  if (is_scaled(encoding)) convert(stored, values, encoding.slope, encoding.intercept);
}

Tensor read_raw(InputFile& file, const Encoding& encoding, const Shape& shape, const Context& context) {
  file.expect(claimed_bytes(encoding.dtype, shape));
  context.require_memory(claimed_bytes(decoded_dtype(encoding), shape), "an array that must be read whole");
  const Tensor array(decoded_dtype(encoding), shape);
  const Tensor flat = array.reshape({array.count()});
  for (const Span& part : pieces({0, flat.count()}, chunk_elements)) {
    decode(encoding, flat.slice(0, part), [&](const Tensor& stored) { file.read(stored.bytes()); });
    context.report(static_cast<double>(part.end) / static_cast<double>(flat.count()));
  }
  file.finish();
  return array;
}

StoredAxes stored_axes(ChannelOrder order) {
  if (order == ChannelOrder::around_frames) return {channel_axis, frame_axis, z_axis, y_axis, x_axis};
  if (order == ChannelOrder::within_slices) return {frame_axis, z_axis, channel_axis, y_axis, x_axis};
  if (order == ChannelOrder::within_voxels) return {frame_axis, z_axis, y_axis, x_axis, channel_axis};
  return {frame_axis, channel_axis, z_axis, y_axis, x_axis};
}

Tensor as_image_axes(const Tensor& stored, const StoredAxes& axes) {
  std::vector<int> inverse(image_rank);
  for (int position = 0; const int axis : axes) inverse[axis] = position++;
  return stored.permute(inverse);
}

Region stored_box(const Region& region, const StoredAxes& axes) {
  Region box;
  for (int position = 0; const int axis : axes) box[position++] = region[axis];
  return box;
}

Shape stored_shape(const ImageInfo& info, const StoredAxes& axes) {
  return shape_of(stored_box(info.region(), axes));
}

SourcePtr open_raw(InputFile& file, const Encoding& encoding, ImageInfo info, const StoredAxes& axes,
                   const Context& context) {
  info.dtype = decoded_dtype(encoding);
  if (is_scaled(encoding) && is_integer(encoding.dtype)) info.meaning.value_step = std::abs(encoding.slope);
  if (const std::shared_ptr<void> room = context.reserve(info.byte_size()))
    return array_source(
        {info, as_image_axes(read_raw(file, encoding, stored_shape(info, axes), context), axes)}, room);
  const double bytes = claimed_bytes(encoding.dtype, info.shape());
  file.expect(bytes);
  const Index start = file.is_packed() ? 0 : file.position();
  return disk_source(info, {file.is_packed() ? inflated(file, bytes, context) : file.keep_open(),
                            file.path().string(), start, encoding, axes});
}

SourcePtr held(const SourcePtr& source, const Context& context) {
  const ImageInfo& info = source->info();
  if (source->is_in_memory()) return source;
  if (const std::shared_ptr<void> room = context.reserve(info.byte_size())) {
    const Tensor voxels(info.dtype, info.shape());
    fill_in_slabs(*source, info.region(), voxels, context);
    return array_source({info, voxels}, room);
  }
  if (!DiskFile::has_scratch_room(info.byte_size())) return source;
  const auto scratch = std::make_shared<DiskFile>(info.byte_size());
  Index written = 0;
  for_each_slab(*source, info.region(), context, [&](const Region&, const Tensor& voxels) {
    scratch->write(std::exchange(written, written + voxels.byte_size()), voxels.bytes());
  });
  return disk_source(info,
                     {scratch, "a step's result", 0, {info.dtype}, stored_axes(ChannelOrder::within_frames)});
}

void write_raw(const Source& source, DType dtype, ChannelOrder order, Sink& sink, const Context& context) {
  const StoredAxes axes = stored_axes(order);
  const std::vector<Region> boxes = slabs(stored_box(source.info().region(), axes), slab_voxels(dtype));
  const auto compute = [&](Index i) {
    Region region;
    for (int position = 0; position < image_rank; ++position) region[axes[position]] = boxes[i][position];
    const Tensor voxels = source.read(region, context.silent()).permute({std::from_range, axes}).contiguous();
    Tensor stored = dtype == voxels.dtype() ? voxels : Tensor(dtype, voxels.shape());
    if (dtype != voxels.dtype()) convert(voxels, stored);
    return stored;
  };
  overlap(std::ssize(boxes), context, compute,
          [&](Index, const Tensor& stored) { sink.write(stored.bytes()); });
}

}  // namespace voxscope
