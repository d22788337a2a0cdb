#include "core/io/files/raw_voxels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "core/base/platform/process.h"
#include "core/io/files/disk_voxels.h"
#include "core/io/files/overlap.h"
#include "core/io/files/volume_store.h"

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

// A deflate stream can only be read from its start, and filters read in any order and many times.
DiskFilePtr inflated(InputFile& file, double bytes, const Context& context) {
  DiskFilePtr scratch = std::make_shared<DiskFile>(bytes);
  const std::vector<Span> parts = pieces({0, static_cast<Index>(bytes)}, slab_bytes / 2);
  const auto inflate = [&](Index i) {
    Tensor part(DType::uint8, {parts[i].size()});
    file.read(part.bytes(), context);
    return part;
  };
  overlap(std::ssize(parts), context, inflate,
          [&](Index i, const Tensor& part) { scratch->write(parts[i].begin, part.bytes()); });
  file.finish();
  return scratch;
}

void read_in_order(InputFile& file, const Encoding& encoding, const Tensor& flat, const Context& context) {
  const std::vector<Span> parts = pieces({0, flat.count()}, 2 * chunk_elements);
  const auto prepare = [&](Index i) {
    Tensor part = flat.slice(0, parts[i]);
    if (i > 0 && context.threads() > 1) platform::prepare_pages(part.bytes());
    return part;
  };
  overlap(std::ssize(parts), context, prepare, [&](Index, const Tensor& part) {
    decode(encoding, part, [&](const Tensor& stored) { file.read(stored.bytes(), context); });
  });
}

void read_on_all_threads(InputFile& file, const Encoding& encoding, const Tensor& flat,
                         const Context& context) {
  const std::vector<Span> parts = pieces({0, flat.count()}, chunk_elements);
  const DiskFilePtr disk = file.keep_open();
  run_all(std::ssize(parts), context, [&](Index i) {
    decode(encoding, flat.slice(0, parts[i]), [&](const Tensor& stored) {
      disk->read(file.position() + parts[i].begin * size_of(encoding.dtype), stored.bytes());
    });
    return true;
  });
  file.skip(flat.count() * size_of(encoding.dtype));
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
  const bool in_order = file.is_packed() || flat.count() <= chunk_elements;
  (in_order ? read_in_order : read_on_all_threads)(file, encoding, flat, context);
  file.finish();
  return array;
}

StoredAxes stored_axes(ChannelOrder order) {
  if (order == ChannelOrder::around_frames) return {channel_axis, frame_axis, z_axis, y_axis, x_axis};
  if (order == ChannelOrder::within_slices) return {frame_axis, z_axis, channel_axis, y_axis, x_axis};
  if (order == ChannelOrder::within_voxels) return {frame_axis, z_axis, y_axis, x_axis, channel_axis};
  return {frame_axis, channel_axis, z_axis, y_axis, x_axis};
}

Tensor as_image_axes(Tensor stored, const StoredAxes& axes) {
  while (stored.rank() < image_rank) stored = stored.insert_axis(stored.rank());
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
  const double bytes = claimed_bytes(encoding.dtype, info.shape());
  file.expect(bytes);
  const std::string name = file.path().string();
  const std::shared_ptr<void> room = context.reserve(info.byte_size());
  if (file.is_packed() && !room)
    return disk_source(info, {inflated(file, bytes, context), name, 0, encoding, axes});
  const bool is_worth_loading = context.passes == Passes::many || bytes <= chunk_elements;
  if (!file.is_packed() && !(room && is_worth_loading)) {
    const DiskArray array{file.keep_open(), name, file.position(), encoding, axes};
    if (SourcePtr mapped = room ? mapped_file_source(info, array, room) : nullptr) return mapped;
    if (!room || context.passes == Passes::one) return disk_source(info, array);
  }
  return array_source(
      {info, as_image_axes(read_raw(file, encoding, stored_shape(info, axes), context), axes)}, room);
}

SourcePtr computed_once(const SourcePtr& source, const Context& context) {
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
