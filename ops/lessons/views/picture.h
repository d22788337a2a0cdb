#pragma once

#include "ops/lessons/cells.h"
#include "ops/lessons/method.h"
#include "ops/lessons/picture.h"

// What the kernels make of a picture. Tensors are contiguous float32, with the five image axes.
namespace voxscope {

constexpr Index most_turns = 72;

/// A picture that is shrunk to `from`, and then resized or turned.
struct PictureExercise {
  LessonPicturePtr picture;
  Index3 from{1, 1, 1};
  Index3 to{1, 1, 1};
  /// With these it keeps its size, and is turned so many times over.
  double degrees = 0;
  Index turns = 1;
  /// Its middle, as shares of the width and the height.
  std::optional<Vec3> magnifier;
  bool spectrum = false;
  std::vector<Method> methods{1};

  Index turn_count() const { return degrees == 0 ? 0 : turns; }
  MethodUse use() const { return {.at_points = degrees != 0, .turns = degrees != 0}; }
  Resizing resizing(const Method& method) const { return {method.convention, from, to}; }
  bool operator==(const PictureExercise&) const = default;
};

void check_view(const PictureExercise& exercise);
void refit_view(PictureExercise& changed, const PictureExercise& before);

/// Puts another picture in. It is shrunk first if the last one was, and resized by the same factors.
void set_picture(PictureExercise& exercise, LessonPicturePtr picture);

/// Of the slices that any method reads.
Span widest_slab(const PictureExercise& exercise);

/// So many slices of the picture, in whole levels, at the exercise's input size.
Tensor picture_input(const PictureExercise& exercise, Index slices = 1);

/// A method's result before any turn. Levels are neither rounded nor clipped.
Tensor unturned_result(const PictureExercise& exercise, const Method& method);
/// Anticlockwise about the middle, with black wherever nothing arrives.
Tensor turned_once(const Tensor& picture, double degrees, const Method& method);
Tensor picture_result(const PictureExercise& exercise, const Method& method);

/// The root mean square difference inside the disc that turning never cuts off.
double error_after_turns(const Tensor& input, const Tensor& result);

// Between an sRGB level and the light that it stands for, both from 0 to 255.
double light_of(double level);
double level_of(double light);

}  // namespace voxscope
