#pragma once

#include <optional>

#include "ops/lessons/cells.h"
#include "ops/lessons/method.h"

// The kernel view, whose row goes on for ever. Sample i lies at position i.
namespace voxscope {

/// How far beyond the ends of its row the kernel view looks, in samples.
constexpr Index kernel_margin = 2;
/// In cycles per sample.
constexpr double highest_frequency = 1.5;

/// Kernels that lie on one point of a row.
struct KernelExercise {
  /// Empty for a wave.
  std::vector<double> values{2, 3, 8, 9, 4, 1, 5, 6};
  /// The samples are of a cosine with so many cycles per sample.
  std::optional<double> frequency;
  Index wave_length = 12;
  double point = 3.25;
  std::vector<Method> methods{{.kernel = &cubic_kernel}};

  Index length() const { return frequency ? wave_length : std::ssize(values); }
  /// The row's right edge. Its left edge is at -0.5.
  double end() const { return static_cast<double>(length()) - 0.5; }
  static MethodUse use() { return {.at_points = true}; }
  bool operator==(const KernelExercise&) const = default;
};

void check_view(const KernelExercise& exercise);
void refit_view(KernelExercise& changed, const KernelExercise& before);

/// The weights that the method's table gives to the samples around a position.
AxisRun weights_at(const Method& method, double position);
double weight_of(const AxisRun& run, Index sample);

/// Beyond the ends, what the method's edge rule puts there. A wave just goes on.
double sample_value(const KernelExercise& exercise, const Method& method, Index sample);
double value_at(const KernelExercise& exercise, const Method& method, double position);

/// The weights and the sum at the point: "0.75 × 9 + 0.25 × 4 = 7.75".
std::string kernel_sum(const KernelExercise& exercise, const Method& method);

/// The Fourier transform of the kernel, at frequencies in cycles per sample.
std::vector<double> frequency_response(const Method& method, const std::vector<double>& frequencies);

/// Arithmetic in double leaves a trace where the answer is 0.
double without_dust(double number);

double wave_at(double frequency, double position);
/// The frequency up to Nyquist's limit that has the same samples.
double alias_of(double frequency);

}  // namespace voxscope
