// Straight on libjpeg-turbo: OpenCV and GDCM both meet damaged data with a line on standard error and
// invented pixels.

#include "core/io/jpeg.h"

// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <memory>

#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/picture.h"

namespace voxscope {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

// Leaves by throwing, where C code would use longjmp.
[[noreturn]] void refuse(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> reason{};
  codec->err->format_message(codec, reason.data());
  fail(ErrorCode::bad_file, "the JPEG data are {} ({}); copy or download the file again",
       codec->err->msg_code == JWRN_JPEG_EOF ? "truncated" : "corrupt", reason.data());
}

jpeg_error_mgr strict_errors() {
  jpeg_error_mgr errors{};
  jpeg_std_error(&errors);
  errors.error_exit = refuse;
  errors.emit_message = [](j_common_ptr codec, int level) {
    // These two are slips in a header, which leave the pixels right.
    const int code = codec->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) refuse(codec);
  };
  return errors;
}

int orientation_of(const jpeg_decompress_struct& codec) {
  constexpr std::string_view prefix("Exif\0\0", 6);
  for (jpeg_saved_marker_ptr marker = codec.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view block(reinterpret_cast<char*>(marker->data), marker->data_length);
    if (block.starts_with(prefix)) return exif_orientation(block.substr(prefix.size()));
  }
  return 1;
}

template <class Sample>
void read_rows(jpeg_decompress_struct& codec, const Tensor& pixels,
               JDIMENSION (*read)(j_decompress_ptr, Sample**, JDIMENSION)) {
  while (codec.output_scanline < codec.output_height) {
    Sample* row = pixels.data<Sample>() + codec.output_scanline * pixels.stride(0);
    read(&codec, &row, 1);
  }
}

Image read_jpeg(InputFile& file, const ReadOptions& /*options*/, const Context& /*context*/) {
  const DecodedJpeg decoded = decode_jpeg(file.read_rest(max_picture_file_bytes), JpegColours::ycbcr);
  return upright(image_from_pixels(decoded.pixels), decoded.orientation);
}

// Hands the encoder's output to a Sink.
struct Destination : jpeg_destination_mgr {
  explicit Destination(Sink& destination) : jpeg_destination_mgr{}, sink(destination) {
    init_destination = [](j_compress_ptr codec) { static_cast<Destination*>(codec->dest)->flush(0); };
    empty_output_buffer = [](j_compress_ptr codec) -> boolean {
      static_cast<Destination*>(codec->dest)->flush(capacity);
      return TRUE;
    };
    term_destination = [](j_compress_ptr codec) {
      static_cast<Destination*>(codec->dest)->flush(capacity - codec->dest->free_in_buffer);
    };
  }

  void flush(std::size_t count) {
    sink.write(std::as_bytes(std::span(buffer).first(count)));
    next_output_byte = buffer.data();
    free_in_buffer = capacity;
  }

  static constexpr std::size_t capacity = 1 << 20;
  Sink& sink;
  std::vector<JOCTET> buffer = std::vector<JOCTET>(capacity);
};

std::vector<std::string> write_jpeg(const Source& source, DType /*dtype*/, Sink& sink,
                                    const Context& context) {
  const ImageInfo& info = source.info();
  require_picture(info, "JPEG", JPEG_MAX_DIMENSION);
  if (info.channels != 1 && info.channels != 3) {
    fail(ErrorCode::bad_argument, "JPEG cannot hold {} channels; save as .png or .nii.gz", info.channels);
  }
  if (info.kind == Kind::labels) {
    fail(ErrorCode::bad_argument,
         "JPEG would change the values of a label map; save as .png, or use --kind image");
  }
  const Tensor pixels = pixels_of(source, context);
  jpeg_error_mgr errors = strict_errors();
  Destination destination(sink);
  jpeg_compress_struct codec{.err = &errors};
  jpeg_create_compress(&codec);
  const std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> owner(&codec, jpeg_destroy_compress);
  codec.dest = &destination;
  codec.image_width = info.size[0];
  codec.image_height = info.size[1];
  codec.input_components = static_cast<int>(info.channels);
  codec.in_color_space = info.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, 95, TRUE);
  // Colour keeps its full resolution: a resampler must not halve it unasked.
  codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&codec, TRUE);
  for (Index y = 0; y < info.size[1]; ++y) {
    JSAMPLE* row = pixels.data<JSAMPLE>() + y * pixels.stride(0);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  std::vector<std::string> dropped = beyond_voxels(info);
  dropped.emplace_back("exact values");
  return dropped;
}

}  // namespace

DecodedJpeg decode_jpeg(std::string_view bytes, JpegColours colours, const std::optional<Shape>& expected) {
  jpeg_error_mgr errors = strict_errors();
  jpeg_decompress_struct codec{.err = &errors};
  jpeg_create_decompress(&codec);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&codec,
                                                                                  jpeg_destroy_decompress);
  jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&codec, exif_marker, 0xffff);
  jpeg_read_header(&codec, TRUE);

  const Shape shape{codec.image_height, codec.image_width, codec.num_components};
  check_pixel_count(shape[1], shape[0]);
  if (expected && shape != *expected) {
    fail(ErrorCode::bad_file, "the JPEG data are corrupt: they have shape {}, and the header says {}",
         describe(shape), describe(*expected));
  }
  if (shape[2] != 1 && shape[2] != 3) {
    fail(ErrorCode::bad_file, "a JPEG of {} components, such as CMYK, is not supported; save it as RGB",
         shape[2]);
  }
  // Only YCbCr is ever subsampled.
  const bool marked =
      codec.saw_JFIF_marker != 0 || codec.saw_Adobe_marker != 0 || codec.max_h_samp_factor > 1;
  if (shape[2] == 3 && (colours == JpegColours::untouched || (colours == JpegColours::rgb && !marked))) {
    codec.jpeg_color_space = JCS_RGB;
  }
  const int orientation = orientation_of(codec);
  jpeg_start_decompress(&codec);
  const Tensor pixels(codec.data_precision > 8 ? DType::uint16 : DType::uint8, shape);
  if (codec.data_precision > 12) {
    read_rows(codec, pixels, jpeg16_read_scanlines);
  } else if (codec.data_precision > 8) {
    read_rows(codec, pixels, jpeg12_read_scanlines);
  } else {
    read_rows(codec, pixels, jpeg_read_scanlines);
  }
  jpeg_finish_decompress(&codec);
  return {pixels, orientation};
}

Format jpeg_format() {
  return {.name = "JPEG",
          .extensions = {".jpg", ".jpeg"},
          .dtypes = {DType::uint8},
          .recognises = [](std::string_view head) { return head.starts_with("\xff\xd8\xff"); },
          .read = read_jpeg,
          .write = write_jpeg};
}

}  // namespace voxscope
