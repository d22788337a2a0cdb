#include <opencv2/imgcodecs.hpp>

#include "core/data/error.h"
#include "core/io/dicom/codecs.h"
#include "core/io/files/bytes.h"
#include "core/io/format.h"
#include "core/io/pictures/picture.h"
#include "core/io/pictures/picture_codec.h"

namespace voxscope {
namespace {

constexpr Index max_side = 65'500;

// OpenCV cannot be asked for a picture's size without decoding it.
struct Header {
  Shape shape;
  int bits = 0;
  int orientation = 1;
};

Header parse_header(std::string_view bytes) {
  constexpr std::string_view exif_prefix("Exif\0\0", 6);
  constexpr std::string_view frame_markers = "\xc0\xc1\xc2\xc3\xc9\xca";
  const auto byte = [&](Index offset) { return integer_at<std::uint8_t>(bytes, offset); };
  const auto word = [&](Index offset) { return integer_at<std::uint16_t>(bytes, offset, std::endian::big); };
  Header header;
  // Up to the start of the scan. A marker may have any number of 0xff before it.
  for (Index at = 2; byte(at) == 0xff && byte(at + 1) != 0xda && at + 4 < std::ssize(bytes);
       at += byte(at + 1) == 0xff ? 1 : 2 + word(at + 2)) {
    const std::string_view segment = bytes.substr(at + 4, word(at + 2));
    if (byte(at + 1) == 0xe1 && segment.starts_with(exif_prefix) && header.orientation == 1)
      header.orientation = exif_orientation(segment.substr(exif_prefix.size()));
    if (frame_markers.contains(bytes[at + 1]) && header.shape.empty())
      header = {{word(at + 5), word(at + 7), byte(at + 9)}, byte(at + 4), header.orientation};
  }
  // Each block of 8 x 8 pixels takes at least a bit.
  if (header.shape.empty() || header.shape[0] * header.shape[1] > 512 * std::ssize(bytes))
    fail(ErrorCode::bad_file, "the JPEG data are truncated or corrupt; copy or download the file again");
  if (header.shape[2] != 1 && header.shape[2] != 3) {
    fail(ErrorCode::bad_file, "a JPEG of {} components, such as CMYK, is not supported; save it as RGB",
         header.shape[2]);
  }
  if (header.bits > 8 && header.shape[2] > 1)
    fail(ErrorCode::bad_file, "a colour JPEG of {} bits is not supported; save it as PNG", header.bits);
  return header;
}

Image read_jpeg(InputFile& file, const ReadOptions& /*options*/, const Context& context) {
  const std::string bytes = file.read_rest(max_picture_file_bytes);
  const auto [shape, bits, orientation] = parse_header(bytes);
  check_pixel_count(shape[1], shape[0]);
  // Deeper JPEG comes out of DICOM files, and GDCM has the decoders for it.
  context.require_memory(static_cast<double>(element_count(shape)) * 2,
                         "a picture, which must be read whole,");
  const Tensor pixels =
      bits > 8
          ? dicom::decompress(
                bytes,
                {.codec = dicom::Codec::jpeg, .rows = shape[0], .columns = shape[1], .dtype = DType::uint16})
                .bits
          : decode_picture(bytes, "JPEG", DType::uint8, shape, context);
  return upright(image_from_pixels(pixels), orientation);
}

Written write_jpeg(const Source& source, DType /*dtype*/, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  require_picture(info, "JPEG", max_side);
  if (info.channels != 1 && info.channels != 3) {
    fail(ErrorCode::bad_argument, "JPEG cannot hold {} channels; save as .png or .nii.gz", info.channels);
  }
  if (info.kind == Kind::labels) {
    fail(ErrorCode::bad_argument, "JPEG would change the values of a label map; save as .png, or use {}",
         option("kind", "image"));
  }
  // Colour keeps its full resolution: a resampler must not halve it unasked.
  sink.write_text(encode_picture(pixels_of(source, context), ".jpg",
                                 {cv::IMWRITE_JPEG_QUALITY, 95, cv::IMWRITE_JPEG_SAMPLING_FACTOR,
                                  cv::IMWRITE_JPEG_SAMPLING_FACTOR_444}));
  return {.warnings = {"JPEG does not keep the exact values; .png would"}};
}

}  // namespace

Format jpeg_format() {
  return {.name = "JPEG",
          .extensions = {".jpg", ".jpeg"},
          .dtypes = {DType::uint8},
          .recognises = [](const Probe& probe) { return probe.head().starts_with("\xff\xd8\xff"); },
          .open = open_eagerly<read_jpeg>,
          .write = write_jpeg,
          .compresses = true};
}

}  // namespace voxscope
