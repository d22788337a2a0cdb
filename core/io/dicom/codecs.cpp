// The decoders are called directly. Through GDCM they print their complaints, and are trusted to give the
// size that the DICOM header claims.

#include "core/io/dicom/codecs.h"

#include <gdcmcharls/charls.h>
#include <openjpeg.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/data/error.h"
#include "core/io/bytes.h"
#include "core/io/jpeg.h"

namespace voxscope::dicom {
namespace {

[[noreturn]] void refuse(std::string_view codec) {
  fail(ErrorCode::bad_file, "the {} pixel data are truncated or corrupt; copy or export the file again",
       codec);
}

DType unsigned_dtype(Index bits) {
  return *dtype_named(text("uint{}", std::bit_ceil<std::uint64_t>(std::max<Index>(8, bits))));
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

struct Cursor {
  std::string_view bytes;
  std::size_t position = 0;

  static OPJ_SIZE_T read(void* target, OPJ_SIZE_T wanted, void* handle) {
    auto& cursor = *static_cast<Cursor*>(handle);
    if (cursor.position >= cursor.bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
    const std::size_t count = cursor.bytes.copy(static_cast<char*>(target), wanted, cursor.position);
    cursor.position += count;
    return count;
  }

  static OPJ_OFF_T skip(OPJ_OFF_T count, void* handle) {
    static_cast<Cursor*>(handle)->position += count;
    return count;
  }

  static OPJ_BOOL seek(OPJ_OFF_T position, void* handle) {
    static_cast<Cursor*>(handle)->position = position;
    return OPJ_TRUE;
  }
};

bool fits(const opj_image_t& image, const ImageFile& file) {
  return image.numcomps == file.samples &&
         std::ranges::all_of(std::span(image.comps, image.numcomps), [&](const opj_image_comp_t& component) {
           return component.w == file.columns && component.h == file.rows &&
                  component.prec <= 8 * size_of(file.dtype);
         });
}

Tensor decode_jpeg_2000(std::string_view bytes, const ImageFile& file) {
  Cursor cursor{bytes};
  const std::unique_ptr<opj_stream_t, void (*)(opj_stream_t*)> stream(opj_stream_create(1 << 16, OPJ_TRUE),
                                                                      opj_stream_destroy);
  opj_stream_set_user_data(stream.get(), &cursor, nullptr);
  opj_stream_set_user_data_length(stream.get(), bytes.size());
  opj_stream_set_read_function(stream.get(), Cursor::read);
  opj_stream_set_skip_function(stream.get(), Cursor::skip);
  opj_stream_set_seek_function(stream.get(), Cursor::seek);
  const std::unique_ptr<opj_codec_t, void (*)(opj_codec_t*)> codec(
      opj_create_decompress(bytes.starts_with("\xff\x4f") ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
      opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  opj_image_t* header = nullptr;
  const bool opened = can_hold_its_tiles(bytes) && opj_setup_decoder(codec.get(), &parameters) != 0 &&
                      opj_read_header(stream.get(), codec.get(), &header) != 0;
  const std::unique_ptr<opj_image_t, void (*)(opj_image_t*)> image(header, opj_image_destroy);
  // Decoding can change the components, if the stream has a palette.
  if (!opened || !fits(*image, file) || opj_decode(codec.get(), stream.get(), image.get()) == 0 ||
      opj_end_decompress(codec.get(), stream.get()) == 0 || !fits(*image, file)) {
    refuse("JPEG 2000");
  }
  const Tensor planes(file.dtype, {file.samples, file.rows, file.columns});
  const Index area = file.rows * file.columns;
  visit_real(file.dtype, [&]<class T>(T) {
    for (Index sample = 0; sample < file.samples; ++sample) {
      const OPJ_INT32* values = image->comps[sample].data;
      if (values == nullptr) refuse("JPEG 2000");
      std::transform(values, values + area, planes.data<T>() + sample * area,
                     [](OPJ_INT32 value) { return static_cast<T>(value); });
    }
  });
  return planes.permute({1, 2, 0});
}

Tensor decode_jpeg_ls(std::string_view bytes, const ImageFile& file) {
  // A whole stream ends with its closing marker, apart from padding.
  const bool closed =
      bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 16)).contains("\xff\xd9");
  JlsParameters header{};
  if (!closed || JpegLsReadHeader(bytes.data(), bytes.size(), &header, nullptr) != charls::ApiResult::OK ||
      Shape{header.height, header.width, header.components} != file.shape() || header.bitsPerSample < 2 ||
      header.bitsPerSample > 16) {
    refuse("JPEG-LS");
  }
  const bool planar = header.interleaveMode == charls::InterleaveMode::None;
  const Tensor pixels(unsigned_dtype(header.bitsPerSample),
                      planar ? Shape{file.samples, file.rows, file.columns} : file.shape());
  if (JpegLsDecode(pixels.address(), pixels.byte_size(), bytes.data(), bytes.size(), nullptr, nullptr) !=
      charls::ApiResult::OK) {
    refuse("JPEG-LS");
  }
  return planar ? pixels.permute({1, 2, 0}) : pixels;
}

// Unpacks one segment into every `step`th byte of `target`.
void unpack_runs(std::string_view runs, std::span<std::byte> target, Index step) {
  for (Index in = 0, out = 0; out < std::ssize(target);) {
    const int code = integer_at<std::int8_t>(runs, in++);
    if (code == -128) continue;
    const Index taken = code < 0 ? 1 : code + 1;
    if (in + taken > std::ssize(runs)) refuse("RLE");
    Index left = std::abs(code) + 1;
    for (Index i = 0; left > 0 && out < std::ssize(target); --left, ++i, out += step) {
      target[out] = static_cast<std::byte>(runs[in + (code < 0 ? 0 : i)]);
    }
    in += taken;
    // A segment may be padded to an even length, but runs beyond that mean that the decoder lost its place.
    if (out >= std::ssize(target) && (left > 1 || std::ssize(runs) - in > 2)) refuse("RLE");
  }
}

// Each segment holds one byte of one sample of every pixel, highest byte first.
Tensor decode_rle(std::string_view bytes, const ImageFile& file) {
  constexpr Index best_ratio = 64;
  const Index width = size_of(file.dtype);
  const Index segments = file.samples * width;
  if (integer_at<std::uint32_t>(bytes, 0) != segments ||
      file.rows * file.columns * segments > best_ratio * std::ssize(bytes)) {
    refuse("RLE");
  }
  const Tensor pixels(unsigned_dtype(8 * width), file.shape());
  for (Index segment = 0; segment < segments; ++segment) {
    const Index begin = integer_at<std::uint32_t>(bytes, 4 + 4 * segment);
    const Index end =
        segment + 1 < segments ? integer_at<std::uint32_t>(bytes, 8 + 4 * segment) : std::ssize(bytes);
    if (begin < 64 || begin > end || end > std::ssize(bytes)) refuse("RLE");
    const Index first_byte = segment / width * width + width - 1 - segment % width;
    unpack_runs(bytes.substr(begin, end - begin), pixels.bytes().subspan(first_byte), segments);
  }
  return pixels;
}

}  // namespace

Tensor decompress(std::string_view bytes, const ImageFile& file) {
  if (file.codec == Codec::jpeg_2000) return decode_jpeg_2000(bytes, file);
  if (file.codec == Codec::jpeg_ls) return decode_jpeg_ls(bytes, file);
  if (file.codec == Codec::rle) return decode_rle(bytes, file);
  const JpegColours lossy = file.colours == Colours::rgb ? JpegColours::rgb : JpegColours::ycbcr;
  return decode_jpeg(bytes, file.codec == Codec::jpeg ? lossy : JpegColours::untouched, file.shape()).pixels;
}

}  // namespace voxscope::dicom
