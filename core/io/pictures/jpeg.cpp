#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/libraries.h"
#include "core/io/pictures/jpeg_stream.h"
#include "core/io/pictures/picture.h"

namespace voxscope {
namespace {

constexpr Index max_side = 65'500;
constexpr int quality = 95;

[[noreturn]] void refuse(std::string_view fault) {
  fail(ErrorCode::bad_file, "the JPEG data are truncated or corrupt ({}); copy or download the file again",
       fault);
}

JpegHeader sound_header(std::string_view bytes) {
  const std::optional<JpegHeader> header = read_jpeg_header(bytes);
  if (!header) refuse("they have no sound header");
  if (header->shape[2] != 1 && header->shape[2] != 3) {
    fail(ErrorCode::bad_file, "a JPEG of {} components, such as CMYK, is not supported; save it as RGB",
         header->shape[2]);
  }
  return *header;
}

// A header has no stated length, and is sound only with enough bytes behind it for its pixels.
std::string read_start(const std::filesystem::path& path) {
  InputFile file(path);
  std::string start(Index{1} << 18, '\0');
  start.resize(file.read_some(std::as_writable_bytes(std::span(start))));
  return read_jpeg_header(start) ? start : start + file.read_rest(max_picture_file_bytes);
}

ImageFile open_jpeg(const std::filesystem::path& path, const ReadOptions& /*options*/,
                    const Context& /*context*/) {
  const std::string start = read_start(path);
  const JpegHeader first = sound_header(start);
  return picture_file(first.bits > 8 ? DType::uint16 : DType::uint8, first.shape,
                      exif_orientation(first.exif), [path](const Context&) {
                        const std::string bytes = InputFile(path).read_rest(max_picture_file_bytes);
                        const JpegHeader header = sound_header(bytes);
                        const auto pixels =
                            decode_jpeg_pixels(header, !header.lossless && header.ycbcr.value_or(true));
                        if (!pixels) refuse(pixels.error());
                        return image_from_pixels(*pixels);
                      });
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
  const Tensor pixels = pixels_of(source, context);
  const auto stream = module_table<libraries::Jpeg>().encode(
      pixels.bytes(), {.rows = info.size[1], .columns = info.size[0], .samples = info.channels}, quality);
  if (!stream) fail(ErrorCode::system, "the picture cannot be encoded ({}); save as .png", stream.error());
  sink.write_text(*stream);
  return {.notices = {{NoticeCode::inexact_values, "JPEG does not keep the exact values; .png would"}}};
}

}  // namespace

Format jpeg_format() {
  return {.name = "JPEG",
          .extensions = {".jpg", ".jpeg"},
          .dtypes = {DType::uint8},
          .recognises = [](const Probe& probe) { return probe.head().starts_with("\xff\xd8\xff"); },
          .open = open_jpeg,
          .write = write_jpeg,
          .compresses = true};
}

}  // namespace voxscope
