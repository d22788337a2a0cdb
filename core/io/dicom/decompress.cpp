#include "core/io/dicom/decompress.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/libraries.h"
#include "core/io/pictures/jpeg_stream.h"

namespace voxscope::dicom {
namespace {

[[noreturn]] void refuse(std::string_view fault) {
  fail(ErrorCode::bad_file,
       "the compressed pixel data are truncated or corrupt ({}); copy or export the file again",
       printable(fault));
}

constexpr std::string_view other_size = "they are not of the size that the header gives";

void require_fit(const Shape& shape, int bits, const SliceFile& file) {
  if (shape != file.shape() || bits > 8 * size_of(file.dtype)) refuse(other_size);
}

Frame decode_jpeg(std::string_view bytes, const SliceFile& file) {
  const std::optional<JpegHeader> header = read_jpeg_header(bytes);
  if (!header) refuse("they have no sound JPEG header");
  require_fit(header->shape, header->bits, file);
  // A lossy stream's own markers overrule the DICOM header on its colours.
  const auto pixels =
      decode_jpeg_pixels(*header, !header->lossless && header->ycbcr.value_or(file.is_ycbcr()));
  if (!pixels) refuse(pixels.error());
  return {as_planes(*pixels, file, false), header->lossless && file.is_ycbcr()};
}

Frame decode_with(libraries::Decode decode, std::string_view bytes, const SliceFile& file) {
  // A whole stream ends with its closing marker, apart from padding.
  const std::size_t end = bytes.find_last_not_of('\0') + 1;
  if (!bytes.substr(end - std::min<std::size_t>(end, 16)).contains("\xff\xd9")) refuse("they have no end");
  Frame frame{.ycbcr = file.is_ycbcr()};
  const libraries::Outcome outcome = decode(bytes, [&](const libraries::Layout& layout) {
    require_fit({layout.rows, layout.columns, layout.samples}, layout.bits, file);
    const Tensor stored(*dtype_named(text("{}int{}", layout.is_signed ? "" : "u", 8 * layout.sample_bytes())),
                        file.shape());
    frame.planes = as_planes(stored, file, layout.planar);
    // Lossy coding overshoots, and a value just beyond the stored bits must not wrap round.
    frame.is_final = file.codec == Codec::jpeg_2000 && layout.is_signed == file.is_signed();
    return stored.bytes();
  });
  if (!outcome) refuse(outcome.error());
  return frame;
}

Frame decode_jpeg_2000(std::string_view bytes, const SliceFile& file) {
  // Some writers wrap the stream in a JP2 file, whose boxes say nothing that the DICOM header does not.
  const std::string_view stream = bytes.substr(std::min(bytes.find("\xff\x4f\xff\x51"), bytes.size()));
  const auto field = [&](Index offset) -> double {
    return integer_at<std::uint32_t>(stream, offset, std::endian::big);
  };
  // OpenJPEG sets up every component of every tile before it reads any. A tile takes at least 14 bytes.
  const double tiles =
      std::ceil((field(8) - field(32)) / field(24)) * std::ceil((field(12) - field(36)) / field(28));
  if (!(14 * tiles <= static_cast<double>(stream.size()))) refuse("they lack tiles");
  if (integer_at<std::uint16_t>(stream, 40, std::endian::big) != file.samples) refuse(other_size);
  return decode_with(module_table<libraries::Jpeg2000>().decode, stream, file);
}

// The bytes that a segment's runs stand for, of which there should be `area`.
std::string unpack_runs(std::string_view runs, Index area) {
  std::string plane;
  // The last byte may be padding.
  while (std::ssize(plane) < area && runs.size() > 1) {
    const int code = integer_at<std::int8_t>(runs, 0);
    runs.remove_prefix(1);
    if (code == -128) continue;
    const std::size_t stored = std::max(code, 0) + 1;
    if (stored > runs.size()) refuse("a run is cut short");
    plane.append(runs.substr(0, stored));
    if (code < 0) plane.append(-code, runs[0]);
    runs.remove_prefix(stored);
  }
  if (runs.size() > 2) refuse(other_size);
  return plane;
}

bool fills(std::string_view bytes, Index count) {
  return std::ssize(bytes) == count || std::ssize(bytes) == count + count % 2;
}

// Each segment is a plane of one byte of one sample, highest byte first.
Frame decode_rle(std::string_view bytes, const SliceFile& file) {
  const Index width = size_of(file.dtype);
  const Index area = file.rows * file.columns;
  const Index segments = file.samples * width;
  // Two bytes stand for 128 at most.
  if (integer_at<std::uint32_t>(bytes, 0) != segments || segments > 15 ||
      file.frame_bytes() > 64 * std::ssize(bytes))
    refuse(other_size);
  const auto start = [&](Index segment) -> Index {
    return segment < segments ? integer_at<std::uint32_t>(bytes, 4 + 4 * segment) : std::ssize(bytes);
  };
  const Tensor planes(file.dtype, {file.samples, file.rows, file.columns});
  for (Index segment = 0; segment < segments; ++segment) {
    const Span runs{start(segment), start(segment + 1)};
    if (runs.begin < 64 || runs.begin > runs.end || runs.end > std::ssize(bytes))
      refuse("a segment is misplaced");
    const std::string plane = unpack_runs(bytes.substr(runs.begin, runs.size()), area);
    // Writers differ on whether single bits are packed before they are encoded.
    if (file.one_bit && std::ssize(plane) < area && fills(plane, file.frame_bytes()))
      return {unpack_bits(std::as_bytes(std::span(plane)), 0, file)};
    if (!fills(plane, area)) refuse(other_size);
    std::byte* to = planes.address(segment / width * area) + width - 1 - segment % width;
    for (Index i = 0; i < area; ++i) to[i * width] = static_cast<std::byte>(plane[i]);
  }
  return {planes, file.is_ycbcr()};
}

Frame decode_plain(std::string_view bytes, const SliceFile& file) {
  if (!fills(bytes, file.frame_bytes()) || file.colours == Colours::ycbcr_422) refuse(other_size);
  if (file.one_bit) return {unpack_bits(std::as_bytes(std::span(bytes)), 0, file)};
  const Tensor stored(file.dtype, file.shape());
  bytes.copy(stored.data<char>(), stored.byte_size());
  return {as_planes(stored, file, file.is_planar()), file.is_ycbcr()};
}

Frame decode_deflated(std::string_view bytes, const SliceFile& file) {
  const Index room = file.frame_bytes() + 2;
  if (static_cast<double>(room) > best_deflate_ratio * static_cast<double>(bytes.size()) || room > UINT32_MAX)
    refuse(other_size);
  const Tensor plain(DType::uint8, {room});
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(std::span(bytes).data()));
  state->avail_in = bytes.size();
  state->next_out = plain.data<std::uint8_t>();
  state->avail_out = room;
  if (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH)
    refuse("they cannot be inflated");
  return decode_plain({plain.data<char>(), static_cast<std::size_t>(room - state->avail_out)}, file);
}

}  // namespace

Frame decompress(std::string_view bytes, const SliceFile& file) {
  if (file.codec == Codec::rle) return decode_rle(bytes, file);
  if (file.codec == Codec::deflate) return decode_deflated(bytes, file);
  if (file.codec == Codec::jpeg) return decode_jpeg(bytes, file);
  if (file.codec == Codec::jpeg_ls) return decode_with(module_table<libraries::JpegLs>().decode, bytes, file);
  if (file.codec == Codec::jpeg_2000) return decode_jpeg_2000(bytes, file);
  return decode_plain(bytes, file);
}

Tensor unpack_bits(std::span<const std::byte> bytes, Index first_bit, const SliceFile& file) {
  const Tensor plane(DType::uint8, {1, file.rows, file.columns});
  for (Index bit = first_bit; std::byte& pixel : plane.bytes()) {
    pixel = bytes[bit >> 3] >> (bit & 7) & std::byte{1};
    ++bit;
  }
  return plane;
}

Tensor as_planes(const Tensor& stored, const SliceFile& file, bool planar) {
  if (planar) return stored.reshape({file.samples, file.rows, file.columns});
  return stored.reshape(file.shape()).permute({2, 0, 1});
}

}  // namespace voxscope::dicom
