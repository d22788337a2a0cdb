#pragma once

#include <filesystem>
#include <optional>

#include "core/data/source.h"

// The photographs and slices that lessons work on.
namespace voxscope {

enum class Plane { axial, coronal, sagittal };

/// A larger picture is shrunk to this, so that five methods keep up with the pointer.
constexpr Index longest_picture_side = 256;
constexpr Index most_slices = 12;

struct LessonPicture {
  /// One of `picture_names`, or else the teacher's file.
  std::string name;
  std::filesystem::path file;
  SourcePtr image;

  Plane plane = Plane::axial;
  /// Counted from the feet, the front or the patient's right.
  Index slice = 0;
  Index slice_count = 1;
  double slice_mm = 1;

  /// Whole numbers from 0 to 255 in float32, grey or RGB, upright and with square pixels. They are of the
  /// slices around the chosen one, which is number `middle` here.
  Tensor levels;
  Index middle = 0;

  Index3 size() const { return {levels.extent(x_axis), levels.extent(y_axis), 1}; }
  /// Where in `levels` so many slices around the chosen one lie.
  Span slab(Index slices) const;
};

using LessonPicturePtr = std::shared_ptr<const LessonPicture>;

const std::vector<std::string>& plane_names();
const std::vector<std::string>& picture_names();

/// One that Voxscope draws itself.
LessonPicturePtr named_picture(const std::string& name, Plane plane = Plane::axial,
                               std::optional<Index> slice = {});
/// Of the image in `file`. A scan gives its middle slice unless another is chosen.
LessonPicturePtr own_picture(const std::filesystem::path& file, SourcePtr image, Plane plane = Plane::axial,
                             std::optional<Index> slice = {});
LessonPicturePtr another_slice(const LessonPicture& picture, Plane plane, std::optional<Index> slice);

/// The image behind one of `picture_names`.
SourcePtr drawing(const std::string& name);

/// The values of a contiguous float32 tensor.
inline std::span<float> floats_of(const Tensor& tensor) {
  return {tensor.data<float>(), static_cast<std::size_t>(tensor.count())};
}

}  // namespace voxscope
