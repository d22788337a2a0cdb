#include "ops/lessons/solution.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/pipeline/evaluator.h"
#include "ops/filters/filters.h"
#include "ops/lessons/kernel_study.h"
#include "ops/lessons/picture_result.h"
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

std::string heading_for(const Exercise& exercise, const CellAddress& place, const Solution& solution) {
  const int axes = exercise.axes();
  const std::string cell = (place.in_input ? "Input " : "Output ") +
                           (axes == 1 ? text("{}", place.index[0]) : index_text(place.index, axes));
  if (exercise.backward)
    return cell + (place.in_input ? " gathers its gradient" : " sends its gradient back");
  if (place.in_input) return cell + " goes to these outputs, with these weights";
  if (pools(solution.method.convention)) return cell + " covers a window";
  Vec3 position{};
  for (int axis = 0; axis < axes; ++axis) position[axis] = solution.sample_at(axis, place.index[axis]);
  return cell + " samples position " + position_text(position, axes);
}

void take(Solution& solution, Explanation explanation, const CellAddress& place, const Exercise& exercise) {
  for (const Tap& tap : explanation.taps) {
    solution.links.push_back(place.in_input ? Link{place.index, tap.index, tap.weight}
                                            : Link{tap.index, place.index, tap.weight});
  }
  // What an output sends back is its gradient times each weight.
  if (exercise.backward && explanation.backward) {
    for (Tap& tap : explanation.taps) tap.weight *= explanation.value.value();
  }
  solution.sum = written_by_weight(explanation, exercise.axes(), 9);
}

void explain_point(Solution& solution, const Exercise& exercise, const Tensor& corners) {
  const Vec3& point = exercise.point.value();
  const Combination combination = combination_of(solution.method);
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) maps[axis] = point_map(solution.method, {2, 1, point[axis]}, 1);
  const ExplainedStep step{array_source(image_of(corners)),
                           array_source(image_of(mapped(corners, maps, combination))),
                           mapped_stencil(maps, combination)};
  take(solution, explain_output(step, {}), {}, exercise);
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

Solution solve(const Exercise& exercise, const Method& method) {
  const Resizing resizing = exercise.resizing(method);
  const AxisMaps maps = exercise.backward ? transposed(maps_of(method, resizing)) : maps_of(method, resizing);
  Image given = image_of(stored(exercise.values.empty() ? pattern_values(exercise) : exercise.values,
                                exercise.given_size(), method.dtype));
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
  return mapped(stored(solution.inputs, resizing.from, DType::float64),
                {map, AxisMap::identity(1), AxisMap::identity(1)}, combination_of(solution.method))
      .values();
}

std::string written_by_weight(Explanation explanation, int axes, std::size_t most_terms) {
  if (explanation.taps.size() > most_terms && explanation.combination == Combination::sum)
    std::ranges::stable_sort(explanation.taps, {}, [](const Tap& tap) { return -std::abs(tap.weight); });
  return written_out(explanation, axes, most_terms);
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
    if (exercise.stage == Stage::kernel) {
      results.push_back({value_at(exercise, method, exercise.point.value()[0])});
    } else if (exercise.stage == Stage::picture) {
      results.push_back(picture_result(exercise, method).values());
    } else {
      Solution solution = solve(exercise, method);
      results.push_back(std::move(exercise.backward ? solution.inputs : solution.outputs));
    }
  }
  return results;
}

}  // namespace voxscope
