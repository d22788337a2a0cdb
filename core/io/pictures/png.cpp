// OpenCV turns a mask's indices into colours, stretches depths below 8 bits to 0..255, and has no grey with
// alpha. Pixels of one size are packed alike whatever they mean, so those pass through it relabelled.

#include <isa-l/crc.h>

#include <opencv2/imgcodecs.hpp>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/files/raw_voxels.h"
#include "core/io/format.h"
#include "core/io/pictures/picture.h"
#include "core/io/pictures/picture_codec.h"

namespace voxscope {
namespace {

constexpr Index max_side = 1'000'000;

enum ColourType : char { grey = 0, rgb = 2, indexed = 3, grey_alpha = 4, rgba = 6 };

// Places in the file, whose first chunk is always the header.
constexpr Index signature_bytes = 8, header_at = 12, width_at = 16, height_at = 20, bits_at = 24,
                type_at = 25, checksum_at = 29;

std::uint32_t number_at(std::string_view bytes, Index offset) {
  return integer_at<std::uint32_t>(bytes, offset, std::endian::big);
}

std::uint32_t checksum(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

void relabel(std::string& png, int bits, ColourType type) {
  png[bits_at] = static_cast<char>(bits);
  png[type_at] = type;
  const std::uint32_t sum = std::byteswap(checksum(png.substr(header_at, checksum_at - header_at)));
  png.replace(checksum_at, sizeof sum, reinterpret_cast<const char*>(&sum), sizeof sum);
}

struct Chunks {
  /// A PNG of the header and the pixels alone.
  std::string bare;
  Palette palette;
  int orientation = 1;
};

Chunks read_chunks(InputFile& file) {
  Chunks chunks{.bare = file.read_text(signature_bytes)};
  chunks.bare.reserve(std::min(file.stored_size(), max_picture_file_bytes));
  for (std::string name; name != "IEND";) {
    const std::string length = file.read_text(4);
    if (file.position() + number_at(length, 0) > max_picture_file_bytes)
      fail(ErrorCode::bad_file, "the PNG is corrupt, or is larger than the limit of 1 GB");
    const std::string chunk = file.read_text(4 + Index{number_at(length, 0)});
    const std::string sum = file.read_text(4);
    name = chunk.substr(0, 4);
    const std::string_view data = std::string_view(chunk).substr(4);
    const bool needed = name == "IHDR" || name == "IDAT" || name == "IEND";
    // A small first letter marks a chunk that the picture can do without.
    if (checksum(chunk) != number_at(sum, 0)) {
      if (name[0] >= 'a') continue;
      fail(ErrorCode::bad_file, "the PNG data are corrupt (wrong checksum); copy or download the file again");
    }
    if (needed) chunks.bare.append(length).append(chunk).append(sum);
    if (name == "eXIf") chunks.orientation = exif_orientation(data);
    const auto byte = [&](Index i) { return integer_at<std::uint8_t>(data, i); };
    for (Index i = 0; name == "PLTE" && i + 3 <= std::ssize(data); i += 3)
      chunks.palette.push_back({byte(i), byte(i + 1), byte(i + 2), 255});
    for (Index i = 0; name == "tRNS" && i < std::min(std::ssize(data), std::ssize(chunks.palette)); ++i)
      chunks.palette[i][3] = byte(i);
  }
  if (std::ssize(chunks.bare) < checksum_at + 4 || chunks.bare.substr(header_at, 4) != "IHDR")
    fail(ErrorCode::bad_file, "the PNG is corrupt: it has no header");
  return chunks;
}

Image read_png(InputFile& file, const ReadOptions& options, const Context& context) {
  auto [png, palette, orientation] = read_chunks(file);
  const Index width = number_at(png, width_at);
  const Index height = number_at(png, height_at);
  const int bits = integer_at<std::uint8_t>(png, bits_at);
  const char type = png[type_at];
  check_pixel_count(width, height);
  if (static_cast<double>(width * height * bits) > 8 * best_deflate_ratio * static_cast<double>(png.size()))
    fail(ErrorCode::bad_file, "the PNG is truncated: it is too short for {} x {} pixels", width, height);

  if (type == indexed && bits <= 8) relabel(png, bits, grey);
  const Index channels = type == grey || type == indexed ? 1 : (type == rgb ? 3 : 4);
  Tensor pixels = decode_picture(png, "PNG", bits == 16 ? DType::uint16 : DType::uint8,
                                 {height, width, channels}, context);
  if (type == grey_alpha) pixels = pixels.view({height, width, 2}, {4 * width, 4, 3}).contiguous();
  if (bits < 8) {
    for (std::byte& value : pixels.bytes()) value >>= 8 - bits;
  }
  context.report(1);
  const Image image = image_from_pixels(pixels);
  return upright(type == indexed ? apply_palette(image, palette, options) : image, orientation);
}

// Two samples of 8 bits pose as one of 16, and two of 16 as four of 8. PNG stores the high byte first.
Tensor grey_alpha_in_disguise(const Tensor& pixels) {
  const bool narrow = size_of(pixels.dtype()) == 1;
  const Tensor disguised(narrow ? DType::uint16 : DType::uint8,
                         {pixels.extent(0), pixels.extent(1), narrow ? 1 : 4});
  std::ranges::copy(pixels.bytes(), disguised.address());
  swap_bytes(disguised.bytes(), DType::uint16);
  return disguised;
}

std::string chunk_of(const std::string& name, const std::string& data) {
  const auto big_endian = [](std::uint32_t number) {
    return std::string(std::from_range, std::bit_cast<std::array<char, 4>>(std::byteswap(number)));
  };
  return big_endian(data.size()) + name + data + big_endian(checksum(name + data));
}

// Makes the greys of a PNG indices.
void add_palette(std::string& png, Palette palette, std::size_t highest_index) {
  if (palette.size() <= highest_index) palette.resize(highest_index + 1, {0, 0, 0, 255});
  std::string colours;
  std::string alphas;
  for (const Rgba& colour : palette) {
    colours.append(colour.begin(), colour.begin() + 3);
    alphas += static_cast<char>(colour[3]);
  }
  alphas.erase(alphas.find_last_not_of('\xff') + 1);
  relabel(png, 8, indexed);
  png.insert(checksum_at + 4, chunk_of("PLTE", colours) + (alphas.empty() ? "" : chunk_of("tRNS", alphas)));
}

Written write_png(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  require_picture(info, "PNG", max_side);
  if (info.channels > 4) {
    fail(ErrorCode::bad_argument, "PNG cannot hold {} channels; save as .nii.gz", info.channels);
  }
  const Tensor pixels = pixels_of(source, context);
  std::string png = encode_picture(info.channels == 2 ? grey_alpha_in_disguise(pixels) : pixels, ".png",
                                   {cv::IMWRITE_PNG_COMPRESSION, 3});
  if (info.channels == 2) relabel(png, static_cast<int>(8 * size_of(dtype)), grey_alpha);
  const Palette palette = palette_to_write(info, dtype);
  if (!palette.empty())
    add_palette(png, palette, std::to_integer<std::size_t>(std::ranges::max(pixels.bytes())));
  sink.write_text(png);
  return palette.empty() ? Written{} : Written{{Property::palette}};
}

}  // namespace

Format png_format() {
  return {.name = "PNG",
          .extensions = {".png"},
          .dtypes = {DType::uint8, DType::uint16},
          .recognises = [](const Probe& probe) { return probe.head().starts_with("\x89PNG"); },
          .open = open_eagerly<read_png>,
          .write = write_png,
          .compresses = true};
}

}  // namespace voxscope
