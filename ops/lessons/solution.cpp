#include "ops/lessons/solution.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/pipeline/evaluator.h"
#include "ops/contract/sampling.h"
#include "ops/filters/filters.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Shape shape_for(const Index3& size) {
  return {1, 1, size[2], size[1], size[0]};
}

Tensor stored(const std::vector<double>& values, const Index3& size, DType dtype) {
  Tensor rounded(dtype, shape_for(size));
  dispatch(Cast{Tensor::of(DType::float64, rounded.shape(), values), rounded, Overflow::to_infinity}, {});
  return rounded;
}

std::vector<double> pattern_values(const Exercise& exercise) {
  const Index3& size = exercise.from;
  std::vector<double> values(size[0] * size[1]);
  if (exercise.pattern == TestPattern::zone_plate) {
    const Step step{&filter_named("pattern"),
                    {{{"type", "zone-plate"}, {"size", Numbers(size.begin(), size.end())}}}};
    const SourcePtr plate = Evaluator().apply(step, nullptr).image;
    values = plate->read(plate->info().region(), {}).values();
  } else {
    for (Index i = 0; i < std::ssize(values); ++i) values[i] = i % size[0] % 3 == 0 ? 1 : 0;
  }
  const Index shift = (exercise.shift % size[0] + size[0]) % size[0];
  for (auto row = values.begin(); row != values.end(); row += size[0])
    std::rotate(row, row + size[0] - shift, row + size[0]);
  return values;
}

Tensor mapped(const Tensor& given, AxisMaps maps) {
  Tensor result(given.dtype(),
                shape_for({maps[0].output_size(), maps[1].output_size(), maps[2].output_size()}));
  const Arithmetic arithmetic = arithmetic_for(maps, given.dtype(), given.dtype());
  dispatch(MapAxes{given, result, std::move(maps), arithmetic, Overflow::to_infinity}, {});
  return result;
}

Tensor maximised(const Image& given, const Index3& size, const AxisMaps& maps) {
  const ImageInfo pooled{.size = size, .dtype = given.info.dtype};
  return maximised_source(array_source(given), pooled, maps)->read(pooled.region(), {});
}

// The maps of a single sample anywhere between the cells.
AxisMap point_map(Convention convention, const Sampling& sampling, double step) {
  if (convention == Convention::nearest || convention == Convention::nearest_exact)
    return nearest_map(sampling);
  AxisMap map(sampling.input_size);
  std::vector<double> weights;
  const double radius = convention == Convention::linear_antialias ? std::max(1.0, step) : 1;
  for (Index i = 0; i < sampling.output_size; ++i) {
    const double position =
        std::clamp(sampling.position(i), -0.5, static_cast<double>(sampling.input_size) - 0.5);
    const Index first = kernel_taps(linear_kernel, position, radius, sampling.input_size, weights);
    map.append(first, weights);
  }
  return map;
}

std::string heading_for(const Exercise& exercise, const Place& place, const Resizing& resizing) {
  const int axes = exercise.axes();
  const std::string cell = (place.in_input ? "Input " : "Output ") +
                           (axes == 1 ? text("{}", place.index[0]) : index_text(place.index, axes));
  if (exercise.backward)
    return cell + (place.in_input ? " gathers its gradient" : " sends its gradient back");
  if (place.in_input) return cell + " goes to these outputs";
  if (pools(resizing.convention)) return cell + " covers a window";
  return cell + " samples position " + position_text(resizing.position(place.index), axes);
}

void take(Solution& solution, const Explanation& explanation, const Place& place, int axes) {
  for (const Tap& tap : explanation.taps) {
    solution.links.push_back(place.in_input ? Link{place.index, tap.index, tap.weight}
                                            : Link{tap.index, place.index, tap.weight});
  }
  solution.sum = written_out(explanation, axes, 9);
}

void explain_point(Solution& solution, const Vec3& point, const Tensor& corners) {
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis)
    maps[axis] = point_map(solution.resizing.convention, {2, 1, point[axis]}, 1);
  const ExplainedStep step{array_source(image_of(corners)), array_source(image_of(mapped(corners, maps))),
                           mapped_stencil(maps)};
  take(solution, explain_output(step, {}), {}, 3);
  solution.heading = "The point is at " + position_text(point, 3);
}

}  // namespace

bool Solution::is_false_label(double output) const {
  return !std::ranges::contains(inputs, output);
}

double Solution::ruler_start() const {
  return resizing.convention == Convention::nearest ? -0.5 : 0;
}

