#include <turbojpeg.h>

#include <memory>

#include "core/io/libraries.h"

namespace voxscope::libraries {
namespace {

using Handle = std::unique_ptr<void, decltype(&tj3Destroy)>;

// Each scan of a progressive stream is a pass over the whole picture, and can take only a few bytes.
constexpr int max_scans = 500;

std::unexpected<std::string> failure(const Handle& handle) {
  return std::unexpected<std::string>(tj3GetErrorStr(handle.get()));
}

Outcome decode_jpeg(std::string_view stream, const Allocate& allocate) {
  const Handle handle(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  void* const decoder = handle.get();
  const auto* bytes = reinterpret_cast<const unsigned char*>(std::span(stream).data());
  if (!handle || tj3Set(decoder, TJPARAM_SCANLIMIT, max_scans) != 0 ||
      tj3DecompressHeader(decoder, bytes, stream.size()) != 0) {
    return failure(handle);
  }
  const bool grey = tj3Get(decoder, TJPARAM_COLORSPACE) == TJCS_GRAY;
  const Layout layout{.rows = tj3Get(decoder, TJPARAM_JPEGHEIGHT),
                      .columns = tj3Get(decoder, TJPARAM_JPEGWIDTH),
                      .samples = grey ? 1 : 3,
                      .bits = tj3Get(decoder, TJPARAM_PRECISION)};
  if (layout.rows < 1 || layout.columns < 1) return std::unexpected("the stream holds no picture");
  void* const pixels = allocate(layout).data();
  const auto run =
      [&]<class Sample>(int (*decompress)(tjhandle, const unsigned char*, size_t, Sample*, int, int)) {
        return decompress(decoder, bytes, stream.size(), static_cast<Sample*>(pixels), 0,
                          grey ? TJPF_GRAY : TJPF_RGB);
      };
  const int status = layout.bits <= 8    ? run(tj3Decompress8)
                     : layout.bits <= 12 ? run(tj3Decompress12)
                                         : run(tj3Decompress16);
  if (status != 0) return failure(handle);
  return {};
}

std::expected<std::string, std::string> encode_jpeg(std::span<const std::byte> pixels, const Layout& layout,
                                                    int quality) {
  const Handle handle(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  const bool grey = layout.samples == 1;
  if (!handle || tj3Set(handle.get(), TJPARAM_QUALITY, quality) != 0 ||
      tj3Set(handle.get(), TJPARAM_SUBSAMP, grey ? TJSAMP_GRAY : TJSAMP_444) != 0) {
    return failure(handle);
  }
  unsigned char* stream = nullptr;
  std::size_t size = 0;
  const int status = tj3Compress8(handle.get(), reinterpret_cast<const unsigned char*>(pixels.data()),
                                  static_cast<int>(layout.columns), 0, static_cast<int>(layout.rows),
                                  grey ? TJPF_GRAY : TJPF_RGB, &stream, &size);
  const std::unique_ptr<void, decltype(&tj3Free)> owner(stream, tj3Free);
  if (status != 0) return failure(handle);
  return std::string(reinterpret_cast<const char*>(stream), size);
}

}  // namespace
}  // namespace voxscope::libraries

const void* voxscope_module() {
  static const voxscope::libraries::Jpeg table{voxscope::libraries::decode_jpeg,
                                               voxscope::libraries::encode_jpeg};
  return &table;
}
