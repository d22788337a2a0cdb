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

/// The pages of a TIFF file but its thumbnails, through libtiff.
class Pages {
 public:
  /// Follows the whole chain of pages, and refuses a file that cannot hold them.
  explicit Pages(const std::filesystem::path& path);
  ~Pages();

  const std::vector<Page>& all() const { return pages_; }
  const Tags& tags() const { return tags_; }
  /// Decodes a page into a (y, x, samples) view.
  void read(Index page, const Tensor& pixels);

 private:
  class File;

  std::unique_ptr<File> file_;
  std::vector<Page> pages_;
  std::vector<std::uint64_t> offsets_;
  Tags tags_;
};

}  // namespace voxscope::tiff
