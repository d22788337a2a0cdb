#include "core/document/contrast.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxscope {
namespace {

std::vector<double> sorted_sample(const Source& source, const Display& display, const Context& context) {
  const ImageInfo& info = source.info();
  const Index height = info.size[1];
  const Index all_rows = height * info.size[2];
  std::vector<std::vector<double>> rows(
      std::min(all_rows, std::max<Index>(8, (Index{1} << 17) / std::max<Index>(info.size[0], 128))));
  parallel_for(std::ssize(rows), context, [&](Index i) {
    // One row from each share, at a place that never falls into step with the slices.
    const auto row =
        static_cast<Index>((i + std::fmod(i * std::numbers::phi, 1)) * all_rows / std::ssize(rows));
    Region region = shown_volume(info, display);
    for (const auto& [axis, at] : {std::pair(y_axis, row % height), {z_axis, row / height}}) {
      region[axis] = {at, at + 1};
    }
    rows[i] = source.read(region, context).values();
  });
  std::vector<double> sample;
  for (const auto& row : rows)
    std::ranges::copy_if(row, std::back_inserter(sample), [](double v) { return std::abs(v) < 1e300; });
  std::ranges::sort(sample);
  return sample;
}

ValueRange widened_if_flat(ValueRange window) {
  return window.high > window.low ? window
                                  : ValueRange{std::min(0.0, 2 * window.low), std::max(1.0, 2 * window.high)};
}

}  // namespace

Contrast measure_contrast(const Source& source, const Display& display, const Context& context) {
  std::vector<double> sample = sorted_sample(source, display, context);
  if (sample.empty()) sample.push_back(0);
  // Air and padding often make up most of a scan, and say nothing about its contrast.
  const auto foreground = std::min(std::ranges::upper_bound(sample, sample.front()), sample.end() - 1);
  const auto at = [&](double share) {
    return foreground[std::lround(share * (sample.end() - foreground - 1))];
  };

  Contrast contrast{.range = widened_if_flat({sample.front(), sample.back()})};
  const auto share_within = [&](double low, double high) {
    return static_cast<double>(std::ranges::upper_bound(sample, high) -
                               std::ranges::lower_bound(sample, low)) /
           sample.size();
  };
  contrast.is_ct = sample.front() > -4000 && share_within(-1100, -850) > 0.03 &&
                   share_within(-150, 200) > 0.03 && share_within(-1100, -850) > 2 * share_within(-850, -600);
  contrast.automatic =
      at(0.995) > at(0.005) ? ValueRange{sample.front() == 0 ? 0 : at(0.005), at(0.995)} : contrast.range;
  if (contrast.is_ct) contrast.automatic = ct_presets().front().window;
  if (source.info().colour && source.info().dtype == DType::uint8) contrast.automatic = {0, 255};

  // A map may have a few strong voxels among many zeros, so the zeros are left out.
  std::vector<double> others = sample;
  std::erase(others, 0.0);
  const auto end = [&](double share) {
    return others.empty() ? 0 : others[std::lround(share * (others.size() - 1))];
  };
  const double reach = std::max(-end(0.002), end(0.998));
  contrast.centred = reach > 0 ? ValueRange{-reach, reach} : ValueRange{-1, 1};
  contrast.is_signed = !contrast.is_ct && -end(0.002) > 0.1 * reach &&
                       std::abs(sample[sample.size() / 2]) < 0.1 * reach &&
                       !(std::abs(source.info().meaning.background_of(0)) > 0.1 * reach);

  contrast.histogram_range = widened_if_flat(
      {std::min(contrast.automatic.low, at(0.001)), std::max(contrast.automatic.high, at(0.9995))});
  const auto [low, high] = contrast.histogram_range;
  constexpr int bins = 96;
  contrast.histogram.resize(bins);
  for (const double value : sample) {
    if (value >= low && value <= high)
      ++contrast.histogram[std::min<int>(bins - 1, (value - low) / (high - low) * bins)];
  }
  return contrast;
}

const std::vector<WindowPreset>& ct_presets() {
  static const std::vector<WindowPreset> presets{{"Soft tissue", {-160, 240}},
                                                 {"Lung", {-1350, 150}},
                                                 {"Bone", {-450, 1350}},
                                                 {"Brain", {0, 80}},
                                                 {"Liver", {-15, 135}}};
  return presets;
}

Region shown_volume(const ImageInfo& info, const Display& display) {
  Region region = info.region();
  const Index frame = std::min(display.frame, info.frames - 1);
  const Index channel = std::min(display.channel, info.channels - 1);
  region[frame_axis] = {frame, frame + 1};
  if (!info.colour) region[channel_axis] = {channel, channel + 1};
  return region;
}

}  // namespace voxscope
