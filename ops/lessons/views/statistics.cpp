#include "ops/lessons/views/statistics.h"

#include "ops/lessons/method.h"
#include "ops/sources/sources.h"

namespace voxscope {

void check_view(const StatisticsExercise& exercise) {
  const Index count = std::ssize(exercise.values);
  check_side("input", {count, 1, 1}, longest_typed_side);
  check_magnitudes(exercise.values);
  check_magnitudes({&exercise.offset, 1});
  demand(count > 1, "a variance needs two values or more");
  demand(exercise.k >= 1 && exercise.k <= count, "k is {}, but there are {} values; use 1 to {}", exercise.k,
         count, count);
}

void refit_view(StatisticsExercise& changed, const StatisticsExercise& before) {
  const Index count = std::ssize(changed.values);
  if (count != std::ssize(before.values)) changed.k = std::min(changed.k, count);
  if (changed.chosen >= count) changed.chosen.reset();
}

RowStatistics statistics_of(const StatisticsExercise& exercise) {
  std::vector<double> raised = exercise.values;
  for (double& value : raised) value += exercise.offset;
  const Index3 size{std::ssize(raised), 1, 1};
  const Tensor cells = stored_as(DType::float32, raised, size);
  const Tensor row = cells.reshape({size[0]});
  const Tensor single(DType::float32, {});
  RowStatistics statistics{.values = row.values()};
  for (Index k = 1; k <= row.count(); ++k) {
    dispatch(Kthvalue{.self = row, .k = k, .values = single, .indices = Tensor(DType::int64, {})}, {});
    statistics.sorted.push_back(single.values()[0]);
  }
  statistics.kth = statistics.sorted[exercise.k - 1];
  statistics.mean = mapped(cells, Resizing{Convention::avg_pool, size}.maps()).values()[0];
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

}  // namespace voxscope
