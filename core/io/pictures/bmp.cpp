#include <algorithm>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/format.h"
#include "core/io/pictures/picture.h"
#include "core/io/pictures/picture_codec.h"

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

Image read_bmp(InputFile& file, const ReadOptions& options, const Context& context) {
  std::string bytes = file.read_rest(max_picture_file_bytes);
  const auto field = [&](Index offset) -> Index { return integer_at<std::int32_t>(bytes, offset); };
  const auto word = [&](Index offset) -> Index { return integer_at<std::uint16_t>(bytes, offset); };
  const Index header_bytes = field(file_header_bytes);
  const bool os2 = header_bytes == 12;
  const Index width = os2 ? word(18) : field(18);
  const Index height = os2 ? word(20) : std::abs(field(22));
  const Index bits = word(os2 ? 24 : 28);
  const Index compression = os2 ? Index{plain} : field(30);
  const Span table{file_header_bytes + header_bytes, field(10)};
  check_pixel_count(width, height);
  const bool runs = compression == runs_of_8 || compression == runs_of_4;
  if (table.size() < 0 ||
      table.end + (runs ? 0 : height * divide_up(width * bits, 32) * 4) > std::ssize(bytes))
    fail(ErrorCode::bad_file, "the BMP is truncated or corrupt: it is too short for {} x {} pixels", width,
         height);

  const std::string_view data = std::string_view(bytes).substr(table.end);
  if (compression == runs_of_4) refuse_jumps(data);
  if (bits <= 8) {
    const Palette palette = take_palette(bytes, table, os2 ? 3 : 4);
    return apply_palette(
        image_from_pixels(decode_picture(bytes, "BMP", DType::uint8, {height, width, 1}, context)), palette,
        options);
  }
  if ((bits == 16 && compression == plain) || ((bits == 16 || bits == 32) && compression == bit_fields)) {
    const auto mask = [&](Index i) { return integer_at<std::uint32_t>(bytes, 54 + 4 * i); };
    std::vector<std::uint32_t> masks{0x7c00, 0x3e0, 0x1f};
    if (compression == bit_fields) masks = {mask(0), mask(1), mask(2)};
    if (compression == bit_fields && header_bytes >= 56 && mask(3) != 0) masks.push_back(mask(3));
    constexpr int bottom_up = 4;
    return upright(image_from_pixels(unpack_fields(data, width, height, bits, masks)),
                   field(22) < 0 ? 1 : bottom_up);
  }
  return image_from_pixels(decode_picture(bytes, "BMP", DType::uint8, {height, width, 3}, context));
}

}  // namespace

Format bmp_format() {
  return {.name = "BMP", .extensions = {".bmp"}, .recognises = [](const Probe& probe) { return starts_as_bmp(probe.head()); }, .open = open_eagerly<read_bmp>};
}

}  // namespace voxscope
