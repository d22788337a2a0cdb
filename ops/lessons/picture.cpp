#include "ops/lessons/picture.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/data/axis_order.h"
#include "core/data/error.h"
#include "ops/resample/sampler.h"

namespace voxscope {
namespace {

// With x to the right, y down, and the slices along z.
SourcePtr facing(const SourcePtr& image, Plane plane) {
  const ImageInfo& info = image->info();
  if (std::ranges::contains(info.size, 1)) return as_upright_picture(image);
  const int which = std::to_underlying(plane);
  if (info.oriented)
    return reordered(image, *order_towards(info.geometry, std::array{"LPS", "LIP", "PIL"}.at(which)));
  return reordered(image, std::array<AxisOrder, 3>{{{{0, 1, 2}}, {{0, 2, 1}}, {{1, 2, 0}}}}.at(which));
}

Span span_around(Index middle, Index count, Index size) {
  const Index begin = std::clamp(middle - count / 2, Index{0}, size - count);
  return {begin, begin + count};
}

SourcePtr with_square_pixels(const SourcePtr& image) {
  const ImageInfo& info = image->info();
  const Vec3 spacing = info.geometry.spacing();
  const double longest = std::max(info.size[0] * spacing[0], info.size[1] * spacing[1]);
  const double pixel = std::max(std::min(spacing[0], spacing[1]), longest / longest_picture_side);
  ImageInfo small = info;
  small.dtype = DType::float32;
  std::array<Sampling, 3> samplings;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < 2)
      small.size[axis] = std::max<Index>(1, std::llround(info.size[axis] * spacing[axis] / pixel));
    const double step = static_cast<double>(info.size[axis]) / static_cast<double>(small.size[axis]);
    samplings[axis] = {info.size[axis], small.size[axis], (step - 1) / 2, step};
  }
  return resampled(image, small, {}, {0}, samplings);
}

// Eight-bit values are levels already. Others span the greys, but for the brightest thousandth.
void make_levels(std::span<float> values, const ImageInfo& info) {
  float low = 0;
  float high = 255;
  std::vector<float> known(std::from_range,
                           values | std::views::filter([&](float value) {
                             return std::isfinite(value) &&
                                    !(info.meaning.padding && info.meaning.padding->covers(value));
                           }));
  if (info.dtype != DType::uint8 && !known.empty()) {
    const auto bright = known.end() - 1 - std::ssize(known) / 1000;
    std::ranges::nth_element(known, bright);
    low = std::ranges::min(known);
    high = *bright > low ? *bright : std::ranges::max(known);
  }
  for (float& value : values) {
    const float share = (value - low) / (high - low);
    const float level = share > 0 ? std::round(255 * std::min(share, 1.0F)) : 0;
    value = info.inverted ? 255 - level : level;
  }
}

LessonPicturePtr cut(LessonPicture picture, Plane plane, std::optional<Index> slice) {
  const SourcePtr upright = facing(picture.image, plane);
  const ImageInfo& info = upright->info();
  picture.plane = plane;
  picture.slice_count = info.size[2];
  picture.slice_mm = info.geometry.spacing()[2];
  picture.slice = slice.value_or(info.size[2] / 2);
  if (picture.slice < 0 || picture.slice >= info.size[2])
    fail(ErrorCode::bad_argument, "there is no slice {}; use 0 to {}", picture.slice, info.size[2] - 1);

  const SourcePtr small = with_square_pixels(upright);
  Region region = small->info().region();
  region[frame_axis] = {0, 1};
  region[channel_axis] = {0, info.colour && info.channels >= 3 ? 3 : 1};
  region[z_axis] = span_around(picture.slice, std::min(most_slices, info.size[2]), info.size[2]);
  picture.middle = picture.slice - region[z_axis].begin;
  picture.levels = Tensor(DType::float32, shape_of(region));
  small->fill(region, picture.levels, {});
  make_levels(floats_of(picture.levels), info);
  return std::make_shared<LessonPicture>(std::move(picture));
}

}  // namespace

Span LessonPicture::slab(Index slices) const {
  return span_around(middle, slices, levels.extent(z_axis));
}

const std::vector<std::string>& plane_names() {
  static const std::vector<std::string> all{"axial", "coronal", "sagittal"};
  return all;
}

LessonPicturePtr named_picture(const std::string& name, Plane plane, std::optional<Index> slice) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, Plane>, LessonPicturePtr> usual;
  const std::scoped_lock lock(mutex);
  LessonPicturePtr& picture = usual[{name, plane}];
  if (!picture) {
    constexpr Index through_the_marker = 89;
    picture = cut({.name = name, .image = drawing(name)}, plane,
                  name == "head" && plane == Plane::axial ? std::optional(through_the_marker) : std::nullopt);
  }
  return !slice || slice == picture->slice ? picture : cut(*picture, plane, slice);
}

LessonPicturePtr own_picture(const std::filesystem::path& file, SourcePtr image, Plane plane,
                             std::optional<Index> slice) {
  return cut({.file = file, .image = std::move(image)}, plane, slice);
}

LessonPicturePtr another_slice(const LessonPicture& picture, Plane plane, std::optional<Index> slice) {
  return picture.name.empty() ? cut(picture, plane, slice) : named_picture(picture.name, plane, slice);
}

}  // namespace voxscope
