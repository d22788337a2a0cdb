#include "core/io/pictures/png_rows.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <cstring>

#include "core/io/files/bytes.h"
#include "core/io/files/gzip_sink.h"
#include "core/io/files/overlap.h"
#include "core/io/files/raw_voxels.h"

namespace voxscope {
namespace {

template <class Operation>
void combine(const std::uint8_t* left, const std::uint8_t* right, Index count, std::uint8_t* to,
             Operation operation) {
  using Block [[gnu::vector_size(16)]] = std::uint8_t;
  Index i = 0;
  for (Block a, b; i + 16 <= count; i += 16) {
    std::memcpy(&a, left + i, sizeof a);
    std::memcpy(&b, right + i, sizeof b);
    a = operation(a, b);
    std::memcpy(to + i, &a, sizeof a);
  }
  for (; i < count; ++i) to[i] = operation(left[i], right[i]);
}

// The bytes of one pixel, and whatever follows them. So each row needs this much room behind it.
constexpr Index slack = 8;
using PixelBytes [[gnu::vector_size(slack)]] = std::uint8_t;
using Pixel [[gnu::vector_size(2 * slack)]] = std::int16_t;

Pixel pixel_at(const std::uint8_t* bytes) {
  PixelBytes stored;
  std::memcpy(&stored, bytes, sizeof stored);
  return __builtin_convertvector(stored, Pixel);
}

// Whichever of the three is nearest to left + above - corner, and the earlier on a tie.
Pixel paeth(Pixel left, Pixel above, Pixel corner) {
  const auto distance = [](Pixel gap) { return gap > -gap ? gap : -gap; };
  const Pixel to_left = distance(above - corner);
  const Pixel to_above = distance(left - corner);
  const Pixel to_corner = distance(left + (above - corner - corner));
  const Pixel nearer = to_above < to_corner ? to_above : to_corner;
  return to_left > nearer ? (to_above > to_corner ? corner : above) : left;
}

// `row` starts with the number of its filter. Returns whether PNG has that one.
bool unfilter(const std::uint8_t* row, const std::uint8_t* above, Index count, Index pixel_bytes,
              std::uint8_t* to) {
  const auto add = [&, gaps = row + 1](const auto& predict) {
    Pixel left{};
    Pixel corner{};
    for (Index i = 0; i < count; i += pixel_bytes) {
      const Pixel upper = pixel_at(above + i);
      left = (pixel_at(gaps + i) + predict(left, upper, corner)) & 255;
      corner = upper;
      const auto bytes = __builtin_convertvector(left, PixelBytes);
      std::memcpy(to + i, &bytes, sizeof bytes);
    }
  };
  if (*row == 0) std::memcpy(to, row + 1, count);
  if (*row == 1) add([](Pixel left, Pixel, Pixel) { return left; });
  if (*row == 2) combine(row + 1, above, count, to, std::plus{});
  if (*row == 3) add([](Pixel left, Pixel upper, Pixel) { return (left + upper) >> 1; });
  if (*row == 4) add([](Pixel left, Pixel upper, Pixel corner) { return paeth(left, upper, corner); });
  return *row <= 4;
}

// Moves the content of the IDAT chunks together. It is empty if a chunk is cut, damaged or needs libpng.
std::string deflated_rows(std::string_view file) {
  std::string rows;
  rows.reserve(file.size());
  for (Index at = 8; at + 12 <= std::ssize(file);) {
    const Index length = integer_at<std::uint32_t>(file, at, std::endian::big);
    if (at + 12 + length > std::ssize(file)) break;
    const std::string_view chunk = file.substr(at + 4, 4 + length);
    if (crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(std::span(chunk).data()), chunk.size()) !=
        integer_at<std::uint32_t>(file, at + 8 + length, std::endian::big))
      break;
    if (chunk.starts_with("IEND")) return rows;
    // A small first letter marks a chunk that a reader may skip.
    if (chunk.starts_with("IDAT")) {
      rows += chunk.substr(4);
    } else if (at > 8 && chunk[0] < 'a') {
      break;
    }
    at += 12 + length;
  }
  return {};
}

}  // namespace

