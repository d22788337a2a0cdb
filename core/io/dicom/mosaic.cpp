#include "core/io/dicom/mosaic.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/dicom/placement.h"
#include "core/io/dicom/siemens_header.h"

namespace voxscope::dicom {
namespace {

constexpr double max_tiles = 4096;

// Row by row, with as many across as a square that holds them all would have.
std::vector<Slice> cut_tiles(const Slice& picture, double count, bool square) {
  const SliceFile& file = *picture.file;
  const double side = std::ceil(std::sqrt(count));
  const double rows = square ? side : std::ceil(count / side);
  if (!(count >= 1 && count <= max_tiles) || count != std::floor(count) ||
      side > static_cast<double>(file.columns) || rows > static_cast<double>(file.rows)) {
    fail(ErrorCode::bad_file,
         "the header is corrupt: it claims {} slices in a mosaic of {} x {} pixels; export the series again",
         count, file.columns, file.rows);
  }
  const auto across = static_cast<Index>(side);
  const auto down = static_cast<Index>(rows);
  const Index width = file.columns / across;
  const Index height = file.rows / down;
  std::vector<Slice> tiles(static_cast<Index>(count), picture);
  for (Index i = 0; Slice& tile : tiles) {
    tile.columns = width;
    tile.rows = height;
    // Each row of tiles takes an equal share of the pixels, as it does for dcm2niix.
    tile.first_pixel = i / across * (file.rows * file.columns / down) + i % across * width;
    if (width * across != file.columns || height * down != file.rows) {
      tile.notices.emplace_back(
          NoticeCode::uncertain_geometry,
          "the mosaic does not divide evenly into its slices, as if it had been resized; they may be "
          "misplaced");
    }
    ++i;
  }
  return tiles;
}

std::vector<Slice> siemens_tiles(Slice picture) {
  const Elements& elements = *picture.elements;
  const SiemensHeader header = read_siemens_header(elements.bytes(Tag::siemens_image_header));
  const double count = elements.number(Tag::siemens_tile_count, header.tile_count.value_or(0));
  if (count == 0 || !picture.is_placed() || !picture.pixel_spacing) {
    fail(ErrorCode::bad_file,
         "this Siemens mosaic does not say how many slices it has, or where they lie; export it again with "
         "its "
         "private elements, or try dcm2niix");
  }
  if (header.tile_count.value_or(count) != count) {
    fail(ErrorCode::bad_file,
         "the header is corrupt: it gives the mosaic both {} and {} slices; export the series again", count,
         *header.tile_count);
  }
  const Vec3 normal = picture.normal();
  // Siemens numbers slices towards the patient's left, back or head, whichever is nearest.
  double along = *std::ranges::max_element(normal, {}, [](double part) { return std::abs(part); });
  if (header.normal && length(*header.normal) > 0) {
    along = dot(*header.normal, normal);
  } else {
    picture.notices.emplace_back(
        NoticeCode::uncertain_geometry,
        "the mosaic has lost the header that gives the order of its slices, so the scanner's usual order is "
        "assumed");
  }
  std::vector<Slice> tiles = cut_tiles(picture, count, true);
  // The stated position is that of the whole mosaic's corner, were it centred on the first slice.
  const double margin = (1 - 1 / std::ceil(std::sqrt(count))) / 2;
  const auto [x_step, y_step] = *picture.pixel_spacing;
  const Vec3 corner =
      *picture.position +
      margin * static_cast<double>(picture.file->columns) * x_step * picture.orientation->front() +
      margin * static_cast<double>(picture.file->rows) * y_step * picture.orientation->back();
  if (!(length(corner) < 1e9))
    fail(ErrorCode::bad_file, "Pixel Spacing (0028,0030) is corrupt: it is far too large");
  for (double i = 0; Slice& tile : tiles)
    tile.position = corner + i++ * std::copysign(picture.thickness, along) * normal;
  return tiles;
}

std::vector<Slice> uih_tiles(const Slice& picture) {
  const std::span<const Elements> items = picture.elements->items(Tag::uih_tiles);
  const auto described = static_cast<double>(items.size());
  const double count = picture.elements->number(Tag::uih_tile_count, described);
  if (items.empty() || count != described) {
    fail(ErrorCode::bad_file,
         "this UIH grid claims {} slices, and gives the positions of {} in (0065,1051); export it again with "
         "its "
         "private elements",
         count, described);
  }
  std::vector<Slice> tiles = cut_tiles(picture, count, false);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    Slice own{.file = picture.file, .elements = &items[i]};
    read_placement(own);
    if (!own.position || !picture.orientation)
      fail(ErrorCode::bad_file,
           "slice {} of this UIH grid has no position or orientation; export the series again", i + 1);
    tiles[i].position = own.position;
  }
  return tiles;
}

}  // namespace

std::vector<Slice> tiles_of(const Slice& picture) {
  const std::string_view type = picture.elements->words(Tag::image_type);
  if (type.contains("VFRAME")) return uih_tiles(picture);
  if (type.contains("MOSAIC")) return siemens_tiles(picture);
  return {picture};
}

}  // namespace voxscope::dicom
