#include "core/io/pictures/picture.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/data/error.h"
#include "core/io/arrays/array_axes.h"
#include "core/io/files/bytes.h"
#include "core/io/properties.h"

namespace voxscope {
namespace {

constexpr Index max_pixels = Index{1} << 30;

// A mask is made of regions, and a photograph of specks. Counting runs rather than pixels keeps a plain
// background out of the verdict.
bool looks_like_photograph(std::span<const std::uint8_t> indices, Index colours) {
  Index runs = 0;
  Index specks = 0;
  for (auto start = indices.begin(); start != indices.end(); ++runs) {
    const auto end = std::find_if(start, indices.end(), [&](std::uint8_t index) { return index != *start; });
    specks += end - start == 1 ? 1 : 0;
    start = end;
  }
  return colours > 8 && runs > 256 && 3 * specks > runs;
}

}  // namespace

void check_pixel_count(Index width, Index height) {
  if (width < 1 || height < 1)
    fail(ErrorCode::bad_file, "the picture is empty or corrupt: it is {} x {}", width, height);
  if (width > max_pixels / height) {
    fail(ErrorCode::too_large, "{} x {} pixels is too large; a picture may have at most 2^30", width, height);
  }
}

void require_picture(const ImageInfo& info, std::string_view format, Index max_side) {
  if (info.size[2] > 1 || info.frames > 1) {
    fail(ErrorCode::bad_argument,
         "{} holds one 2D picture, and this has {} slices and {} frames; save as .nii.gz", format,
         info.size[2], info.frames);
  }
  if (std::max(info.size[0], info.size[1]) > max_side) {
    fail(ErrorCode::too_large, "{} pixels is too large for {}, which takes {} a side; save as .nii.gz",
         describe_size(info.size), format, max_side);
  }
  check_pixel_count(info.size[0], info.size[1]);
}

Image image_from_pixels(const Tensor& pixels) {
  Image image = image_from_array(pixels, "yxc");
  image.info.colour = image.info.channels > 1;
  return image;
}

Tensor pixels_of(const Source& source, const Context& context) {
  const ImageInfo& info = source.info();
  // The voxels, the same with their colours interleaved, and the encoded file.
  context.require_memory(3 * info.byte_size(), "a picture, which must be written whole,");
  return source.read(info.region(), context)
      .permute({frame_axis, z_axis, y_axis, x_axis, channel_axis})
      .reshape({info.size[1], info.size[0], info.channels});
}

int exif_orientation(std::string_view exif) {
  constexpr int orientation_tag = 0x112;
  const std::endian order = exif.starts_with("MM") ? std::endian::big : std::endian::little;
  const Index directory = integer_at<std::uint32_t>(exif, 4, order);
  for (Index i = 0; i < integer_at<std::uint16_t>(exif, directory, order); ++i) {
    const Index entry = directory + 2 + 12 * i;
    if (integer_at<std::uint16_t>(exif, entry, order) == orientation_tag) {
      return integer_at<std::uint16_t>(exif, entry + 8, order);
    }
  }
  return 1;
}

Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  if (orientation >= 5) {
    image.voxels = image.voxels.permute({frame_axis, channel_axis, z_axis, x_axis, y_axis});
    image.info.set_shape(image.voxels.shape());
    std::swap(image.info.geometry.axes[0][0], image.info.geometry.axes[1][1]);
  }
  const int turn = (orientation - 1) % 4;
  std::vector<int> mirrored;
  if (turn == 1 || turn == 2) mirrored.push_back(x_axis);
  if (turn == 2 || turn == 3) mirrored.push_back(y_axis);
  if (mirrored.empty()) return image;
  const Tensor stored = std::exchange(image.voxels, Tensor(image.voxels.dtype(), image.voxels.shape()));
  copy(stored, image.voxels, mirrored);
  return image;
}

Image apply_palette(Image indices, const Palette& palette, const ReadOptions& options) {
  const Tensor stored = indices.voxels.contiguous();
  const std::span<const std::uint8_t> values(stored.data<std::uint8_t>(), stored.count());
  std::array<bool, 256> used{};
  for (const std::uint8_t index : values) used[index] = true;
  bool grey = true;
  bool opaque = true;
  bool identity = true;
  for (std::size_t index = 0; index < used.size(); ++index) {
    if (!used[index]) continue;
    if (index >= palette.size())
      fail(ErrorCode::bad_file, "the picture is corrupt: its palette has no colour {}", index);
    const auto [red, green, blue, alpha] = palette[index];
    grey &= red == green && red == blue;
    opaque &= alpha == 255;
    identity &= grey && red == index;
  }
  // This is how BMP stores any grey picture, so it says nothing about the kind.
  if (identity) return indices;

  const bool photograph = looks_like_photograph(values, std::ranges::count(used, true));
  if (options.kind.value_or(photograph ? Kind::image : Kind::labels) == Kind::labels) {
    indices.info.set_kind(Kind::labels, "its pixels are indices into a palette");
    indices.info.meaning.palette = palette;
    return indices;
  }
  ImageInfo& info = indices.info;
  info.channels = (grey ? 1 : 3) + (opaque ? 0 : 1);
  info.colour = info.channels > 1;
  const Tensor colours(DType::uint8, {info.channels, info.frames, info.size[2], info.size[1], info.size[0]});
  auto* next = colours.data<std::uint8_t>();
  for (Index channel = 0; channel < info.channels; ++channel) {
    const Index component = !opaque && channel == info.channels - 1 ? 3 : channel;
    for (const std::uint8_t index : values) *next++ = palette[index][component];
  }
  indices.voxels = colours.permute({channel_axis, frame_axis, z_axis, y_axis, x_axis});
  return indices;
}

Palette palette_to_write(const ImageInfo& info, DType dtype) {
  if (!has(info, Property::palette) || dtype != DType::uint8 || info.channels > 1) return {};
  return {std::from_range, std::views::take(info.meaning.palette, 256)};
}

}  // namespace voxscope
