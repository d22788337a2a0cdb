// Guesses that each channel or frame has a fault of its own: another's values, or its own gain and offset.

#include <algorithm>
#include <random>

#include "core/base/text.h"
#include "ops/compare/causes/cause_search.h"
#include "ops/compare/judge/tensor_axes.h"

namespace voxscope {
namespace {

constexpr Index most_parts = 4096;

// An image cut into parts along one axis, or into volumes, with the same few voxels of each part.
struct Parts {
  std::vector<int> axes;
  Shape shape;
  /// For each part.
  std::vector<std::vector<double>> results;
  std::vector<std::vector<double>> references;

  Index count() const { return axes.size() > 1 ? shape[axes[0]] * shape[axes[1]] : shape[axes[0]]; }

  Region narrowed(Region region, Index part) const {
    for (const int axis : axes | std::views::reverse) {
      region[axis] = {part % shape[axis], part % shape[axis] + 1};
      part /= shape[axis];
    }
    return region;
  }

  std::string name(Index part) const {
    if (axes.size() > 1)
      return text("channel {} of frame {}", part % shape[channel_axis], part / shape[channel_axis]);
    return axes[0] < z_axis ? text("{} {}", axis_name(axes[0]), part)
                            : text("slice {}={}", axis_name(axes[0]), part);
  }

