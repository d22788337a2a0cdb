// Only an image with negative values can have a background other than 0. A scan that was shifted, as CT is
// and a z-score does, has its background in a pile at the low end of its values, and at its edges. A signed
// map has thin tails at both ends.

#include "ops/recognise/background.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "ops/measure/content_meter.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

constexpr double air = -1000;
// An array with more is a network's features, whose channels have no background.
constexpr Index most_channels = 8;

// Sorted, and finite.
using Values = std::span<const double>;

struct Sample {
  std::vector<double> all;
  /// Those on the faces of a volume, or the edges of a picture.
  std::vector<double> outer;
  Index outer_nan = 0;

  void add(double value, bool is_outer) {
    outer_nan += is_outer && std::isnan(value) ? 1 : 0;
    if (!std::isfinite(value)) return;
    all.push_back(value);
    if (is_outer) outer.push_back(value);
  }
};

// A few thousand voxels on a lattice that takes in the corners and is the same from either end.
Sample sample_of(const Source& image, Index channel, const Context& context) {
  const Index3& size = image.info().size;
  const Index side = std::ranges::min(size) > 1 ? 16 : 64;
  std::array<std::vector<Index>, 3> places;
  for (int axis = 0; axis < 3; ++axis) {
    const Index count = std::min(side, size[axis]);
    for (Index i = 0; i < count; ++i) {
      const Index from_end = std::min(i, count - 1 - i) * (size[axis] - 1) / std::max<Index>(1, count - 1);
      places[axis].push_back(2 * i < count ? from_end : size[axis] - 1 - from_end);
    }
  }
  const auto at_end = [&](int axis, Index i) { return size[axis] > 1 && (i == 0 || i == size[axis] - 1); };
  Sample sample;
  for (const Index z : places[2]) {
    for (const Index y : places[1]) {
      const Tensor row =
          image.read({{{0, 1}, {channel, channel + 1}, {z, z + 1}, {y, y + 1}, {0, size[0]}}}, context);
      for (const Index x : places[0]) {
        double value = 0;
        to_doubles(row.dtype(), row.address(x * row.stride(x_axis)), {&value, 1});
        sample.add(value, at_end(0, x) || at_end(1, y) || at_end(2, z));
      }
    }
  }
  std::ranges::sort(sample.all);
  std::ranges::sort(sample.outer);
  return sample;
}

Values between(Values values, double low, double high) {
  return {std::ranges::lower_bound(values, low), std::ranges::upper_bound(values, high)};
}

double share(Values values, double low, double high) {
  return static_cast<double>(between(values, low, high).size()) / std::max<Index>(1, std::ssize(values));
}

double quantile(Values values, double fraction) {
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

// Air in Hounsfield units: a peak, with little between it and the tissues, and nothing below it but padding.
bool has_air(Values values) {
  const double peak = share(values, -1100, -950);
  return peak > 0.01 && peak > 3 * share(values, -650, -500) && peak > 4 * share(values, -1400, -1100.5);
}

// Many scanners clip air to one value, such as -1024, and the fill should not show against it.
double level_of_air(Values values) {
  const Values peak = between(values, -1100, -950);
  if (peak.empty()) return air;
  const double middle = quantile(peak, 0.5);
  return share(peak, middle, middle) >= 0.5 ? middle : air;
}

// The typical value of a pile at the low end, if there is one, it reaches the edges, and it is below 0.
std::optional<double> low_pile(Values all, Values outer, double least_at_edges) {
  if (all.empty()) return std::nullopt;
  const double low = quantile(all, 0.005);
  const double high = quantile(all, 0.995);
  const double tenth = (high - low) / 10;
  const Values pile = between(all, low, low + tenth);
  const double size = share(all, low, low + tenth);
  const bool stands_out = size > 0.02 && size > 2 * share(all, low + 2 * tenth, low + 3 * tenth) &&
                          size > 2 * share(all, high - tenth, high);
  const bool surrounds =
      share(outer, low, low + tenth) > std::max(least_at_edges, 2 * share(outer, high - tenth, high));
  if (!(stands_out || share(outer, low, low + tenth) > 0.75) || !surrounds || quantile(pile, 0.75) >= 0)
    return std::nullopt;
  return quantile(pile, 0.5);
}

double background_in(const Sample& sample, const ImageInfo& info, Index channel) {
  const Values all = sample.all;
  if (3 * sample.outer_nan > std::ssize(sample.outer)) return NAN;
  if (!info.meaning.background.empty()) return info.meaning.background_of(channel);
  if (info.kind == Kind::labels || info.colour || info.meaning.components != Components::unrelated) return 0;
  if (info.meaning.unit == "HU" || has_air(all)) return level_of_air(all);
  if (all.empty() || all.front() >= 0 || share(sample.outer, 0, 0) > 0.25) return 0;
  // One value far below the rest is padding, if the rest has a background of its own.
  const Values rest(std::ranges::upper_bound(all, all.front()), all.end());
  if (!rest.empty() && quantile(rest, 0.02) - all.front() > 0.15 * (quantile(rest, 0.995) - rest.front())) {
    if (const std::optional<double> level = low_pile(rest, sample.outer, 0.1)) return *level;
  }
  return low_pile(all, sample.outer, 0.03).value_or(0);
}

}  // namespace

SourcePtr with_background(const SourcePtr& image, const Context& context) {
  ImageInfo info = image->info();
  Meaning& meaning = info.meaning;
  if (image->is_in_memory() && context.passes != Passes::one) {
    meaning.may_have_nan = meaning.may_have_nan && has_nan(image->read(info.region(), context), context);
    if (meaning.padding && !meaning.may_have_nan) {
      ContentMeter census(info);
      census.add(*image, context.silent());
      if (census.without_data() == 0) meaning.padding.reset();
    }
  }
  const bool has_sign = holds_exactly(info.dtype, DType::int8);
  std::vector<double> background;
  for (Index channel = 0; channel < (info.channels <= most_channels ? info.channels : 1); ++channel) {
    Sample sample = has_sign ? sample_of(*image, channel, context.silent()) : Sample{};
    if (info.channels > most_channels) sample.all.clear();
    background.push_back(background_in(sample, info, channel));
  }
  const auto same = [&](double value) {
    return value == background[0] || (std::isnan(value) && std::isnan(background[0]));
  };
  if (std::ranges::all_of(background, same)) background.resize(1);
  meaning.background = background;
  return with_info(image, info);
}

}  // namespace voxscope
