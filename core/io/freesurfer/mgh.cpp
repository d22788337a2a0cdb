// FreeSurfer's volumes: a big-endian header, the voxels, and a footer that starts with the repetition time.

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/format.h"

namespace voxscope {
namespace {

constexpr Index sizes_at = 4, type_at = 20, has_geometry_at = 28, spacing_at = 30, directions_at = 42,
                centre_at = 78, header_bytes = 284;

using TypeCode = std::pair<int, DType>;
constexpr std::array<TypeCode, 5> type_codes{
    {{0, DType::uint8}, {1, DType::int32}, {3, DType::float32}, {4, DType::int16}, {10, DType::uint16}}};

std::int32_t int_at(std::string_view bytes, Index offset) {
  return integer_at<std::int32_t>(bytes, offset, std::endian::big);
}

double float_at(std::string_view bytes, Index offset) {
  return std::bit_cast<float>(int_at(bytes, offset));
}

// From RAS to LPS, or back.
Vec3 flipped(const Vec3& v) {
  return {0 - v[0], 0 - v[1], v[2]};
}

// The version is 1, and FreeSurfer 8 keeps an intent in the two bytes above it.
bool starts_as_mgh(const Probe& probe) {
  const std::string_view head = probe.head();
  return head.size() >= has_geometry_at && head[0] == 0 && head[3] == 1 && int_at(head, sizes_at) > 0 &&
         int_at(head, type_at) >= 0 && int_at(head, type_at) <= 12;
}

// The header places the point at index size / 2, which is half a voxel past the middle.
Geometry geometry_of(std::string_view head, const Index3& size) {
  const auto vector_at = [&](Index offset) {
    return flipped({float_at(head, offset), float_at(head, offset + 4), float_at(head, offset + 8)});
  };
  Geometry geometry{.origin = vector_at(centre_at)};
  for (Index axis = 0; axis < 3; ++axis)
    geometry.axes[axis] = float_at(head, spacing_at + 4 * axis) * vector_at(directions_at + 12 * axis);
  geometry.origin = geometry.to_world(-0.5 * to_vec3(size));
  return geometry;
}

// In seconds, or 0 if the footer is left out.
double repetition_time(const RawArray& array, const ImageInfo& info) {
  InputFile file(array.path);
  file.skip(array.offset + static_cast<Index>(info.byte_size()));
  std::string footer(4, '\0');
  file.read_some(std::as_writable_bytes(std::span(footer)));
  return std::isnormal(float_at(footer, 0)) ? std::max(0.0, float_at(footer, 0) / 1000) : 0;
}

ImageFile open_mgh(const std::filesystem::path& path, const ReadOptions& /*options*/,
                   const Context& /*context*/) {
  const std::string head = InputFile(path).read_text(header_bytes);
  const auto extent = [&](Index axis) -> Index { return int_at(head, sizes_at + 4 * axis); };
  ImageInfo info{.size = {extent(0), extent(1), extent(2)}, .frames = extent(3)};
  if (std::ranges::min(info.shape()) < 1) {
    fail(ErrorCode::bad_file, "the image is empty or its header is corrupt: it has {} frames of {}",
         info.frames, join(info.size, " x "));
  }
  const auto* type = std::ranges::find(type_codes, int_at(head, type_at), &TypeCode::first);
  if (type == type_codes.end()) {
    fail(ErrorCode::bad_file, "the MGH data type {} is not supported; convert it with mri_convert -odt float",
         int_at(head, type_at));
  }
  info.oriented = integer_at<std::int16_t>(head, has_geometry_at, std::endian::big) > 0;
  if (info.oriented) info.geometry = geometry_of(head, info.size);

  const RawArray array{path,
                       Packing::detect,
                       header_bytes,
                       {type->second, std::endian::big},
                       stored_axes(ChannelOrder::within_frames)};
  ImageFile file = raw_image_file(info, array);
  if (!info.oriented) file.notices.push_back(no_orientation());
  if (info.frames == 1) return file;
  file.read = [array, read = file.read](const Context& context) {
    const SourcePtr voxels = read(context).source;
    ImageInfo timed = voxels->info();
    timed.frame_step = repetition_time(array, timed);
    return OpenedImage{with_info(voxels, timed)};
  };
  return file;
}

// Takes whole elements.
class BigEndianSink : public Sink {
 public:
  BigEndianSink(Sink& destination, DType dtype) : destination_(destination), dtype_(dtype) {}