// Each row as its difference from the one above, which is PNG's filter 2.
std::string pack_png_rows(const Tensor& pixels, const Context& context) {
  const Index row_bytes = pixels.byte_size() / pixels.extent(0);
  const std::vector<std::uint8_t> blank(row_bytes);
  TextSink packed;
  GzipSink zlib(packed, context, Wrapper::zlib);
  for (const Span& rows : pieces({0, pixels.extent(0)}, divide_up(slab_bytes, row_bytes))) {
    const Tensor filtered(DType::uint8, {rows.size(), 1 + row_bytes});
    parallel_for(rows.size(), context, [&](Index i) {
      const std::uint8_t* row = pixels.data<std::uint8_t>() + (rows.begin + i) * row_bytes;
      std::uint8_t* to = filtered.data<std::uint8_t>() + i * (1 + row_bytes);
      *to++ = 2;
      combine(row, rows.begin + i == 0 ? blank.data() : row - row_bytes, row_bytes, to, std::minus{});
      swap_bytes(std::as_writable_bytes(std::span(to, row_bytes)), pixels.dtype());
    });
    zlib.write(filtered.bytes());
  }
  zlib.finish();
  return std::move(packed.bytes);
}

Tensor unpack_png_rows(std::string_view file, const PngHeader& header, const Context& context) {
  // The header ends with the methods of compression, filtering and interlacing.
  const bool plain = file.size() > 29 && file.substr(26, 3) == std::string(3, '\0');
  const Index pixel_bytes = header.channels * header.bits / 8;
  const Index row_bytes = header.width * pixel_bytes;
  if (!plain || header.indexed || (header.bits != 8 && header.bits != 16) || row_bytes < 2 * slack ||
      row_bytes > slab_bytes)
    return {};
  std::string deflated = deflated_rows(file);
  if (deflated.empty()) return {};
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = reinterpret_cast<std::uint8_t*>(deflated.data());
  state->avail_in = deflated.size();

  const DType dtype = header.bits == 16 ? DType::uint16 : DType::uint8;
  const Shape shape{header.height, header.width, header.channels};
  Tensor pixels = Tensor(dtype, {element_count(shape) + slack}).view(shape, row_major_strides(shape));
  const std::vector<Span> bands = pieces({0, header.height}, divide_up(Index{1} << 19, row_bytes));
  const std::vector<std::uint8_t> blank(row_bytes + slack);
  std::atomic<bool> sound = true;
  const auto inflate = [&](Index i) {
    const Index bytes = bands[i].size() * (1 + row_bytes);
    Tensor band(DType::uint8, {bytes + slack});
    // The last has room to spare, so that the stream's end and its checksum are reached.
    const Index spare = i + 1 == std::ssize(bands) ? 1 : 0;
    state->next_out = band.data<std::uint8_t>();
    state->avail_out = bytes + spare;
    if (sound && (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->avail_out != spare)) sound = false;
    return band;
  };
  overlap(std::ssize(bands), context, inflate, [&](Index i, const Tensor& band) {
    for (Index y = bands[i].begin; y < bands[i].end && sound; ++y) {
      std::uint8_t* to = pixels.data<std::uint8_t>() + y * row_bytes;
      if (!unfilter(band.data<std::uint8_t>() + (y - bands[i].begin) * (1 + row_bytes),
                    y == 0 ? blank.data() : to - row_bytes, row_bytes, pixel_bytes, to))
        sound = false;
    }
  });
  if (!sound || state->block_state != ISAL_BLOCK_FINISH) return {};
  swap_bytes(pixels.bytes(), dtype);
  return pixels;
}

}  // namespace voxscope
