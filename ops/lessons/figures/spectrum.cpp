#include "ops/lessons/figures/spectrum.h"

#include <cmath>
#include <numbers>

#include "ops/lessons/picture.h"

namespace voxscope::ink {
namespace {

// In levels.
constexpr float faintest = 0.01F;
constexpr float strongest = 8;

// Hann's. Without it, the jump from one edge of a picture to the other would draw a cross.
std::vector<float> taper(int size) {
  std::vector<float> weights;
  for (int i = 0; i < size; ++i)
    weights.push_back(std::pow(std::sin(std::numbers::pi * (i + 0.5) / size), 2));
  const float total = std::ranges::fold_left(weights, 0.0F, std::plus{});
  for (float& weight : weights) weight /= total;
  return weights;
}

// Even, and with no large prime factor to slow the transform.
int padded(int size) {
  return (size + 15) / 16 * 16;
}

}  // namespace

Tensor spectrum_of(const Tensor& levels, const Toolkit& toolkit) {
  const auto width = static_cast<int>(levels.extent(x_axis));
  const auto height = static_cast<int>(levels.extent(y_axis));
  const auto channels = static_cast<int>(levels.extent(channel_axis));
  const int across = padded(width);
  const int down = padded(height);
  const std::vector<float> taper_x = taper(width);
  const std::vector<float> taper_y = taper(height);
  std::vector<std::complex<float>> rows(across * down);
  const float* level = floats_of(levels).data();
  for (int row = 0; row < channels * height; ++row) {
    const int y = row % height;
    for (int x = 0; x < width; ++x) rows[y * across + x] += *level++ * taper_x[x] * taper_y[y] / channels;
  }
  toolkit.transform_rows(rows, across);
  std::vector<std::complex<float>> columns(rows.size());
  for (int i = 0; i < across * down; ++i) columns[i % across * down + i / across] = rows[i];
  toolkit.transform_rows(columns, down);

  Tensor greys(DType::float32, {1, 1, 1, down + 1, across + 1});
  float* grey = greys.data<float>();
  // A spectrum repeats, so wrapping it around brings 0 to the middle.
  for (int y = down / 2; y <= down / 2 + down; ++y) {
    for (int x = across / 2; x <= across / 2 + across; ++x) {
      const float amplitude = std::sqrt(std::norm(columns[x % across * down + y % down]));
      *grey++ = 255 * std::log(std::max(1.0F, amplitude / faintest)) / std::log(strongest / faintest);
    }
  }
  return greys;
}

}  // namespace voxscope::ink
