#include "ops/lessons/views/solution.h"

#include <algorithm>
#include <cmath>

#include "ops/sources/sources.h"
#include "ops/sources/zone_plate.h"

namespace voxscope {
namespace {

std::vector<double> pattern_values(const ArrayExercise& exercise) {
  const Index3& size = exercise.from;
  std::vector<double> values(size[0] * size[1]);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index3 cell = index_at(i, size);
    values[i] =
        exercise.pattern == TestPattern::zone_plate ? zone_plate_at(cell, size) : (cell[0] % 3 == 0 ? 1 : 0);
  }
  const Index shift = (exercise.shift % size[0] + size[0]) % size[0];
  for (auto row = values.begin(); row != values.end(); row += size[0])
    std::rotate(row, row + size[0] - shift, row + size[0]);
  return values;
}

std::string heading_for(const ArrayExercise& exercise, const CellAddress& place, const Solution& solution) {
  const int axes = exercise.axes;
  const std::string cell = (place.in_input ? "Input " : "Output ") +
                           (axes == 1 ? text("{}", place.index[0]) : index_text(place.index, axes));
  if (exercise.backward)
    return cell + (place.in_input ? " gathers its gradient" : " sends its gradient back");
  if (place.in_input) return cell + " goes to these outputs, with these weights";
  if (pools(solution.method.convention)) return cell + " covers a window";
  return cell + " samples position " + position_text(solution.sample_of(place.index), axes);
}

void take(Solution& solution, Explanation explanation, const CellAddress& place,
          const ArrayExercise& exercise) {
  for (const Tap& tap : explanation.taps) {
    solution.links.push_back(place.in_input ? Link{place.index, tap.index, tap.weight}
                                            : Link{tap.index, place.index, tap.weight});
  }
  // What an output sends back is its gradient times each weight.
  if (exercise.backward && explanation.backward) {
    for (Tap& tap : explanation.taps) tap.weight *= explanation.value.value();
  }
  solution.sum = written_out(explanation, exercise.axes, 9);
}

void explain_point(Solution& solution, const ArrayExercise& exercise, const Tensor& corners) {
  const Vec3& point = exercise.point.value();
  const Combination combination = combination_of(solution.method);
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) maps[axis] = point_map(solution.method, {2, 1, point[axis]}, 1);
  const ExplainedStep step{array_source(image_of(corners)),
                           array_source(image_of(mapped(corners, maps, combination))),
                           mapped_stencil(maps, combination)};
  const Explanation explanation = explain_output(step, {});
  take(solution, explanation, {}, exercise);
  solution.at_point = explanation.value;
  solution.heading = "The point is at " + position_text(point, 3);
}

}  // namespace

bool Solution::is_false_label(double output) const {
  return !std::ranges::contains(inputs, output);
}

double Solution::sample_at(int axis, Index output) const {
  if (pools(resizing.convention)) {
    const Span window = pool_windows(resizing.from[axis], resizing.to[axis], {output, output + 1}).front();
    return static_cast<double>(window.begin + window.end - 1) / 2;
  }
  // Plain nearest counts from the first cell's left edge.
  return resizing.position(axis, static_cast<double>(output)) -
         (method.convention == Convention::nearest ? 0.5 : 0);
}

Solution solve(const ArrayExercise& exercise, const Method& method) {
  const Resizing resizing = exercise.resizing(method);
  const AxisMaps maps = exercise.backward ? transposed(maps_of(method, resizing)) : maps_of(method, resizing);
  Image given =
      image_of(stored_as(method.dtype, exercise.values.empty() ? pattern_values(exercise) : exercise.values,
                         exercise.given_size()));
  Image result = image_of(mapped(given.voxels, maps, combination_of(method)));
  if (exercise.labels) {
    const Tensor whole(DType::int32, result.voxels.shape());
    dispatch(Cast{result.voxels, whole}, {});
    result = image_of(whole);
  }
  Solution solution{method, resizing, given.voxels.values(), result.voxels.values()};
  if (exercise.backward) std::swap(solution.inputs, solution.outputs);

  if (exercise.point && !pools(method.convention)) {
    explain_point(solution, exercise, given.voxels);
  } else if (const std::optional<CellAddress>& place = exercise.chosen) {
    Vec3 step = to_vec3(exercise.from);
    for (int axis = 0; axis < 3; ++axis) step[axis] /= static_cast<double>(exercise.to[axis]);
    (exercise.backward ? given : result).info.geometry = Geometry{}.sampled(resizing.position({}), step);
    const ExplainedStep wired{array_source(given), array_source(result),
                              mapped_stencil(maps, combination_of(method))};
    const bool computed = place->in_input == exercise.backward;
    take(solution, (computed ? explain_output : explain_input)(wired, place->index, {}), *place, exercise);
    solution.heading = heading_for(exercise, *place, solution);
  }
  return solution;
}

std::vector<double> curve_of(const Solution& solution, Index count) {
  const Resizing& resizing = solution.resizing;
  if (pools(resizing.convention)) return {};
  const Index cells = resizing.from[0];
  const Sampling dense{cells, count, -0.5, static_cast<double>(cells) / static_cast<double>(count - 1)};
  const AxisMap map =
      point_map(solution.method, dense, widening_of(solution.method, sampling_of(resizing, 0)));
  return mapped(stored_as(DType::float64, solution.inputs, resizing.from),
                {map, AxisMap::identity(1), AxisMap::identity(1)}, combination_of(solution.method))
      .values();
}

}  // namespace voxscope