  // Calls `visit` with each part that `region` meets, and the box that they share.
  void for_each(const Region& region, const std::function<void(Index, const Region&)>& visit) const {
    const Span outer = axes.size() > 1 ? region[axes[0]] : Span{0, 1};
    for (Index i = outer.begin; i < outer.end; ++i) {
      for (Index j = region[axes.back()].begin; j < region[axes.back()].end; ++j)
        visit(i * shape[axes.back()] + j, narrowed(region, i * shape[axes.back()] + j));
    }
  }
};

void sample(const CauseSearch& search, Parts& parts) {
  parts.results.resize(parts.count());
  parts.references.resize(parts.count());
  std::vector<Probe> probes;
  std::mt19937_64 random(1);
  std::ranges::sample(search.probes, std::back_inserter(probes), 96, random);
  for (const Probe& probe : probes) {
    Region line = region_at(probe.position);
    for (const int axis : parts.axes) line[axis] = {0, parts.shape[axis]};
    const std::vector<double> results = search.result->read(line, search.context).values();
    const std::vector<double> references = search.reference->read(line, search.context).values();
    for (Index part = 0; part < parts.count(); ++part) {
      parts.results[part].push_back(std::isfinite(results[part]) ? results[part] : 0);
      parts.references[part].push_back(std::isfinite(references[part]) ? references[part] : 0);
    }
  }
}

// The channels of a bare array may lie along any axis.
std::vector<Parts> ways_to_cut(const CauseSearch& search, Index least_voxels) {
  const ImageInfo& info = search.reference->info();
  std::vector<std::vector<int>> ways{{channel_axis}, {frame_axis}};
  if (info.frames > 1 && info.channels > 1) ways.push_back({frame_axis, channel_axis});
  if (is_array(info) && info.channels == 1)
    ways.append_range(std::vector<std::vector<int>>{{z_axis}, {y_axis}});
  if (is_array(info)) ways.push_back({x_axis});
  std::vector<Parts> all;
  for (const std::vector<int>& axes : ways) {
    Parts parts{axes, info.shape()};
    if (parts.count() < 2 || parts.count() > most_parts ||
        search.comparison.voxels < least_voxels * parts.count())
      continue;
    sample(search, parts);
    all.push_back(std::move(parts));
  }
  return all;
}

// Gives up beyond `limit`.
double distance(const std::vector<double>& a, const std::vector<double>& b, double limit = INFINITY) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size() && sum <= limit; ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

std::string first_few(std::vector<std::string> phrases) {
  constexpr std::size_t most = 4;
  if (phrases.size() <= most) return join(phrases, ", ");
  const std::size_t others = phrases.size() - most + 1;
  phrases.resize(most - 1);
  return text("{}, and likewise for {} more", join(phrases, ", "), others);
}

std::optional<Guess> rearranged(const CauseSearch& search, const Parts& parts) {
  std::vector<Index> sources;
  std::vector<std::string> moves;
  for (Index part = 0; part < parts.count(); ++part) {
    search.context.check_stop();
    const std::vector<double>& held = parts.results[part];
    Index source = part;
    double nearest = 0.1 * distance(held, parts.references[part]);
    // One value could have come from anywhere.
    const bool varies = std::ranges::min(held) != std::ranges::max(held);
    for (Index other = 0; varies && nearest > 0 && other < parts.count(); ++other) {
      const double gap = distance(held, parts.references[other], nearest);
      if (gap < nearest) std::tie(source, nearest) = std::pair(other, gap);
    }
    sources.push_back(source);
    if (source != part) moves.push_back(text("{} in {}", parts.name(source), parts.name(part)));
  }
  if (moves.empty()) return {};
  const auto fill = [=, cut = Parts{parts.axes, parts.shape}, reference = search.reference](
                        const Region& region, const Tensor& voxels, const Context& context) {
    cut.for_each(region, [&](Index part, const Region& box) {
      reference->fill(cut.narrowed(box, sources[part]), voxels.crop(relative_to(region, box)), context);
    });
  };
  const ImageInfo& info = search.reference->info();
  return Guess{{"misplaced"},
               "putting the reference's " + first_few(moves),
               computed_source(info, fill),
               info.region()};
}

struct Line {
  double gain = 1;
  double offset = 0;
};

Line fitted(const std::vector<double>& x, const std::vector<double>& y, bool with_gain) {
  const auto count = static_cast<double>(x.size());
  const double mean_x = std::ranges::fold_left(x, 0.0, std::plus{}) / count;
  const double mean_y = std::ranges::fold_left(y, 0.0, std::plus{}) / count;
  double xx = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
  }
  const double gain = with_gain && std::isnormal(xy / xx) ? xy / xx : 1;
  return {gain, mean_y - gain * mean_x};
}

std::optional<Guess> rescaled_parts(const CauseSearch& search, const Parts& parts, bool with_gain) {
  std::vector<Line> lines(parts.count());
  std::vector<std::string> changes;
  const std::vector<PartError>& slices = search.comparison.slices[x_axis - parts.axes.back()];
  for (Index part = 0; part < parts.count(); ++part) {
    const std::vector<double>& expected = parts.references[part];
    // A part that is blank on both sides fits any line.
    if (slices[part % std::ssize(slices)].mismatches == 0 || expected == parts.results[part] ||
        (parts.axes[0] >= z_axis && std::ranges::min(expected) == std::ranges::max(expected)))
      continue;
    const auto [gain, offset] = lines[part] = fitted(expected, parts.results[part], with_gain);
    const bool shifts =
        std::abs(offset) > 1e-3 * std::abs(gain) * (std::ranges::max(expected) - std::ranges::min(expected));
    changes.push_back(with_gain ? text("{} by {:.4g}{}", parts.name(part), gain,
                                       shifts ? text(" and adding {:.3g}", offset) : "")
                                : text("{:.4g} to {}", offset, parts.name(part)));
  }
  if (changes.empty()) return {};
  ImageInfo info = search.reference->info();
  info.dtype = DType::float64;
  const auto fill = [=, cut = Parts{parts.axes, parts.shape}, reference = search.reference](
                        const Region& region, const Tensor& voxels, const Context& context) {
    cut.for_each(region, [&](Index part, const Region& box) {
      std::vector<double> values = reference->read(box, context).values();
      for (double& value : values) value = lines[part].gain * value + lines[part].offset;
      copy(Tensor::of(DType::float64, shape_of(box), values), voxels.crop(relative_to(region, box)));
    });
  };
  return Guess{{with_gain ? "gain-offset" : "bias"},
               (with_gain ? "multiplying the reference's " : "adding ") + first_few(changes),
               computed_source(info, fill),
               info.region()};
}

}  // namespace

std::vector<Guess> misplacements(const CauseSearch& search) {
  std::vector<Guess> guesses;
  if (search.probes.empty()) return guesses;
  for (const Parts& parts : ways_to_cut(search, 8)) {
    if (std::optional<Guess> guess = rearranged(search, parts)) guesses.push_back(std::move(*guess));
  }
  return guesses;
}

std::vector<Guess> channel_gains(const CauseSearch& search) {
  std::vector<Guess> guesses;
  if (search.probes.empty() || !is_floating(search.comparison.tolerance.precision)) return guesses;
  const std::vector<Parts> ways = ways_to_cut(search, 4);
  for (const bool with_gain : {false, true}) {
    for (const Parts& parts : ways) {
      // A line comes close to any few points.
      if (with_gain && search.comparison.voxels < 16 * parts.count()) continue;
      if (std::optional<Guess> guess = rescaled_parts(search, parts, with_gain))
        guesses.push_back(std::move(*guess));
    }
  }
  return guesses;
}

}  // namespace voxscope