  void write(std::span<const std::byte> bytes) override {
    swapped_.assign(bytes.begin(), bytes.end());
    swap_bytes(swapped_, dtype_);
    destination_.write(swapped_);
  }

 private:
  Sink& destination_;
  DType dtype_;
  std::vector<std::byte> swapped_;
};

void put_int(std::string& bytes, Index offset, Index value) {
  const std::int32_t stored = std::byteswap(static_cast<std::int32_t>(value));
  bytes.replace(offset, sizeof stored, reinterpret_cast<const char*>(&stored), sizeof stored);
}

void put_floats(std::string& bytes, Index offset, const Vec3& values) {
  for (Index i = 0; i < 3; ++i)
    put_int(bytes, offset + 4 * i, std::bit_cast<std::int32_t>(static_cast<float>(values[i])));
}

std::string mgh_header(const ImageInfo& info, DType dtype, bool has_geometry) {
  std::string header(header_bytes, '\0');
  put_int(header, 0, 1);
  for (Index axis = 0; axis < 3; ++axis) {
    put_int(header, sizes_at + 4 * axis, info.size[axis]);
    put_floats(header, directions_at + 12 * axis, flipped(normalized(info.geometry.axes[axis])));
  }
  put_int(header, sizes_at + 12, info.frames * info.channels);
  put_int(header, type_at, std::ranges::find(type_codes, dtype, &TypeCode::second)->first);
  header[has_geometry_at + 1] = has_geometry ? 1 : 0;
  put_floats(header, spacing_at, info.geometry.spacing());
  put_floats(header, centre_at, flipped(info.geometry.to_world(0.5 * to_vec3(info.size))));
  return header;
}

Written write_mgh(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  if (info.frames > 1 && info.channels > 1)
    fail(ErrorCode::bad_argument, "MGH cannot hold both frames and channels; save as .nii.gz");
  if (std::ranges::max(info.shape()) > INT32_MAX)
    fail(ErrorCode::too_large, "MGH takes at most 2^31 - 1 voxels along an axis; save as .nii.gz");
  const bool has_geometry = info.oriented || info.geometry != Geometry{};
  sink.write_text(mgh_header(info, dtype, has_geometry));
  BigEndianSink voxels(sink, dtype);
  write_raw(source, dtype, ChannelOrder::within_frames, voxels, context);
  // The repetition time, flip angle, echo time, inversion time and field of view.
  std::string footer(20, '\0');
  put_floats(footer, 0, {1000 * info.frame_step, 0, 0});
  sink.write_text(footer);

  Written written{{Property::spacing, Property::origin, Property::orientation, Property::time_step}};
  if (info.channels > 1)
    written.notices.emplace_back(NoticeCode::not_kept, "MGH has no channels, so they are stored as frames");
  if (has_geometry && !info.oriented)
    written.notices.emplace_back(NoticeCode::not_kept,
                                 "MGH cannot say that left and right are unknown; .nii.gz would");
  return written;
}

}  // namespace

Format mgh_format() {
  // Older versions of FreeSurfer read no uint16, so that is widened.
  return {.name = "MGH",
          .extensions = {".mgz", ".mgh"},
          .gzip_extension = ".mgz",
          .dtypes = {DType::uint8, DType::int16, DType::int32, DType::float32},
          .recognises = starts_as_mgh,
          .open = open_mgh,
          .write = write_mgh,
          .prefers_int32 = true};
}

}  // namespace voxscope
