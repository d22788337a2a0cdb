#include <charls/charls.h>

#include "core/io/libraries.h"

namespace voxscope::libraries {
namespace {

Outcome decode_jpeg_ls(std::string_view stream, const Allocate& allocate) {
  try {
    charls::jpegls_decoder decoder;
    decoder.source(stream).read_header();
    const charls::frame_info frame = decoder.frame_info();
    const std::span<std::byte> pixels =
        allocate({.rows = frame.height,
                  .columns = frame.width,
                  .samples = frame.component_count,
                  .bits = frame.bits_per_sample,
                  .planar = decoder.interleave_mode() == charls::interleave_mode::none});
    decoder.decode(pixels.data(), pixels.size());
    return {};
  } catch (const charls::jpegls_error& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace
}  // namespace voxscope::libraries

const void* voxscope_module() {
  static const voxscope::libraries::JpegLs table{voxscope::libraries::decode_jpeg_ls};
  return &table;
}
