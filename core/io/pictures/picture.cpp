#include "core/io/pictures/picture.h"

#include <algorithm>
#include <utility>

#include "core/data/error.h"
#include "core/io/arrays/array_axes.h"
#include "core/io/files/bytes.h"
#include "core/io/files/raw_voxels.h"

namespace voxscope {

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

ImageFile picture_file(DType dtype, const Shape& shape, int orientation,
                       const std::function<Image(const Context&)>& decode) {
  check_pixel_count(shape[1], shape[0]);
  const ImageInfo stored{
      .size = {shape[1], shape[0], 1}, .channels = shape[2], .dtype = dtype, .colour = shape[2] > 1};
  return {.header = upright(stored, orientation), .read = [=](const Context& context) {
            context.require_memory(stored.byte_size(), "a picture, which must be read whole,");
            Image image = upright(decode(context), orientation);
            image.info.is_picture = true;
            context.report(1);
            return OpenedImage{array_source(image)};
          }};
}

Image image_from_pixels(const Tensor& pixels) {
  Image image = image_from_array(pixels, "yxc");
  image.info.colour = image.info.channels > 1;
  return image;
}

Tensor pixels_of(const Source& source, const Context& context) {
  const ImageInfo& info = source.info();
  // The pixels, their filtered rows, and the encoded file.
  context.require_memory(3 * info.byte_size(), "a picture, which must be written whole,");
  const Tensor pixels(info.dtype, {1, 1, info.size[1], info.size[0], info.channels});
  source.fill(info.region(), as_image_axes(pixels, stored_axes(ChannelOrder::within_voxels)), context);
  return pixels.reshape({info.size[1], info.size[0], info.channels});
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

ImageInfo upright(ImageInfo info, int orientation) {
  if (orientation < 5 || orientation > 8) return info;
  std::swap(info.size[0], info.size[1]);
  std::swap(info.geometry.axes[0][0], info.geometry.axes[1][1]);
  return info;
}

Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  image.info = upright(image.info, orientation);
  if (orientation >= 5)
    image.voxels = image.voxels.permute({frame_axis, channel_axis, z_axis, x_axis, y_axis});
  const int turn = (orientation - 1) % 4;
  std::vector<int> mirrored;
  if (turn == 1 || turn == 2) mirrored.push_back(x_axis);
  if (turn == 2 || turn == 3) mirrored.push_back(y_axis);
  if (mirrored.empty()) return image;
  const Tensor stored = std::exchange(image.voxels, Tensor(image.voxels.dtype(), image.voxels.shape()));
  copy(stored, image.voxels, mirrored);
  return image;
}

}  // namespace voxscope
