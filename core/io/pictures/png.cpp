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

struct Extras {
  int orientation = 1;
  /// The one colour that is transparent, with a value for each channel. A palette has its own alpha.
  std::vector<std::uint16_t> clear;
};

// Some programs put EXIF after the pixels, where libpng finds it only by decoding them.
Extras find_extras(InputFile& file, const PngHeader& header) {
  for (Extras extras;;) {
    const std::string start = file.read_text(8);
    const Index length = number_at(start, 0);
    if (file.position() + length > max_picture_file_bytes)
      fail(ErrorCode::bad_file, "the PNG is corrupt, or is larger than the limit of 1 GB");
    if (start.ends_with("IEND")) return extras;
    const Index end = file.position() + length + 4;
    if (start.ends_with("eXIf") && length > 0)
      extras.orientation = exif_orientation(file.read_text(std::min(length, max_exif_bytes)));
    if (start.ends_with("tRNS") && !header.indexed && header.channels % 2 == 1 &&
        length == 2 * header.channels) {
      extras.clear.resize(header.channels);
      for (std::uint16_t& value : extras.clear)
        value = integer_at<std::uint16_t>(file.read_text(2), 0, std::endian::big);
    }
    file.skip(end - file.position());
  }
}

// What the numbers of a grey picture show. As a palette, it lets a mask keep both its numbers and its looks.
Palette greys(int bits, const std::vector<std::uint16_t>& clear) {
  Palette palette;
  for (int value = 0; value < 1 << bits; ++value) {
    const auto grey = static_cast<std::uint8_t>(value * 255 / ((1 << bits) - 1));
    palette.push_back(
        {grey, grey, grey, static_cast<std::uint8_t>(std::ranges::contains(clear, value) ? 0 : 255)});
  }
  return palette;
}

template <class T>
Tensor with_alpha(const Tensor& pixels, const std::vector<std::uint16_t>& clear) {
  Tensor wider(pixels.dtype(), {pixels.extent(0), pixels.extent(1), pixels.extent(2) + 1});
  T* next = wider.data<T>();
  for (Index at = 0, count = pixels.count(); at < count; at += std::ssize(clear)) {
    const std::span colour(pixels.data<T>() + at, clear.size());
    next = std::ranges::copy(colour, next).out;
    *next++ = std::ranges::equal(colour, clear) ? 0 : std::numeric_limits<T>::max();
  }
  return wider;
}

ImageFile open_png(const std::filesystem::path& path, const ReadOptions& options,
                   const Context& /*context*/) {
  InputFile file(path);
  const PngHeader header = read_header(file);
  check_pixel_count(header.width, header.height);
  const Extras extras = find_extras(file, header);
  if (static_cast<double>(header.width * header.height * header.bits) >
      8 * best_deflate_ratio * static_cast<double>(file.position()))
    fail(ErrorCode::bad_file, "the PNG is truncated: it is too short for {} x {} pixels", header.width,
         header.height);
  const DType dtype = header.bits == 16 ? DType::uint16 : DType::uint8;
  const Shape shape{header.height, header.width, header.channels};
  return picture_file(dtype, shape, extras.orientation, [=](const Context& context) {
    const std::string bytes = InputFile(path).read_rest(max_picture_file_bytes);
    Tensor pixels = unpack_png_rows(bytes, header, context);
    Palette palette;
    if (!pixels) palette = module_table<PngCodec>().decode(bytes, pixels = Tensor(dtype, shape));
    if (header.indexed) return apply_palette(image_from_pixels(pixels), palette, options);
    if (header.bits < 8 || (header.bits == 8 && extras.clear.size() == 1))
      return apply_palette(image_from_pixels(pixels), greys(header.bits, extras.clear), options);
    if (extras.clear.empty()) return image_from_pixels(pixels);
    return image_from_pixels(
        (header.bits == 8 ? with_alpha<std::uint8_t> : with_alpha<std::uint16_t>)(pixels, extras.clear));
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
