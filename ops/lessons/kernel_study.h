#pragma once

#include "ops/lessons/exercise.h"

// The numbers of the kernel view, whose row goes on for ever. Sample i lies at position i.
namespace voxscope {

/// How far beyond the ends of its row the kernel view looks, in samples.
constexpr Index kernel_margin = 2;

/// The weights that the method's table gives to the samples around a position.
AxisRun weights_at(const Method& method, double position);
double weight_of(const AxisRun& run, Index sample);

/// Beyond the ends, what the method's edge rule puts there. A wave just goes on.
double sample_value(const Exercise& exercise, const Method& method, Index sample);
double value_at(const Exercise& exercise, const Method& method, double position);

/// The Fourier transform of the kernel, at frequencies in cycles per sample.
std::vector<double> frequency_response(const Method& method, const std::vector<double>& frequencies);

double wave_at(double frequency, double position);
/// The frequency up to Nyquist's limit that has the same samples.
double alias_of(double frequency);

}  // namespace voxscope