double Solution::sample_at(int axis, Index output) const {
  if (pools(resizing.convention)) {
    const Span window = pool_windows(resizing.from[axis], resizing.to[axis], {output, output + 1}).front();
    return static_cast<double>(window.begin + window.end - 1) / 2;
  }
  return ruler_start() + resizing.position(axis, static_cast<double>(output));
}

Solution solve(const Exercise& exercise, const Method& method) {
  const Resizing resizing = exercise.resizing(method);
  const bool largest = method.convention == Convention::max_pool;
  const AxisMaps maps = exercise.backward ? transposed(resizing.maps()) : resizing.maps();
  Image given = image_of(stored(exercise.values.empty() ? pattern_values(exercise) : exercise.values,
                                exercise.given_size(), method.dtype));
  Image result = image_of(largest ? maximised(given, exercise.to, maps) : mapped(given.voxels, maps));
  if (exercise.labels) {
    const Tensor whole(DType::int32, result.voxels.shape());
    dispatch(Cast{result.voxels, whole}, {});
    result = image_of(whole);
  }
  Solution solution{resizing, given.voxels.values(), result.voxels.values()};
  if (exercise.backward) std::swap(solution.inputs, solution.outputs);

  if (exercise.point && !pools(method.convention)) {
    explain_point(solution, *exercise.point, given.voxels);
  } else if (const std::optional<Place>& place = exercise.chosen) {
    Vec3 step = to_vec3(exercise.from);
    for (int axis = 0; axis < 3; ++axis) step[axis] /= static_cast<double>(exercise.to[axis]);
    (exercise.backward ? given : result).info.geometry = Geometry{}.sampled(resizing.position({}), step);
    const ExplainedStep wired{array_source(given), array_source(result),
                              mapped_stencil(maps, largest ? Combination::largest : Combination::sum)};
    const bool computed = place->in_input == exercise.backward;
    take(solution, (computed ? explain_output : explain_input)(wired, place->index, {}), *place,
         exercise.axes());
    solution.heading = heading_for(exercise, *place, resizing);
  }
  return solution;
}

std::vector<double> curve_of(const Solution& solution, Index count) {
  const Resizing& resizing = solution.resizing;
  if (pools(resizing.convention)) return {};
  const Index cells = resizing.from[0];
  const Sampling dense{cells, count, -0.5, static_cast<double>(cells) / static_cast<double>(count - 1)};
  const double step = resizing.position(0, 1) - resizing.position(0, 0);
  return mapped(stored(solution.inputs, resizing.from, DType::float64),
                {point_map(resizing.convention, dense, step), AxisMap::identity(1), AxisMap::identity(1)})
      .values();
}

RowStatistics statistics_of(const Exercise& exercise) {
  std::vector<double> raised = exercise.values;
  for (double& value : raised) value += exercise.offset;
  const Tensor cells = stored(raised, exercise.from, DType::float32);
  const Tensor row = cells.reshape({exercise.from[0]});
  const Tensor single(DType::float32, {});
  RowStatistics statistics{.values = row.values()};
  for (Index k = 1; k <= row.count(); ++k) {
    dispatch(Kthvalue{.self = row, .k = k, .values = single, .indices = Tensor(DType::int64, {})}, {});
    statistics.sorted.push_back(single.values()[0]);
  }
  statistics.kth = statistics.sorted[exercise.k - 1];
  statistics.mean = mapped(cells, Resizing{Convention::avg_pool, exercise.from}.maps()).values()[0];
  dispatch(Var{.self = row, .out = single}, {});
  statistics.variance = single.values()[0];

  float sum = 0;
  float squares = 0;
  for (const float value : std::span(row.data<float>(), row.count())) {
    sum += value;
    squares += value * value;
  }
  const auto count = static_cast<float>(row.count());
  statistics.textbook_variance = (squares - sum * sum / count) / (count - 1);
  return statistics;
}

std::vector<std::vector<double>> results_of(const Exercise& exercise) {
  if (exercise.stage == Stage::statistics) {
    const RowStatistics found = statistics_of(exercise);
    return {{found.mean}, {found.kth}, {found.variance}, {found.textbook_variance}};
  }
  std::vector<std::vector<double>> results;
  for (const Method& method : exercise.methods) {
    Solution solution = solve(exercise, method);
    results.push_back(std::move(exercise.backward ? solution.inputs : solution.outputs));
  }
  return results;
}

}  // namespace voxscope
