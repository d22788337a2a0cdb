#include <openjpeg.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/io/libraries.h"

namespace voxscope::libraries {
namespace {

struct Cursor {
  std::string_view bytes;
  std::size_t position = 0;
};

OPJ_SIZE_T read_bytes(void* to, OPJ_SIZE_T wanted, void* data) {
  Cursor& cursor = *static_cast<Cursor*>(data);
  if (cursor.position >= cursor.bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
  const std::size_t count = cursor.bytes.copy(static_cast<char*>(to), wanted, cursor.position);
  cursor.position += count;
  return count;
}

OPJ_BOOL seek_to(OPJ_OFF_T position, void* data) {
  Cursor& cursor = *static_cast<Cursor*>(data);
  if (position < 0 || position > std::ssize(cursor.bytes)) return OPJ_FALSE;
  cursor.position = position;
  return OPJ_TRUE;
}

OPJ_OFF_T skip_bytes(OPJ_OFF_T count, void* data) {
  const auto position = static_cast<OPJ_OFF_T>(static_cast<Cursor*>(data)->position);
  return seek_to(position + count, data) == OPJ_TRUE ? count : -1;
}

void keep_first_line(const char* message, void* data) {
  std::string& kept = *static_cast<std::string*>(data);
  if (kept.empty()) kept.assign(message, std::strcspn(message, "\n"));
}

// A component that is stored at a lower resolution repeats its samples.
template <class Sample>
void copy_planes(const opj_image_t& image, const Layout& layout, std::span<std::byte> pixels) {
  auto* to = reinterpret_cast<Sample*>(pixels.data());
  for (const opj_image_comp_t& plane : std::span(image.comps, image.numcomps)) {
    for (std::int64_t y = 0; y < layout.rows; ++y, to += layout.columns) {
      const OPJ_INT32* row = plane.data + std::min<std::int64_t>(y / plane.dy, plane.h - 1) * plane.w;
      if (plane.w == layout.columns) {
        std::copy_n(row, plane.w, to);
        continue;
      }
      for (std::int64_t x = 0; x < layout.columns; ++x)
        to[x] = static_cast<Sample>(row[std::min<std::int64_t>(x / plane.dx, plane.w - 1)]);
    }
  }
}

Outcome decode_jpeg_2000(std::string_view stream, const Allocate& allocate) {
  Cursor cursor{stream};
  std::string problem;
  const std::unique_ptr<opj_stream_t, decltype(&opj_stream_destroy)> input(
      opj_stream_create(1 << 16, OPJ_TRUE), opj_stream_destroy);
  const std::unique_ptr<opj_codec_t, decltype(&opj_destroy_codec)> codec(opj_create_decompress(OPJ_CODEC_J2K),
                                                                         opj_destroy_codec);
  if (!input || !codec) return std::unexpected("there is no memory for the decoder");
  opj_stream_set_user_data(input.get(), &cursor, nullptr);
  opj_stream_set_user_data_length(input.get(), stream.size());
  opj_stream_set_read_function(input.get(), read_bytes);
  opj_stream_set_seek_function(input.get(), seek_to);
  opj_stream_set_skip_function(input.get(), skip_bytes);
  opj_set_error_handler(codec.get(), keep_first_line, &problem);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);

  // Cut streams are refused by default. Asking for strict mode would also drop, in silence, the last
  // tile-part of streams that count them one short.
  opj_image_t* header = nullptr;
  const bool opened = opj_setup_decoder(codec.get(), &parameters) == OPJ_TRUE &&
                      opj_read_header(input.get(), codec.get(), &header) == OPJ_TRUE;
  const std::unique_ptr<opj_image_t, decltype(&opj_image_destroy)> image(header, opj_image_destroy);
  if (!opened) return std::unexpected(problem);
  const Layout layout{.rows = image->comps[0].h,
                      .columns = image->comps[0].w,
                      .samples = image->numcomps,
                      .bits = static_cast<int>(image->comps[0].prec),
                      .is_signed = image->comps[0].sgnd != 0,
                      .planar = true};
  const std::span<std::byte> pixels = allocate(layout);
  if (opj_decode(codec.get(), input.get(), header) != OPJ_TRUE ||
      opj_end_decompress(codec.get(), input.get()) != OPJ_TRUE) {
    return std::unexpected(problem);
  }
  const opj_image_comp_t& first = image->comps[0];
  const auto is_unusable = [&](const opj_image_comp_t& plane) {
    return plane.data == nullptr || plane.w == 0 || plane.h == 0 || plane.prec > first.prec;
  };
  if (first.dx != 1 || first.dy != 1 ||
      std::ranges::any_of(std::span(image->comps, image->numcomps), is_unusable))
    return std::unexpected("its components do not make one picture");
  const auto copy = layout.bits <= 8    ? copy_planes<std::uint8_t>
                    : layout.bits <= 16 ? copy_planes<std::uint16_t>
                                        : copy_planes<std::uint32_t>;
  copy(*image, layout, pixels);
  return {};
}

}  // namespace
}  // namespace voxscope::libraries

const void* voxscope_module() {
  static const voxscope::libraries::Jpeg2000 table{voxscope::libraries::decode_jpeg_2000};
  return &table;
}
