#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/data/error.h"
#include "core/io/image_file.h"

// What the 2D formats share. "Pixels" are a tensor with the axes (y, x, channels).
namespace voxscope {

constexpr Index max_picture_file_bytes = Index{1} << 30;

/// Refuses an empty picture and one of more than 2^30 pixels. Call it before allocating.
inline void check_pixel_count(Index width, Index height) {
  if (width < 1 || height < 1)
    fail(ErrorCode::bad_file, "the picture is empty or corrupt: it is {} x {}", width, height);
  if (width > (Index{1} << 30) / height) {
    fail(ErrorCode::too_large, "{} x {} pixels is too large; a picture may have at most 2^30", width, height);
  }
}

/// Refuses to write an image that is not one picture of at most `max_side` pixels a side.
void require_picture(const ImageInfo& info, std::string_view format, Index max_side);

/// A picture whose stored pixels have `shape`. `decode` gives them once they are known to fit in memory, and
/// they are then turned as `orientation` asks.
ImageFile picture_file(DType dtype, const Shape& shape, int orientation,
                       const std::function<Image(const Context&)>& decode);

Image image_from_pixels(const Tensor& pixels);
/// Contiguous.
Tensor pixels_of(const Source& source, const Context& context);

/// The orientation, from 1 to 8, that an EXIF block states. 1 if it states none.
int exif_orientation(std::string_view exif);
/// Turns and mirrors every slice as an EXIF or TIFF orientation asks.
Image upright(Image image, int orientation);
ImageInfo upright(ImageInfo info, int orientation);

using Palette = std::vector<Rgba>;

/// What an image of uint8 palette indices stands for. A mask keeps them as labels, and a photograph, whose
/// indices mean nothing, becomes its colours or greys.
Image apply_palette(Image indices, const Palette& palette, const ReadOptions& options);

/// Empty unless the image has a palette, and is stored as one channel of bytes.
Palette palette_to_write(const ImageInfo& info, DType dtype);

}  // namespace voxscope
