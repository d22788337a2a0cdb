#include <algorithm>

#include "core/data/module.h"
#include "core/io/files/bytes.h"
#include "core/io/format.h"
#include "core/io/pictures/codecs.h"

namespace voxscope {
namespace {

enum Compression { plain = 0, runs_of_8 = 1, runs_of_4 = 2, bit_fields = 3 };

constexpr Index file_header_bytes = 14;

bool starts_as_bmp(std::string_view head) {
  constexpr std::array header_sizes{12U, 40U, 52U, 56U, 108U, 124U};
  return head.starts_with("BM") &&
         std::ranges::contains(header_sizes, integer_at<std::uint32_t>(head, file_header_bytes));
}

// OpenCV gives a palette's colours. With each entry replaced by the grey of its own number, those are the
// indices.
Palette take_palette(std::string& bytes, Span table, Index entry_bytes) {
  Palette palette;
  for (Index at = table.begin; at + entry_bytes <= table.end && palette.size() < 256; at += entry_bytes) {
    const auto component = [&](Index i) { return integer_at<std::uint8_t>(bytes, at + i); };
    palette.push_back({component(2), component(1), component(0), 255});
    bytes.replace(at, 3, 3, static_cast<char>(palette.size() - 1));
  }
  return palette;
}

// OpenCV loses its place in 4-bit runs that jump to another row.
void refuse_jumps(std::string_view runs) {
  for (Index at = 0; at < std::ssize(runs); at += 2) {
    const int escape = runs[at] == 0 ? integer_at<std::uint8_t>(runs, at + 1) : 0;
    if (escape == 1) return;
    if (escape == 2)
      fail(ErrorCode::bad_file, "a 4-bit BMP that skips pixels is not supported; save it as PNG");
    at += 2 * divide_up(escape, 4);
  }
}

// OpenCV ignores the masks after a 40-byte header, and reads a 16-bit white as 248. `rows` are as stored.
Tensor unpack_fields(std::string_view rows, Index width, Index height, Index bits,
                     const std::vector<std::uint32_t>& masks) {
  if (std::ranges::contains(masks, 0U)) fail(ErrorCode::bad_file, "the BMP is corrupt: a colour has no bits");
  const Tensor pixels(DType::uint8, {height, width, std::ssize(masks)});
  auto* next = pixels.data<std::uint8_t>();
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      const std::uint64_t pixel =
          integer_at<std::uint32_t>(rows, y * divide_up(width * bits, 32) * 4 + x * bits / 8);
      for (const std::uint32_t mask : masks) *next++ = ((pixel & mask) * 255 + mask / 2) / mask;
    }
  }
  return pixels;
}

struct Header {
  Index width = 0;
  Index height = 0;
  bool top_down = false;
  Index bits = 0;
  Index compression = plain;
  /// The palette, which ends where the pixels start.
  Span table;
  Index entry_bytes = 4;
  /// Where in a pixel each colour is, if they are not whole bytes.
  std::vector<std::uint32_t> masks;
};

Header parse_header(std::string_view head) {
  const auto field = [&](Index offset) -> Index { return integer_at<std::int32_t>(head, offset); };
  const auto word = [&](Index offset) -> Index { return integer_at<std::uint16_t>(head, offset); };
  const auto mask = [&](Index i) { return integer_at<std::uint32_t>(head, 54 + 4 * i); };
  const Index header_bytes = field(file_header_bytes);
  const Span table{file_header_bytes + header_bytes, field(10)};
  // That of OS/2.
  if (header_bytes == 12) return {word(18), word(20), false, word(24), plain, table, 3};
  Header header{field(18), std::abs(field(22)), field(22) < 0, word(28), field(30), table};
  if (header.bits == 16 && header.compression == plain) header.masks = {0x7c00, 0x3e0, 0x1f};
  if ((header.bits == 16 || header.bits == 32) && header.compression == bit_fields) {
    header.masks = {mask(0), mask(1), mask(2)};
    if (header_bytes >= 56 && mask(3) != 0) header.masks.push_back(mask(3));
  }
  return header;
}

Image decode_bmp(std::string bytes, const Header& header, const Shape& shape, const ReadOptions& options) {
  const auto& [width, height, top_down, bits, compression, table, entry_bytes, masks] = header;
  const bool runs = compression == runs_of_8 || compression == runs_of_4;
  if (table.size() < 0 ||
      table.end + (runs ? 0 : height * divide_up(width * bits, 32) * 4) > std::ssize(bytes))
    fail(ErrorCode::bad_file, "the BMP is truncated or corrupt: it is too short for {} x {} pixels", width,
         height);

  const std::string_view data = std::string_view(bytes).substr(table.end);
  if (compression == runs_of_4) refuse_jumps(data);
  constexpr int bottom_up = 4;
  if (!masks.empty())
    return upright(image_from_pixels(unpack_fields(data, width, height, bits, masks)),
                   top_down ? 1 : bottom_up);
  const Palette palette = bits <= 8 ? take_palette(bytes, table, entry_bytes) : Palette{};
  const Tensor pixels(DType::uint8, shape);
  module_table<BmpCodec>().decode(bytes, pixels);
  return bits <= 8 ? apply_palette(image_from_pixels(pixels), palette, options) : image_from_pixels(pixels);
}

ImageFile open_bmp(const std::filesystem::path& path, const ReadOptions& options,
                   const Context& /*context*/) {
  const Header header = parse_header(InputFile(path).head());
  const Shape shape{header.height, header.width,
                    header.bits <= 8 ? 1 : std::max<Index>(3, std::ssize(header.masks))};
  return picture_file(DType::uint8, shape, 1, [=](const Context&) {
    return decode_bmp(InputFile(path).read_rest(max_picture_file_bytes), header, shape, options);
  });
}

}  // namespace

Format bmp_format() {
  return {.name = "BMP",
          .extensions = {".bmp"},
          .recognises = [](const Probe& probe) { return starts_as_bmp(probe.head()); },
          .open = open_bmp};
}

}  // namespace voxscope
