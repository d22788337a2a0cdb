#include "core/io/dicom/codecs.h"

#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmRLECodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTrace.h>
#include <gdcmTransferSyntax.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <spanstream>

#include "core/data/error.h"
#include "core/io/bytes.h"
#include "core/io/complaints.h"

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
  if (!codec.Decode(packed, unpacked)) refuse();
  const Tensor pixels(dtype, shape);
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
Frame decode_stream(gdcm::ImageCodec&& codec, std::string_view bytes, const ImageFile& file) {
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

Frame decode_jpeg_2000(std::string_view bytes, const ImageFile& file) {
  if (!can_hold_its_tiles(bytes)) refuse();
  gdcm::JPEG2000Codec codec;
  // The slices are shared among the threads already.
  codec.SetNumberOfThreadsForDecompression(0);
  return decode_stream(std::move(codec), bytes, file);
}

// GDCM stops once it has as many bytes as the header claims, so runs for a larger picture pass unnoticed.
void check_runs(std::string_view bytes, Index segments, Index area) {
  const auto start = [&](Index segment) -> Index {
    return segment < segments ? integer_at<std::uint32_t>(bytes, 4 + 4 * segment) : std::ssize(bytes);
  };
  if (integer_at<std::uint32_t>(bytes, 0) != segments || segments > 15) refuse();
  for (Index segment = 0; segment < segments; ++segment) {
    const Index end = std::min(start(segment + 1), std::ssize(bytes));
    Index at = start(segment);
    Index count = 0;
    while (count < area && at < end) {
      const int code = integer_at<std::int8_t>(bytes, at++);
      if (code == -128) continue;
      count += std::abs(code) + 1;
      at += std::max(code, 0) + 1;
    }
    if (start(segment) < 64 || count != area || at > end || end - at > 2) refuse();
  }
}

// Each segment is a plane of one byte of one sample, highest byte first.
Frame decode_rle(std::string_view bytes, const ImageFile& file) {
  const Index width = size_of(file.dtype);
  const Index area = file.rows * file.columns;
  check_runs(bytes, file.samples * width, area);
  gdcm::RLECodec codec;
  codec.SetPixelFormat(gdcm::PixelFormat::UINT8);
  codec.SetPhotometricInterpretation(Model::MONOCHROME2);
  codec.SetBufferLength(file.samples * width * area);
  const Tensor planes = decode(codec, bytes, DType::uint8, {file.samples, width, area});
  const Tensor bits(unsigned_dtype(8 * width), {file.samples, file.rows, file.columns});
  for (Index plane = 0; plane < file.samples * width; ++plane) {
    const std::byte* from = planes.address(plane * area);
    std::byte* to = bits.address(plane / width * area) + width - 1 - plane % width;
    for (Index i = 0; i < area; ++i) to[i * width] = from[i];
  }
  return {bits.permute({1, 2, 0}), file.is_ycbcr()};
}

Frame decode_any(std::string_view bytes, const ImageFile& file) {
  if (file.codec == Codec::rle) return decode_rle(bytes, file);
  // A whole stream ends with its closing marker, apart from padding.
  if (!bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 16)).contains("\xff\xd9")) refuse();
  if (file.codec == Codec::jpeg_2000) return decode_jpeg_2000(bytes, file);
  if (file.codec == Codec::jpeg_ls) return decode_stream(gdcm::JPEGLSCodec(), bytes, file);
  return decode_stream(gdcm::JPEGCodec(), bytes, file);
}

}  // namespace

Frame decompress(std::string_view bytes, const ImageFile& file) {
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
