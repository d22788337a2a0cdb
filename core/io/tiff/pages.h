#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/io/files/raw_voxels.h"
#include "core/io/pictures/picture.h"

namespace voxscope::tiff {

struct Page {
  Index width = 0;
  Index height = 0;
  Index samples = 1;
  int bits = 8;
  DType dtype = DType::uint8;
  bool colour = false;
  bool white_is_zero = false;

  bool operator==(const Page&) const = default;
};

/// What the first page says about the whole file.
struct Tags {
  std::string description;
  /// Pixels to the unit along x and y, or 0 if not given.
  std::array<double, 2> resolution{};
  int orientation = 1;
  Palette palette;
  std::endian byte_order = std::endian::little;
  /// Where the first page's pixels start, or -1 if they are compressed or tiled.
  Index plain_offset = -1;
};

/// The pages of a TIFF file but its thumbnails.
class Pages {
 public:
  virtual ~Pages() = default;

  virtual const std::vector<Page>& all() const = 0;
  virtual const Tags& tags() const = 0;
  /// Decodes a page into a (y, x, samples) view.
  virtual void read(Index page, const Tensor& pixels) = 0;
};

/// The table of the module that has libtiff.
struct Codec {
  static constexpr auto module = "tiff";

  /// Follows the whole chain of pages, and refuses a file that cannot hold them.
  std::unique_ptr<Pages> (*open)(const std::filesystem::path& path);
};

}  // namespace voxscope::tiff
