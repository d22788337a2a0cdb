#include "core/data/error.h"
#include "core/data/memory.h"
#include "core/io/dicom/jpeg_stream.h"
#include "core/io/dicom/libraries/libraries.h"
#include "core/io/format.h"
#include "core/io/picture.h"

namespace voxscope {
namespace {

constexpr Index max_side = 65'500;
constexpr int quality = 95;

[[noreturn]] void refuse(std::string_view fault) {
  fail(ErrorCode::bad_file, "the JPEG data are truncated or corrupt ({}); copy or download the file again",
       fault);
}

Image read_jpeg(InputFile& file, const ReadOptions& /*options*/, const Context& /*context*/) {
  const std::string bytes = file.read_rest(max_picture_file_bytes);
  const std::optional<JpegHeader> header = read_jpeg_header(bytes);
  if (!header) refuse("they have no sound header");
  const Shape& shape = header->shape;
  if (shape[2] != 1 && shape[2] != 3) {
    fail(ErrorCode::bad_file, "a JPEG of {} components, such as CMYK, is not supported; save it as RGB",
         shape[2]);
  }
  check_pixel_count(shape[1], shape[0]);
  require_memory(static_cast<double>(element_count(shape) * divide_up(header->bits, 8)),
                 "a picture, which must be read whole,");
  const auto pixels = decode_jpeg_pixels(*header, !header->lossless && header->ycbcr.value_or(true));
  if (!pixels) refuse(pixels.error());
  return upright(image_from_pixels(*pixels), exif_orientation(header->exif));
}

std::vector<std::string> write_jpeg(const Source& source, DType /*dtype*/, Sink& sink,
                                    const Context& context) {
  const ImageInfo& info = source.info();
  require_picture(info, "JPEG", max_side);
  if (info.channels != 1 && info.channels != 3) {
    fail(ErrorCode::bad_argument, "JPEG cannot hold {} channels; save as .png or .nii.gz", info.channels);
  }
  if (info.kind == Kind::labels) {
    fail(ErrorCode::bad_argument,
         "JPEG would change the values of a label map; save as .png, or use --kind image");
  }
  const Tensor pixels = pixels_of(source, context);
  const auto stream = libraries::encode_jpeg(
      pixels.bytes(), {.rows = info.size[1], .columns = info.size[0], .samples = info.channels}, quality);
  if (!stream) fail(ErrorCode::system, "the picture cannot be encoded ({}); save as .png", stream.error());
  sink.write_text(*stream);
  std::vector<std::string> dropped = beyond_voxels(info);
  dropped.emplace_back("exact values");
  return dropped;
}

}  // namespace

Format jpeg_format() {
  return {.name = "JPEG",
          .extensions = {".jpg", ".jpeg"},
          .dtypes = {DType::uint8},
          .recognises = [](std::string_view head) { return head.starts_with("\xff\xd8\xff"); },
          .read = read_jpeg,
          .write = write_jpeg,
          .compresses = true};
}

}  // namespace voxscope
