#include "ops/lessons/views/kernel.h"

#include <cmath>
#include <numbers>

#include "ops/sources/sources.h"

namespace voxscope {

void check_view(const KernelExercise& exercise) {
  check_side("input", {exercise.length(), 1, 1}, longest_typed_side);
  check_magnitudes(exercise.values);
  check_methods(exercise.methods, KernelExercise::use());
  demand(exercise.point >= -0.5 && exercise.point <= exercise.end(), "the point is at {}; use -0.5 to {}",
         exercise.point, exercise.end());
  const double frequency = exercise.frequency.value_or(0);
  demand(frequency >= 0 && frequency <= highest_frequency,
         "the frequency is {}; use 0 to {} cycles per sample", frequency, highest_frequency);
}

void refit_view(KernelExercise& changed, const KernelExercise& before) {
  if (changed.length() != before.length()) changed.point = std::min(changed.point, changed.end());
  refit_methods(changed.methods, KernelExercise::use());
  for (Method& method : changed.methods) {
    if (changed.frequency) method.edge = Edge::repeat;
  }
}

AxisRun weights_at(const Method& method, double position) {
  // On an axis so long that the widest kernel meets neither end.
  constexpr Index middle = 128;
  AxisRun run = run_of(point_map(method, {2 * middle, 1, middle + position}, method.width), 0);
  run.first -= middle;
  return run;
}

double weight_of(const AxisRun& run, Index sample) {
  return sample >= run.first && sample < run.span().end ? run.weights[sample - run.first] : 0;
}

double sample_value(const KernelExercise& exercise, const Method& method, Index sample) {
  if (exercise.frequency) return wave_at(*exercise.frequency, static_cast<double>(sample));
  const Index count = exercise.length();
  const auto within_period = [=](Index period) { return (sample % period + period) % period; };
  if (method.edge == Edge::wrap) return exercise.values[within_period(count)];
  if (method.edge == Edge::mirror && count > 1)
    return exercise.values[count - 1 - std::abs(within_period(2 * count - 2) - (count - 1))];
  const Index nearest = std::clamp<Index>(sample, 0, count - 1);
  return method.edge == Edge::zero && nearest != sample ? 0 : exercise.values[nearest];
}

double value_at(const KernelExercise& exercise, const Method& method, double position) {
  const AxisRun run = weights_at(method, position);
  double sum = 0;
  for (Index sample = run.first; const double weight : run.weights)
    sum += weight * sample_value(exercise, method, sample++);
  return sum;
}

std::string kernel_sum(const KernelExercise& exercise, const Method& method) {
  constexpr std::size_t most_terms = 6;
  const AxisRun run = weights_at(method, exercise.point);
  Explanation explanation{.value = without_dust(value_at(exercise, method, exercise.point))};
  for (Index i = run.first; i < run.span().end; ++i) {
    if (weight_of(run, i) != 0)
      explanation.taps.push_back(
          {{i, 0, 0}, weight_of(run, i), without_dust(sample_value(exercise, method, i))});
  }
  return written_out(explanation, 1, most_terms);
}

std::vector<double> frequency_response(const Method& method, const std::vector<double>& frequencies) {
  // Gauss's rule of two points on each piece of a sample's width. The kernels bend only between pieces.
  constexpr int pieces = 8;
  std::vector<double> response(frequencies.size());
  for (int point = 0; point < 2 * pieces; ++point) {
    const int piece = point / 2;
    const double position = (piece + 0.5 + (point % 2 - 0.5) * std::numbers::inv_sqrt3) / pieces;
    const AxisRun run = weights_at(method, position);
    for (Index sample = run.first; const double weight : run.weights) {
      for (std::size_t i = 0; i < frequencies.size(); ++i)
        response[i] +=
            weight * wave_at(frequencies[i], static_cast<double>(sample) - position) / (2 * pieces);
      ++sample;
    }
  }
  return response;
}

double without_dust(double number) {
  return std::abs(number) < 1e-9 ? 0 : number;
}

double wave_at(double frequency, double position) {
  return std::cos(2 * std::numbers::pi * frequency * position);
}

double alias_of(double frequency) {
  return std::abs(frequency - std::round(frequency));
}

}  // namespace voxscope
