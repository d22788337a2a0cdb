#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/module.h"

// The tables of the modules that have TurboJPEG, CharLS, OpenJPEG and GDCM. None of them prints, and any
// number of threads may decode at once. A failure is the library's own words for it.
namespace voxscope::libraries {

/// What a stream says of its pixels.
struct Layout {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t samples = 1;
  int bits = 8;
  bool is_signed = false;
  /// The order is (samples, y, x), and not (y, x, samples).
  bool planar = false;

  int sample_bytes() const { return bits <= 8 ? 1 : bits <= 16 ? 2 : 4; }
};

/// Gives room for the pixels, or throws to refuse them. It is called once, before any is decoded.
using Allocate = std::function<std::span<std::byte>(const Layout&)>;
using Outcome = std::expected<void, std::string>;

using Decode = Outcome (*)(std::string_view stream, const Allocate& allocate);

struct Jpeg {
  static constexpr auto module = "jpeg";

  /// Grey or RGB; lossy of 8 or 12 bits, or lossless of up to 16. A warning counts as a failure, and after
  /// one the pixels are still filled in.
  Decode decode;
  /// Grey or RGB of 8 bits. Colour keeps its full resolution.
  std::expected<std::string, std::string> (*encode)(std::span<const std::byte> pixels, const Layout& layout,
                                                    int quality);
};

struct JpegLs {
  static constexpr auto module = "jpeg_ls";

  Decode decode;
};

struct Jpeg2000 {
  static constexpr auto module = "jpeg_2000";

  /// A bare code stream, with either block coder.
  Decode decode;
};

struct Attribute {
  std::uint32_t tag = 0;
  /// Such as "DS".
  std::string_view type;
  /// Unpadded, and little-endian if it is binary.
  std::string value;
  /// Of a sequence, whose type is "SQ".
  std::vector<std::vector<Attribute>> items;
};

struct DicomWriter {
  static constexpr auto module = "dicom_writer";

  /// A whole file, in explicit little-endian or else implicit. Attributes of group 2 go into its meta header.
  std::expected<std::string, std::string> (*encode)(std::span<const Attribute> attributes, bool implicit);
};

}  // namespace voxscope::libraries
