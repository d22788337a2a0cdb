#include <algorithm>
#include <utility>

#include "core/io/files/bytes.h"
#include "core/io/format.h"
#include "core/io/pictures/picture.h"

namespace voxscope {
namespace {

enum Compression { plain = 0, runs_of_8 = 1, runs_of_4 = 2, bit_fields = 3 };

constexpr Index file_header_bytes = 14;

bool starts_as_bmp(std::string_view head) {
  constexpr std::array header_sizes{12U, 40U, 52U, 56U, 108U, 124U};
  return head.starts_with("BM") &&
         std::ranges::contains(header_sizes, integer_at<std::uint32_t>(head, file_header_bytes));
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

  Index row_bytes() const { return divide_up(width * bits, 32) * 4; }
  bool has_runs() const {
    return (compression == runs_of_8 && bits == 8) || (compression == runs_of_4 && bits == 4);
  }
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

Palette read_palette(std::string_view bytes, const Header& header) {
  Palette palette;
  for (Index at = header.table.begin; at + header.entry_bytes <= header.table.end && palette.size() < 256;
       at += header.entry_bytes) {
    const auto component = [&](Index i) { return integer_at<std::uint8_t>(bytes, at + i); };
    palette.push_back({component(2), component(1), component(0), 255});
  }
  return palette;
}

// The first of a byte's indices is in its high bits.
std::uint8_t packed_index(std::string_view bytes, Index i, Index bits) {
  return (static_cast<std::uint8_t>(bytes[i * bits / 8]) >> (8 - bits - i * bits % 8)) & ((1 << bits) - 1);
}

void unpack_rows(std::string_view rows, const Header& header, std::uint8_t* next) {
  if (std::ranges::contains(header.masks, 0U))
    fail(ErrorCode::bad_file, "the BMP is corrupt: a colour has no bits");
  const Index bits = header.bits;
  for (Index y = 0; y < header.height; ++y) {
    const std::string_view row = rows.substr(y * header.row_bytes());
    for (Index x = 0; x < header.width; ++x) {
      if (bits <= 8) {
        *next++ = packed_index(row, x, bits);
      } else if (header.masks.empty()) {
        next = std::reverse_copy(&row[x * bits / 8], &row[x * bits / 8] + 3, next);
      } else {
        const std::uint64_t pixel = integer_at<std::uint32_t>(row, x * bits / 8);
        for (const std::uint32_t mask : header.masks) *next++ = ((pixel & mask) * 255 + mask / 2) / mask;
      }
    }
  }
}

// Pixels that the runs skip have index 0.
void unpack_runs(std::string_view runs, const Header& header, std::uint8_t* pixels) {
  enum Escape { end_of_row, end_of_picture, jump };
  const auto take = [&](Index count) {
    if (count > std::ssize(runs))
      fail(ErrorCode::bad_file, "the BMP data are truncated or corrupt; copy or download the file again");
    return std::exchange(runs, runs.substr(count)).substr(0, count);
  };
  const auto take_byte = [&]() -> Index { return static_cast<std::uint8_t>(take(1)[0]); };
  std::fill_n(pixels, header.width * header.height, 0);
  for (Index x = 0, y = 0; y < header.height && (y + 1 < header.height || x < header.width);) {
    const Index repeats = take_byte();
    const Index count = repeats > 0 ? repeats : take_byte();
    if (repeats == 0 && count <= jump) {
      if (count == end_of_picture) return;
      x = count == jump ? x + take_byte() : 0;
      y += count == jump ? take_byte() : 1;
      continue;
    }
    const std::string_view indices = take(repeats > 0 ? 1 : 2 * divide_up(count * header.bits, 16));
    // Some writers code the padding of a row too.
    for (Index i = 0; i < count && x < header.width; ++i, ++x)
      pixels[y * header.width + x] =
          packed_index(indices, repeats > 0 ? i % (8 / header.bits) : i, header.bits);
  }
}

Image decode_bmp(std::string_view bytes, const Header& header, const Shape& shape,
                 const ReadOptions& options) {
  const bool runs = header.has_runs();
  if (header.table.size() < 0 ||
      header.table.end + (runs ? 0 : header.height * header.row_bytes()) > std::ssize(bytes)) {
    fail(ErrorCode::bad_file, "the BMP is truncated or corrupt: it is too short for {} x {} pixels",
         header.width, header.height);
  }
  const Tensor pixels(DType::uint8, shape);
  (runs ? unpack_runs : unpack_rows)(bytes.substr(header.table.end), header, pixels.data<std::uint8_t>());
  constexpr int bottom_up = 4;
  const Image image = upright(image_from_pixels(pixels), header.top_down ? 1 : bottom_up);
  return header.bits <= 8 ? apply_palette(image, read_palette(bytes, header), options) : image;
}

ImageFile open_bmp(const std::filesystem::path& path, const ReadOptions& options,
                   const Context& /*context*/) {
  const Header header = parse_header(InputFile(path).head());
  if (!std::ranges::contains(std::array{1, 2, 4, 8, 16, 24, 32}, header.bits) ||
      (header.compression != plain && header.masks.empty() && !header.has_runs())) {
    fail(ErrorCode::bad_file, "a BMP of {} bits with compression {} is not supported; save it as PNG",
         header.bits, header.compression);
  }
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
