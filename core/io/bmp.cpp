// OpenCV would turn a mask's indices into colours, and loading it would slow every start of the program.

#include <algorithm>

#include "core/data/error.h"
#include "core/io/bytes.h"
#include "core/io/format.h"
#include "core/io/picture.h"

namespace voxscope {
namespace {

enum Compression { plain = 0, runs_of_8 = 1, runs_of_4 = 2, bit_fields = 3 };

constexpr Index file_header_bytes = 14;

struct Header {
  Index width = 0;
  Index height = 0;
  bool top_down = false;
  int bits = 0;
  std::uint32_t compression = plain;
  Index pixel_offset = 0;
  /// The bits of red, green, blue and, if it has any, alpha.
  std::vector<std::uint32_t> masks;
  Palette palette;

  Index row_bytes() const { return divide_up(width * bits, 32) * 4; }
  Index row_at(Index stored_row) const { return top_down ? stored_row : height - 1 - stored_row; }
};

bool starts_as_bmp(std::string_view head) {
  constexpr std::array header_sizes{12U, 40U, 52U, 56U, 108U, 124U};
  return head.starts_with("BM") &&
         std::ranges::contains(header_sizes, integer_at<std::uint32_t>(head, file_header_bytes));
}

Header parse_header(std::string_view bytes) {
  const auto field = [&](Index offset) { return integer_at<std::uint32_t>(bytes, offset); };
  const Index size = field(file_header_bytes);
  const bool os2 = size == 12;
  const Index height = os2 ? integer_at<std::uint16_t>(bytes, 20) : integer_at<std::int32_t>(bytes, 22);
  Header header{.width = os2 ? integer_at<std::uint16_t>(bytes, 18) : integer_at<std::int32_t>(bytes, 18),
                .height = std::abs(height),
                .top_down = height < 0,
                .bits = integer_at<std::uint16_t>(bytes, os2 ? 24 : 28),
                .compression = os2 ? 0 : field(30),
                .pixel_offset = field(10)};
  if (header.pixel_offset < file_header_bytes + size || header.pixel_offset > std::ssize(bytes)) {
    fail(ErrorCode::bad_file, "the picture is truncated or corrupt: its pixels start outside it");
  }
  check_pixel_count(header.width, header.height);
  constexpr std::array<std::pair<std::uint32_t, int>, 10> layouts{{{plain, 1},
                                                                   {plain, 4},
                                                                   {plain, 8},
                                                                   {plain, 16},
                                                                   {plain, 24},
                                                                   {plain, 32},
                                                                   {runs_of_8, 8},
                                                                   {runs_of_4, 4},
                                                                   {bit_fields, 16},
                                                                   {bit_fields, 32}}};
  if (!std::ranges::contains(layouts, std::pair(header.compression, header.bits))) {
    fail(ErrorCode::bad_file, "a BMP of {} bits with compression {} is not supported; save it as PNG",
         header.bits, header.compression);
  }
  header.masks = {0xff0000, 0xff00, 0xff};
  if (header.bits == 16) header.masks = {0x7c00, 0x3e0, 0x1f};
  if (header.compression == bit_fields) header.masks = {field(54), field(58), field(62)};
  if (header.compression == bit_fields && size >= 56 && field(66) != 0) header.masks.push_back(field(66));
  if (std::ranges::contains(header.masks, 0U))
    fail(ErrorCode::bad_file, "the picture is corrupt: a colour has no bits");

  const Index entry_bytes = os2 ? 3 : 4;
  for (Index at = file_header_bytes + size;
       at + entry_bytes <= header.pixel_offset && header.palette.size() < 256; at += entry_bytes) {
    const auto component = [&](Index i) { return integer_at<std::uint8_t>(bytes, at + i); };
    header.palette.push_back({component(2), component(1), component(0), 255});
  }
  return header;
}

Tensor read_rows(const Header& header, std::string_view data) {
  if (std::ssize(data) < header.height * header.row_bytes()) {
    fail(ErrorCode::bad_file, "the picture is truncated: {} bytes of pixels expected, {} found",
         header.height * header.row_bytes(), data.size());
  }
  const Tensor pixels(DType::uint8,
                      {header.height, header.width, header.bits <= 8 ? 1 : std::ssize(header.masks)});
  for (Index y = 0; y < header.height; ++y) {
    const std::string_view row = data.substr(y * header.row_bytes());
    auto* next = pixels.data<std::uint8_t>() + header.row_at(y) * pixels.stride(0);
    for (Index x = 0; x < header.width; ++x) {
      if (header.bits <= 8) {
        *next++ = packed_number(reinterpret_cast<const unsigned char*>(row.data()), x, header.bits);
        continue;
      }
      const std::uint64_t pixel = integer_at<std::uint32_t>(row, x * header.bits / 8);
      for (const std::uint32_t mask : header.masks) *next++ = ((pixel & mask) * 255 + mask / 2) / mask;
    }
  }
  return pixels;
}

// Calls `paint(x, y, index)` for each pixel that run-length data give.
template <class Paint>
void follow_runs(const Header& header, std::string_view data, const Paint& paint) {
  const auto take = [&](Index count) {
    if (count > std::ssize(data))
      fail(ErrorCode::bad_file, "the picture is truncated; copy or download it again");
    const auto* taken = reinterpret_cast<const unsigned char*>(data.data());
    data.remove_prefix(count);
    return taken;
  };
  for (Index x = 0, y = 0; y < header.height;) {
    const unsigned char* code = take(2);
    if (code[0] > 0) {
      for (int i = 0; i < code[0]; ++i)
        paint(x++, y, packed_number(code + 1, i % (8 / header.bits), header.bits));
    } else if (code[1] == 0) {
      x = 0;
      ++y;
    } else if (code[1] == 1) {
      return;
    } else if (code[1] == 2) {
      x += *take(1);
      y += *take(1);
    } else {
      const unsigned char* literal = take(divide_up(code[1] * header.bits, 16) * 2);
      for (int i = 0; i < code[1]; ++i) paint(x++, y, packed_number(literal, i, header.bits));
    }
  }
}

Tensor read_runs(const Header& header, std::string_view data) {
  // A dry run finds a cut file before anything is allocated.
  follow_runs(header, data, [](Index, Index, unsigned) {});
  const Tensor pixels(DType::uint8, {header.height, header.width, 1});
  std::ranges::fill(pixels.bytes(), std::byte{0});
  follow_runs(header, data, [&](Index x, Index y, unsigned index) {
    if (x < header.width) pixels.data<std::uint8_t>()[header.row_at(y) * header.width + x] = index;
  });
  return pixels;
}

Image read_bmp(InputFile& file, const ReadOptions& options, const Context& /*context*/) {
  const std::string bytes = file.read_rest(max_picture_file_bytes);
  const Header header = parse_header(bytes);
  const std::string_view data = std::string_view(bytes).substr(header.pixel_offset);
  const bool runs = header.compression == runs_of_8 || header.compression == runs_of_4;
  const Image image = image_from_pixels(runs ? read_runs(header, data) : read_rows(header, data));
  return header.bits <= 8 ? apply_palette(image, header.palette, options) : image;
}

}  // namespace

Format bmp_format() {
  return {.name = "BMP", .extensions = {".bmp"}, .recognises = starts_as_bmp, .read = read_bmp};
}

}  // namespace voxscope
