#include <algorithm>

#include "core/data/module.h"
#include "core/io/files/bytes.h"
#include "core/io/format.h"
#include "core/io/pictures/png_rows.h"

namespace voxscope {
namespace {

constexpr Index max_side = 1'000'000;
constexpr Index max_exif_bytes = Index{1} << 20;

Index number_at(std::string_view bytes, Index offset) {
  return integer_at<std::uint32_t>(bytes, offset, std::endian::big);
}

// The signature, and then the first chunk, which is always the header.
PngHeader read_header(InputFile& file) {
  const std::string bytes = file.read_text(33);
  constexpr std::array channels_by_type{1, 0, 3, 1, 2, 0, 4};
  const auto type = integer_at<std::uint8_t>(bytes, 25);
  if (bytes.substr(12, 4) != "IHDR" || type >= channels_by_type.size() || channels_by_type[type] == 0)
    fail(ErrorCode::bad_file, "the PNG is corrupt: it has no sound header");
  return {number_at(bytes, 16), number_at(bytes, 20), integer_at<std::uint8_t>(bytes, 24),
          channels_by_type[type], type == 3};
}

// Some programs put EXIF after the pixels, where libpng finds it only by decoding them.
int find_orientation(InputFile& file) {
  for (int orientation = 1;;) {
    const std::string start = file.read_text(8);
    const Index length = number_at(start, 0);
    if (file.position() + length > max_picture_file_bytes)
      fail(ErrorCode::bad_file, "the PNG is corrupt, or is larger than the limit of 1 GB");
    if (start.ends_with("IEND")) return orientation;
    const Index wanted = start.ends_with("eXIf") ? std::min(length, max_exif_bytes) : 0;
    if (wanted > 0) orientation = exif_orientation(file.read_text(wanted));
    file.skip(length - wanted + 4);
  }
}

ImageFile open_png(const std::filesystem::path& path, const ReadOptions& options,
                   const Context& /*context*/) {
  InputFile file(path);
  const PngHeader header = read_header(file);
  check_pixel_count(header.width, header.height);
  const int orientation = find_orientation(file);
  if (static_cast<double>(header.width * header.height * header.bits) >
      8 * best_deflate_ratio * static_cast<double>(file.position()))
    fail(ErrorCode::bad_file, "the PNG is truncated: it is too short for {} x {} pixels", header.width,
         header.height);
  const DType dtype = header.bits == 16 ? DType::uint16 : DType::uint8;
  const Shape shape{header.height, header.width, header.channels};
  return picture_file(dtype, shape, orientation, [=](const Context& context) {
    const std::string bytes = InputFile(path).read_rest(max_picture_file_bytes);
    if (const Tensor plain = unpack_png_rows(bytes, header, context)) return image_from_pixels(plain);
    const Tensor pixels(dtype, shape);
    const Palette palette = module_table<PngCodec>().decode(bytes, pixels);
    return header.indexed ? apply_palette(image_from_pixels(pixels), palette, options)
                          : image_from_pixels(pixels);
  });
}

Written write_png(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  require_picture(info, "PNG", max_side);
  if (info.channels > 4) {
    fail(ErrorCode::bad_argument, "PNG cannot hold {} channels; save as .nii.gz", info.channels);
  }
  const Tensor pixels = pixels_of(source, context);
  Palette palette = palette_to_write(info, dtype);
  if (!palette.empty()) {
    const auto highest_index = std::to_integer<std::size_t>(std::ranges::max(pixels.bytes()));
    palette.resize(std::max(palette.size(), highest_index + 1), {0, 0, 0, 255});
  }
  const PngHeader header{info.size[0], info.size[1], static_cast<int>(8 * size_of(dtype)), info.channels,
                         !palette.empty()};
  module_table<PngCodec>().write(header, palette, pack_png_rows(pixels, context), sink);
  return palette.empty() ? Written{} : Written{{Property::palette}};
}

}  // namespace

Format png_format() {
  return {.name = "PNG",
          .extensions = {".png"},
          .dtypes = {DType::uint8, DType::uint16},
          .recognises = [](const Probe& probe) { return probe.head().starts_with("\x89PNG"); },
          .open = open_png,
          .write = write_png,
          .compresses = true};
}

}  // namespace voxscope
