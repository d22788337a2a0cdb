// The level comes from the noise and from the bulk of the subject. The brightest part says nothing about
// where the subject ends: a bladder can be a hundred times as bright as the body around it.

#include "ops/sources/foreground.h"

#include <algorithm>
#include <cmath>

#include "ops/sources/masks.h"

namespace voxscope {
namespace {

constexpr Index sampled_slices = 24;
constexpr Index sampled_rows = 2048;
// A corner reaches this part of the way along each axis.
constexpr Index corner_parts = 6;
// The noise of a whole scan peaks higher than that of one corner.
constexpr double noise_margin = 2.5;
// A subject is on average this many times as bright as the peaks of the noise.
constexpr double least_contrast = 2;
// Shares of the typical subject. A spline's ripples fall below the first within three voxels, and a scan's
// noise stays below the second.
constexpr double ripple_share = 1.0 / 32;
constexpr double noise_share = 1.0 / 4;
// Half-way from air to water leaves out the noise, and what lies outside the scanner's circle.
constexpr double above_air = -500;

// How far voxels are from the background.
struct Sample {
  std::vector<float> distances;
  /// The largest in each corner.
  std::array<float, 8> corners{};
};

// Place `i` of `count` that run from the first voxel to the last.
Index spread(Index i, Index count, Index size) {
  return i * (size - 1) / std::max<Index>(1, count - 1);
}

Sample sample_of(const Source& image, Index channel, const Context& context) {
  const ImageInfo& info = image.info();
  const Index slices = std::min(sampled_slices, info.size[2]);
  const Index rows = std::min(sampled_rows / slices, info.size[1]);
  const double background = info.meaning.background_of(channel);
  Sample sample;
  for (Index i = 0; i < slices * rows; ++i) {
    const Index frame = i % info.frames;
    const Index y = spread(i % rows, rows, info.size[1]);
    const Index z = spread(i / rows, slices, info.size[2]);
    const Region row{{{frame, frame + 1}, {channel, channel + 1}, {z, z + 1}, {y, y + 1}, {0, info.size[0]}}};
    for (const double value : image.read(row, context).values()) {
      const bool is_data =
          std::isfinite(value) && !(info.meaning.padding && info.meaning.padding->covers(value));
      sample.distances.push_back(is_data ? static_cast<float>(std::abs(value - background)) : 0);
    }
    const std::span own = std::span(sample.distances).last(info.size[0]);
    const Index reach = divide_up(info.size[0], corner_parts);
    const auto is_near = [&](int axis, Index at, bool far_end) {
      return corner_parts * (far_end ? info.size[axis] - 1 - at : at) < info.size[axis];
    };
    for (int corner = 0; corner < 8; ++corner) {
      if (!is_near(1, y, (corner & 2) != 0) || !is_near(2, z, (corner & 4) != 0)) continue;
      const float largest = std::ranges::max((corner & 1) != 0 ? own.last(reach) : own.first(reach));
      sample.corners[corner] = std::max(sample.corners[corner], largest);
    }
  }
  return sample;
}

double mean_above(const std::vector<float>& distances, double level) {
  double sum = 0;
  double count = 0;
  for (const float distance : distances) {
    sum += distance > level ? distance : 0;
    count += distance > level ? 1 : 0;
  }
  return sum / std::max(1.0, count);
}

double level_in(Sample sample) {
  const std::vector<float>& distances = sample.distances;
  // Shoulders may fill half of the corners.
  std::ranges::sort(sample.corners);
  double noise = noise_margin * sample.corners[3];
  // If only a tail lies above that, the corners hold the subject.
  if (mean_above(distances, noise) < least_contrast * noise) noise = 0;
  // SPM's global mean: of all above an eighth of the plain mean.
  const double typical = mean_above(distances, std::max(noise, mean_above(distances, -1) / 8));
  // A scanner that blanks the corners leaves the noise in the rest, so that most of the image is not blank.
  const bool hides_noise = noise == 0 && 2 * std::ranges::count(distances, 0.0F) < std::ssize(distances);
  return std::max(noise, typical * (hides_noise ? noise_share : ripple_share));
}

}  // namespace

SourcePtr foreground_of(const SourcePtr& image, const Context& context) {
  const ImageInfo& info = image->info();
  // The lowest and highest value that count as background, in each channel.
  std::vector<std::pair<double, double>> ranges;
  for (Index channel = 0; channel < info.channels; ++channel) {
    const double background = info.meaning.background_of(channel);
    const bool is_noisy = info.kind == Kind::image && !std::isnan(background) && !is_air(background);
    const double level = is_noisy ? level_in(sample_of(*image, channel, context.silent())) : 0;
    ranges.push_back(is_air(background) ? std::pair<double, double>(-INFINITY, above_air)
                                        : std::pair(background - level, background + level));
  }
  return mask_where(image, [ranges](double value, Index channel) {
    return !(value >= ranges[channel].first && value <= ranges[channel].second);
  });
}

}  // namespace voxscope
