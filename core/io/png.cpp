// Straight on libpng: OpenCV turns a mask's indices into colours and grey with alpha into four channels.

#include <png.h>

#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/picture.h"

namespace voxscope {
namespace {

constexpr Index max_side = 1'000'000;

// libpng's state for one picture. Its callbacks leave by throwing, where C code would use longjmp.
class Codec {
 public:
  enum Direction { reading, writing };

  explicit Codec(Direction direction)
      : png((direction == reading ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, nullptr, refuse, [](png_structp, const char*) {})),
        info(png_create_info_struct(png)),
        direction_(direction) {}
  ~Codec() {
    direction_ == reading ? png_destroy_read_struct(&png, &info, nullptr)
                          : png_destroy_write_struct(&png, &info);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  png_structp png;
  png_infop info;

 private:
  static void refuse(png_structp /*png*/, const char* reason) {
    fail(ErrorCode::bad_file, "the PNG data are corrupt ({}); copy or download the file again", reason);
  }

  Direction direction_;
};

std::vector<png_bytep> rows_of(const Tensor& pixels) {
  std::vector<png_bytep> rows;
  for (Index y = 0; y < pixels.extent(0); ++y)
    rows.push_back(reinterpret_cast<png_bytep>(pixels.address(y * pixels.stride(0))));
  return rows;
}

Palette palette_of(const Codec& codec) {
  png_colorp colours = nullptr;
  png_bytep alphas = nullptr;
  int count = 0;
  int alpha_count = 0;
  png_get_PLTE(codec.png, codec.info, &colours, &count);
  png_get_tRNS(codec.png, codec.info, &alphas, &alpha_count, nullptr);
  Palette palette;
  for (int i = 0; i < count; ++i) {
    palette.push_back(
        {colours[i].red, colours[i].green, colours[i].blue, i < alpha_count ? alphas[i] : png_byte{255}});
  }
  return palette;
}

Image read_png(InputFile& file, const ReadOptions& options, const Context& context) {
  const Codec codec(Codec::reading);
  png_set_read_fn(codec.png, &file, [](png_structp png, png_bytep bytes, std::size_t count) {
    static_cast<InputFile*>(png_get_io_ptr(png))->read(std::as_writable_bytes(std::span(bytes, count)));
  });
  png_set_user_limits(codec.png, max_side, max_side);
  png_read_info(codec.png, codec.info);
  const Index width = png_get_image_width(codec.png, codec.info);
  const Index height = png_get_image_height(codec.png, codec.info);
  check_pixel_count(width, height);
  file.expect(static_cast<double>(height * png_get_rowbytes(codec.png, codec.info)) / best_deflate_ratio);

  const Tensor pixels(png_get_bit_depth(codec.png, codec.info) == 16 ? DType::uint16 : DType::uint8,
                      {height, width, png_get_channels(codec.png, codec.info)});
  png_set_packing(codec.png);
  png_set_swap(codec.png);
  png_read_image(codec.png, rows_of(pixels).data());
  png_read_end(codec.png, codec.info);
  context.report(1);

  Image image = image_from_pixels(pixels);
  if (png_get_color_type(codec.png, codec.info) == PNG_COLOR_TYPE_PALETTE) {
    image = apply_palette(std::move(image), palette_of(codec), options);
  }
  png_bytep exif = nullptr;
  png_uint_32 exif_bytes = 0;
  png_get_eXIf_1(codec.png, codec.info, &exif_bytes, &exif);
  return upright(std::move(image), exif_orientation({reinterpret_cast<char*>(exif), exif_bytes}));
}

std::vector<std::string> write_png(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  require_picture(info, "PNG", max_side);
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGBA};
  if (info.channels > std::ssize(colour_types)) {
    fail(ErrorCode::bad_argument, "PNG cannot hold {} channels; save as .nii.gz", info.channels);
  }
  const Tensor pixels = pixels_of(source, context);
  const Codec codec(Codec::writing);
  png_set_write_fn(
      codec.png, &sink,
      [](png_structp png, png_bytep bytes, std::size_t count) {
        static_cast<Sink*>(png_get_io_ptr(png))->write(std::as_bytes(std::span(bytes, count)));
      },
      [](png_structp) {});
  png_set_compression_buffer_size(codec.png, 1 << 20);
  png_set_compression_level(codec.png, 3);
  png_set_IHDR(codec.png, codec.info, info.size[0], info.size[1], 8 * size_of(dtype),
               colour_types[info.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(codec.png, codec.info);
  png_set_swap(codec.png);
  for (png_bytep row : rows_of(pixels)) {
    context.check_stop();
    png_write_row(codec.png, row);
  }
  png_write_end(codec.png, nullptr);
  return beyond_voxels(info);
}

}  // namespace

Format png_format() {
  return {.name = "PNG",
          .extensions = {".png"},
          .dtypes = {DType::uint8, DType::uint16},
          .recognises = [](std::string_view head) { return head.starts_with("\x89PNG"); },
          .read = read_png,
          .write = write_png};
}

}  // namespace voxscope
