#include <png.h>

#include "core/data/module.h"
#include "core/io/pictures/codecs.h"

namespace voxscope {
namespace {

struct Session {
  std::string_view unread;
  std::string written;
  std::string problem;
  png_structp png = nullptr;
  png_infop info = nullptr;
};

Session& session_of(png_structp png) {
  return *static_cast<Session*>(png_get_error_ptr(png));
}

void on_error(png_structp png, const char* message) {
  session_of(png).problem = message;
  png_longjmp(png, 1);
}

void on_warning(png_structp /*png*/, const char* /*message*/) {}

// libpng leaves `calls` by a jump when it fails, so they must make nothing that needs destroying.
template <class Calls>
bool succeeds(const Session& session, const Calls& calls) {
  if (session.info == nullptr) throw std::bad_alloc();
  if (setjmp(png_jmpbuf(session.png)) != 0) return false;
  calls(session.png, session.info);
  return true;
}

void read_bytes(png_structp png, png_bytep to, std::size_t count) {
  std::string_view& unread = session_of(png).unread;
  if (unread.copy(reinterpret_cast<char*>(to), count) < count) png_error(png, "they end early");
  unread.remove_prefix(count);
}

void read_pixels(png_structp png, png_infop info, const Tensor& pixels) {
  png_set_read_fn(png, nullptr, read_bytes);
  // Colour profiles and text change no pixel.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(png, info);
  png_set_packing(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  if (png_get_image_height(png, info) != pixels.extent(0) ||
      static_cast<Index>(png_get_rowbytes(png, info)) != pixels.stride(0) * size_of(pixels.dtype()))
    png_error(png, "the header changed");
  for (int pass = 0; pass < passes; ++pass) {
    for (Index y = 0; y < pixels.extent(0); ++y)
      png_read_row(png, reinterpret_cast<png_bytep>(pixels.address(y * pixels.stride(0))), nullptr);
  }
  png_read_end(png, nullptr);
}

Palette palette_of(png_structp png, png_infop info) {
  png_colorp colours = nullptr;
  png_bytep alphas = nullptr;
  int count = 0;
  int alpha_count = 0;
  png_get_PLTE(png, info, &colours, &count);
  png_get_tRNS(png, info, &alphas, &alpha_count, nullptr);
  Palette palette;
  for (int i = 0; i < count; ++i) {
    palette.push_back({colours[i].red, colours[i].green, colours[i].blue,
                       alphas != nullptr && i < alpha_count ? alphas[i] : std::uint8_t{255}});
  }
  return palette;
}

Palette decode(std::string_view bytes, const Tensor& pixels) {
  Session session{.unread = bytes};
  const auto end = [](Session* open) { png_destroy_read_struct(&open->png, &open->info, nullptr); };
  const std::unique_ptr<Session, decltype(end)> owner(&session);
  session.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &session, on_error, on_warning);
  session.info = png_create_info_struct(session.png);
  if (!succeeds(session, [&](png_structp png, png_infop info) { read_pixels(png, info, pixels); })) {
    fail(ErrorCode::bad_file, "the PNG data are truncated or corrupt ({}); copy or download the file again",
         session.problem);
  }
  return palette_of(session.png, session.info);
}

void write_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  session_of(png).written.append(reinterpret_cast<const char*>(bytes), count);
}

void write(const PngHeader& header, const Palette& palette, std::string_view rows, Sink& sink) {
  constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                             PNG_COLOR_TYPE_RGBA};
  constexpr std::size_t chunk_bytes = 1 << 20;
  std::vector<png_color> colours;
  std::vector<png_byte> alphas;
  for (const auto& [red, green, blue, alpha] : palette) {
    colours.push_back({red, green, blue});
    alphas.push_back(alpha);
  }
  while (!alphas.empty() && alphas.back() == 255) alphas.pop_back();

  Session session;
  session.written.reserve(rows.size() + rows.size() / 1024 + 2048);
  const auto end = [](Session* open) { png_destroy_write_struct(&open->png, &open->info); };
  const std::unique_ptr<Session, decltype(end)> owner(&session);
  session.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &session, on_error, on_warning);
  session.info = png_create_info_struct(session.png);
  const bool written = succeeds(session, [&](png_structp png, png_infop info) {
    png_set_write_fn(png, nullptr, write_bytes, [](png_structp) {});
    png_set_IHDR(png, info, header.width, header.height, header.bits,
                 header.indexed ? PNG_COLOR_TYPE_PALETTE : types[header.channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (header.indexed) png_set_PLTE(png, info, colours.data(), static_cast<int>(colours.size()));
    if (!alphas.empty()) png_set_tRNS(png, info, alphas.data(), static_cast<int>(alphas.size()), nullptr);
    png_write_info(png, info);
    for (std::size_t at = 0; at < rows.size(); at += chunk_bytes) {
      png_write_chunk(png, reinterpret_cast<png_const_bytep>("IDAT"),
                      reinterpret_cast<png_const_bytep>(&rows[at]), std::min(chunk_bytes, rows.size() - at));
    }
    png_write_chunk(png, reinterpret_cast<png_const_bytep>("IEND"), nullptr, 0);
  });
  if (!written)
    fail(ErrorCode::system, "the picture cannot be encoded ({}); save as .nii.gz", session.problem);
  sink.write_text(session.written);
}

}  // namespace
}  // namespace voxscope

const void* voxscope_module() {
  static const voxscope::PngCodec table{voxscope::decode, voxscope::write};
  return &table;
}
