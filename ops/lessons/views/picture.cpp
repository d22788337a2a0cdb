#include "ops/lessons/views/picture.h"

#include <cmath>
#include <numbers>

#include "ops/contract/warping.h"
#include "ops/resample/regrid.h"

namespace voxscope {
namespace {

Tensor each_through(const Tensor& picture, double (*change)(double)) {
  Tensor changed(DType::float32, picture.shape());
  const Tensor given = picture.contiguous();
  std::ranges::transform(floats_of(given), floats_of(changed).begin(), change);
  return changed;
}

Tensor blended(const Tensor& picture, const Method& method,
               const std::function<Tensor(const Tensor&)>& blend) {
  return method.in_light ? each_through(blend(each_through(picture, light_of)), level_of)
                         : blend(picture).contiguous();
}

// From the pixels of a turned picture to where they come from.
Geometry turning(const Index3& size, double degrees) {
  const double cos = std::cos(degrees * std::numbers::pi / 180);
  const double sin = std::sin(degrees * std::numbers::pi / 180);
  Geometry geometry{.axes = {{{cos, sin, 0}, {-sin, cos, 0}, {0, 0, 1}}}};
  const Vec3 middle = 0.5 * (to_vec3(size) - Vec3{1, 1, 1});
  geometry.origin = middle - geometry.to_world(middle);
  return geometry;
}

Tensor pushed(const Image& input, double degrees) {
  const Index3& size = input.info.size;
  const Geometry forward = turning(size, -degrees);
  Tensor output(DType::float32, input.voxels.shape());
  fill_with(output, 0);
  for (Index i = 0; i < count_of(size); ++i) {
    const Vec3 landing = forward.to_world(to_vec3(index_at(i, size)));
    const Index3 nearest{static_cast<Index>(std::floor(landing[0] + 0.5 + voxel_tolerance)),
                         static_cast<Index>(std::floor(landing[1] + 0.5 + voxel_tolerance)), 0};
    if (!is_inside(nearest, size)) continue;
    for (Index plane = 0; plane < output.count(); plane += count_of(size))
      output.data<float>()[plane + flat_index(nearest, size)] = input.voxels.data<float>()[plane + i];
  }
  return output;
}

}  // namespace

void check_view(const PictureExercise& exercise) {
  check_side("input", exercise.from, longest_lesson_side);
  check_side("output", exercise.to, longest_lesson_side);
  check_methods(exercise.methods, exercise.use());
  const Index slices = exercise.picture->levels.extent(z_axis);
  for (const Method& method : exercise.methods) {
    demand(method.slices >= 1 && method.slices <= slices, "{} slices cannot be averaged here; use 1 to {}",
           method.slices, slices);
  }
  const Index3 size = exercise.picture->size();
  demand(exercise.from[0] <= size[0] && exercise.from[1] <= size[1],
         "the picture has {} pixels; use an input size up to that", describe_size(size));
  demand(std::abs(exercise.degrees) <= 360, "the turn is {} degrees; use -360 to 360", exercise.degrees);
  demand(exercise.turns >= 1 && exercise.turns <= most_turns, "there are {} turns; use 1 to {}",
         exercise.turns, most_turns);
}

void refit_view(PictureExercise& changed, const PictureExercise& /*before*/) {
  if (changed.degrees != 0) changed.to = changed.from;
  if (changed.degrees == 0) changed.turns = 1;
  refit_methods(changed.methods, changed.use());
}

void set_picture(PictureExercise& exercise, LessonPicturePtr picture) {
  const Vec3 size = to_vec3(picture->size());
  const bool was_shrunk = exercise.from != exercise.picture->size();
  const double share =
      was_shrunk ? std::min(1.0, std::ranges::max(exercise.from) / std::ranges::max(size)) : 1;
  Vec3 wanted{};
  for (int axis = 0; axis < 2; ++axis) {
    const double factor = static_cast<double>(exercise.to[axis]) / static_cast<double>(exercise.from[axis]);
    exercise.from[axis] = std::max<Index>(1, std::llround(share * size[axis]));
    wanted[axis] = factor * static_cast<double>(exercise.from[axis]);
  }
  const double fitting = std::min(1.0, longest_lesson_side / std::ranges::max(wanted));
  for (int axis = 0; axis < 2; ++axis)
    exercise.to[axis] = std::max<Index>(1, std::llround(fitting * wanted[axis]));
  for (Method& method : exercise.methods)
    method.slices = std::min(method.slices, picture->levels.extent(z_axis));
  exercise.picture = std::move(picture);
}

Span widest_slab(const PictureExercise& exercise) {
  return exercise.picture->slab(std::ranges::max(exercise.methods, {}, &Method::slices).slices);
}

Tensor picture_input(const PictureExercise& exercise, Index slices) {
  const LessonPicture& picture = *exercise.picture;
  const Tensor slab = picture.levels.slice(z_axis, picture.slab(slices));
  if (exercise.from == picture.size()) return slab.contiguous();
  AxisMaps maps = Resizing{Convention::linear_antialias, picture.size(), exercise.from}.maps();
  maps[2] = AxisMap::identity(slices);
  // In double, and with halves going up, so that every processor rounds to the same levels.
  const Tensor shrunk = mapped(Tensor::of(DType::float64, slab.shape(), slab.values()), maps);
  std::vector<double> levels = shrunk.values();
  for (double& level : levels) level = std::round(level + 1e-9);
  return Tensor::of(DType::float32, shrunk.shape(), levels);
}

Tensor unturned_result(const PictureExercise& exercise, const Method& method) {
  const auto [width, height, depth] = exercise.from;
  Tensor picture = picture_input(exercise, method.slices);
  if (method.slices > 1)
    picture =
        mapped(picture, Resizing{Convention::avg_pool, {width, height, method.slices}, exercise.from}.maps());
  if (exercise.degrees != 0) return picture;
  return blended(picture, method, [&](const Tensor& given) {
    return mapped(given, maps_of(method, exercise.resizing(method)), combination_of(method));
  });
}

Tensor turned_once(const Tensor& picture, double degrees, const Method& method) {
  return blended(picture, method, [&](const Tensor& given) {
    const Image input = image_of(given);
    if (method.push) return pushed(input, degrees);
    ImageInfo output = input.info;
    output.geometry = turning(output.size, degrees);
    return warped_source(array_source(input), output, {.kernel = &kernel_of(method), .antialias = false})
        ->read(output.region(), {});
  });
}

Tensor picture_result(const PictureExercise& exercise, const Method& method) {
  Tensor picture = unturned_result(exercise, method);
  for (Index turn = 0; turn < exercise.turn_count(); ++turn)
    picture = turned_once(picture, exercise.degrees, method);
  return picture;
}

double error_after_turns(const Tensor& input, const Tensor& result) {
  const Index width = input.extent(x_axis);
  const Index height = input.extent(y_axis);
  // The black around it creeps inwards with every blend.
  const double radius = std::max(1.0, 0.42 * std::min(width, height));
  double squares = 0;
  double count = 0;
  const float* before = input.data<float>();
  const float* after = result.data<float>();
  for (Index row = 0; row < input.count() / width; ++row) {
    const double down = row % height - (height - 1) / 2.0;
    for (Index x = 0; x < width; ++x, ++before, ++after) {
      const double across = x - (width - 1) / 2.0;
      if (across * across + down * down > radius * radius) continue;
      squares += (*before - *after) * (*before - *after);
      ++count;
    }
  }
  return std::sqrt(squares / count);
}

double light_of(double level) {
  return level <= 0.04045 * 255 ? level / 12.92 : 255 * std::pow((level / 255 + 0.055) / 1.055, 2.4);
}

double level_of(double light) {
  return light <= 0.0031308 * 255 ? light * 12.92 : 255 * (1.055 * std::pow(light / 255, 1 / 2.4) - 0.055);
}

}  // namespace voxscope
