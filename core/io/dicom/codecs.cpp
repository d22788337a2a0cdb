#include "core/io/dicom/codecs.h"

#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTrace.h>
#include <gdcmTransferSyntax.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <spanstream>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/pictures/complaints.h"

namespace voxscope::dicom {
namespace {

using Model = gdcm::PhotometricInterpretation;

[[noreturn]] void refuse() {
  fail(ErrorCode::bad_file,
       "the compressed pixel data are truncated or corrupt; copy or export the file again");
}

DType unsigned_dtype(Index bits) {
  return *dtype_named(text("uint{}", std::bit_ceil<std::uint64_t>(std::max<Index>(8, bits))));
}

Tensor decode(gdcm::ImageCodec& codec, std::string_view bytes, DType dtype, const Shape& shape) {
  gdcm::Fragment fragment;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows.
  fragment.SetByteValue(bytes.data(), static_cast<std::uint32_t>(bytes.size()));
  const gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
  fragments->AddFragment(fragment);
  gdcm::DataElement packed;
  packed.SetValue(*fragments);
  gdcm::DataElement unpacked;
  codec.SetNumberOfDimensions(2);
  // Before decoding, since GDCM allocates as much and knows nothing of the memory limit.
  const Tensor pixels(dtype, shape);
  if (!codec.Decode(packed, unpacked)) refuse();
  // DICOM pads a value to an even length.
  const gdcm::ByteValue* value = unpacked.GetByteValue();
  if (value == nullptr || divide_up(value->GetLength(), 2) != divide_up(pixels.byte_size(), 2)) refuse();
  std::copy_n(value->GetPointer(), pixels.byte_size(), pixels.data<char>());
  return pixels;
}

// Whether a JPEG stream says what its colours are. Only YCbCr is ever subsampled.
bool states_its_colours(std::string_view bytes) {
  using std::string_view_literals::operator""sv;
  const std::string_view header = bytes.substr(0, bytes.find("\xff\xda"));
  const std::size_t frame = header.find("\xff\xc0\0\x11"sv);
  return header.contains("JFIF") ||
         header.contains(
             "\xff\xee\0\x0e"
             "Adobe"sv) ||
         (frame != std::string_view::npos &&
          integer_at<std::uint8_t>(header, static_cast<Index>(frame) + 11) != 0x11);
}

// The JPEG family, whose streams have a header of their own. It must agree with the file's.
Frame decode_stream(gdcm::ImageCodec&& codec, std::string_view bytes, const SliceFile& file) {
  const auto format = [&](DType dtype) {
    return gdcm::PixelFormat(file.samples, 8 * size_of(dtype), 8 * size_of(dtype), 8 * size_of(dtype) - 1);
  };
  std::ispanstream stream(bytes);
  gdcm::TransferSyntax syntax;
  codec.SetPixelFormat(format(file.dtype));
  if (!codec.GetHeaderInfo(stream, syntax)) refuse();
  const gdcm::PixelFormat& found = codec.GetPixelFormat();
  if (Shape{codec.GetDimensions()[1], codec.GetDimensions()[0], found.GetSamplesPerPixel()} != file.shape() ||
      found.GetBitsAllocated() > 8 * size_of(file.dtype)) {
    refuse();
  }
  const DType dtype = unsigned_dtype(found.GetBitsAllocated());
  bool ycbcr = file.is_ycbcr();
  if (file.codec == Codec::jpeg && (ycbcr || states_its_colours(bytes)))
    ycbcr = codec.GetPhotometricInterpretation() == Model::YBR_FULL_422;
  // Told this, GDCM gives the samples side by side and leaves their colours alone.
  codec.SetPlanarConfiguration(0);
  codec.SetPhotometricInterpretation(file.samples == 3 ? Model::YBR_FULL : Model::MONOCHROME2);
  codec.SetPixelFormat(format(dtype));
  return {decode(codec, bytes, dtype, file.shape()), ycbcr};
}

// OpenJPEG sets up every tile before it reads any, and each takes at least 14 bytes of the stream.
bool can_hold_its_tiles(std::string_view bytes) {
  const std::string_view stream = bytes.substr(std::min(bytes.find("\xff\x4f\xff\x51"), bytes.size()));
  const auto field = [&](Index offset) -> double {
    return integer_at<std::uint32_t>(stream, offset, std::endian::big);
  };
  return 14 * std::ceil((field(8) - field(32)) / field(24)) *
             std::ceil((field(12) - field(36)) / field(28)) <=
         static_cast<double>(stream.size());
}

Frame decode_jpeg_2000(std::string_view bytes, const SliceFile& file) {
  if (!can_hold_its_tiles(bytes)) refuse();
  gdcm::JPEG2000Codec codec;
  // The slices are shared among the threads already.
  codec.SetNumberOfThreadsForDecompression(0);
  return decode_stream(std::move(codec), bytes, file);
}

// The `area` bytes that a segment's runs stand for. GDCM refuses some sound runs, and passes those of a
// larger picture.
std::string unpack_runs(std::string_view runs, Index area) {
  std::string plane;
  while (std::ssize(plane) < area && !runs.empty()) {
    const int code = integer_at<std::int8_t>(runs, 0);
    runs.remove_prefix(1);
    if (code == -128) continue;
    const std::size_t stored = std::max(code, 0) + 1;
    if (stored > runs.size()) refuse();
    plane.append(runs.substr(0, stored));
    if (code < 0) plane.append(-code, runs[0]);
    runs.remove_prefix(stored);
  }
  if (std::ssize(plane) != area || runs.size() > 2) refuse();
  return plane;
}

// Each segment is a plane of one byte of one sample, highest byte first.
Frame decode_rle(std::string_view bytes, const SliceFile& file) {
  const Index width = size_of(file.dtype);
  const Index area = file.rows * file.columns;
  const Index segments = file.samples * width;
  // Two bytes stand for 128 at most.
  if (integer_at<std::uint32_t>(bytes, 0) != segments || segments > 15 ||
      segments * area > 64 * std::ssize(bytes))
    refuse();
  const auto start = [&](Index segment) -> Index {
    return segment < segments ? integer_at<std::uint32_t>(bytes, 4 + 4 * segment) : std::ssize(bytes);
  };
  const Tensor bits(unsigned_dtype(8 * width), {file.samples, file.rows, file.columns});
  for (Index segment = 0; segment < segments; ++segment) {
    const Span runs{start(segment), start(segment + 1)};
    if (runs.begin < 64 || runs.begin > runs.end || runs.end > std::ssize(bytes)) refuse();
    const std::string plane = unpack_runs(bytes.substr(runs.begin, runs.size()), area);
    std::byte* to = bits.address(segment / width * area) + width - 1 - segment % width;
    for (Index i = 0; i < area; ++i) to[i * width] = static_cast<std::byte>(plane[i]);
  }
  return {bits.permute({1, 2, 0}), file.is_ycbcr()};
}

Frame decode_any(std::string_view bytes, const SliceFile& file) {
  if (file.codec == Codec::rle) return decode_rle(bytes, file);
  // A whole stream ends with its closing marker, apart from padding.
  if (!bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 16)).contains("\xff\xd9")) refuse();
  if (file.codec == Codec::jpeg_2000) return decode_jpeg_2000(bytes, file);
  if (file.codec == Codec::jpeg_ls) return decode_stream(gdcm::JPEGLSCodec(), bytes, file);
  return decode_stream(gdcm::JPEGCodec(), bytes, file);
}

}  // namespace

Frame decompress(std::string_view bytes, const SliceFile& file) {
  static std::once_flag silenced;
  std::call_once(silenced, [] {
    gdcm::Trace::WarningOff();
    gdcm::Trace::ErrorOff();
  });
  const Complaints complaints;
  try {
    Frame frame = decode_any(bytes, file);
    if (complaints.mention_damage()) refuse();
    return frame;
  } catch (const gdcm::Exception&) {
    refuse();
  }
}

}  // namespace voxscope::dicom
