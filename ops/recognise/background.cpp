// A scan that was shifted, as CT is and a z-score does, has its background in a pile at the low end of its
// values, and at its edges. One that was clipped has it on the floor. A signed map has thin tails at both
// ends.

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
  const std::optional<Padding>& padding = image.info().meaning.padding;
  const auto read = [&](Span z, Span y) {
    return image.read({{{0, 1}, {channel, channel + 1}, z, y, {0, size[0]}}}, context);
  };
  // Asking for a row costs more than reading it.
  const Tensor whole = size[0] * size[1] * size[2] <= 1 << 16 ? read({0, size[2]}, {0, size[1]}) : Tensor();
  Sample sample;
  for (const Index z : places[2]) {
    for (const Index y : places[1]) {
      const Tensor rows = whole ? whole : read({z, z + 1}, {y, y + 1});
      const Index start = whole ? z * rows.stride(z_axis) + y * rows.stride(y_axis) : 0;
      visit_real(rows.dtype(), [&]<class T>(T) {
        for (const Index x : places[0]) {
          const auto value = static_cast<double>(rows.data<T>()[start + x * rows.stride(x_axis)]);
          if (!padding || !padding->covers(value))
            sample.add(value, at_end(0, x) || at_end(1, y) || at_end(2, z));
        }
      });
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

// The lowest value, if far more voxels hold it than a tail would, which thins out towards its end. A signed
// map is clipped alike at both ends.
std::optional<double> clipped_floor(Values all) {
  constexpr double least_voxels = 20;
  const Values rest = all.empty() ? all : Values(std::ranges::upper_bound(all, all.front()), all.end());
  if (rest.empty()) return std::nullopt;
  const auto voxels_at = [&](double value) { return static_cast<double>(between(all, value, value).size()); };
  const double floor = all.front();
  const double tail = std::max(voxels_at(rest.front()), floor == -all.back() ? voxels_at(all.back()) : 0);
  const double least = std::max({least_voxels, 0.005 * static_cast<double>(all.size()), 3 * tail});
  return voxels_at(floor) >= least ? std::optional(floor) : std::nullopt;
}

double background_in(const Sample& sample, const ImageInfo& info, Index channel) {
  const Values all = sample.all;
  if (3 * sample.outer_nan > std::ssize(sample.outer)) return NAN;
  if (!info.meaning.background.empty()) return info.meaning.background_of(channel);
  if (info.kind == Kind::labels || info.colour || info.meaning.components != Components::unrelated) return 0;
  const std::optional<double> floor = clipped_floor(all);
  if (has_air(all)) return level_of_air(all);
  if (info.meaning.unit == "HU") return floor > air ? *floor : level_of_air(all);
  if (share(sample.outer, 0, 0) > 0.25) return 0;
  if (all.empty() || all.front() >= 0) return floor.value_or(0);
  // One value far below the rest is padding, if the rest has a background of its own.
  const Values rest(std::ranges::upper_bound(all, all.front()), all.end());
  if (!rest.empty() && quantile(rest, 0.02) - all.front() > 0.15 * (quantile(rest, 0.995) - rest.front())) {
    if (const std::optional<double> level = low_pile(rest, sample.outer, 0.1)) return *level;
  }
  return floor ? *floor : low_pile(all, sample.outer, 0.03).value_or(0);
}

// Channels are compared with each other, so a guess for each would favour one of them wherever they are
// filled. All take the most cautious. Only air is known and not guessed, as in a CT beside its PET.
void share_among_channels(std::vector<double>& background) {
  double shared = NAN;
  for (const double guess : background) {
    if (!is_air(guess) && (std::isnan(shared) || std::abs(guess) < std::abs(shared))) shared = guess;
  }
  for (double& value : background) value = is_air(value) ? value : shared;
}

}  // namespace

SourcePtr with_background(const SourcePtr& image, const Context& context) {
  ImageInfo info = image->info();
  Meaning& meaning = info.meaning;
  if (image->is_in_memory() && context.passes != Passes::one) {
    // An infinity counts too, since a blend makes NaN of it.
    meaning.may_have_nan =
        meaning.may_have_nan && has_non_finite(image->read(info.region(), context), context);
    if (meaning.padding && !meaning.may_have_nan) {
      ContentMeter census(info);
      census.add(*image, context.silent());
      if (census.without_data() == 0) meaning.padding.reset();
    }
  }
  const bool is_sampled = is_floating(info.dtype) || (info.kind == Kind::image && !info.colour);
  std::vector<double> background;
  for (Index channel = 0; channel < (info.channels <= most_channels ? info.channels : 1); ++channel) {
    Sample sample = is_sampled ? sample_of(*image, channel, context.silent()) : Sample{};
    if (info.channels > most_channels) sample.all.clear();
    background.push_back(background_in(sample, info, channel));
  }
  if (meaning.background.empty()) share_among_channels(background);
  if (std::ranges::all_of(background, std::bind_front(is_same, background[0]))) background.resize(1);
  meaning.background = background;
  return with_info(image, info);
}

}  // namespace voxscope
