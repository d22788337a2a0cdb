// The ways in which a result may have been made from its reference.

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/text.h"
#include "ops/compare/causes/cause_search.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/contract/axis_map.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

SourcePtr mirrored(const SourcePtr& source, const std::vector<int>& axes) {
  if (axes.empty()) return source;
  return computed_source(source->info(), [=](Region region, const Tensor& voxels, const Context& context) {
    const Shape shape = source->info().shape();
    for (const int axis : axes)
      region[axis] = {shape[axis] - region[axis].end, shape[axis] - region[axis].begin};
    copy(source->read(region, context), voxels, axes);
  });
}

// The orders of the reference's axes that give the result's shape, and that move voxels differently.
std::vector<std::vector<int>> axis_orders(const Shape& from, const Shape& to) {
  const auto moved = [](const std::vector<int>& order) {
    int count = 0;
    for (int axis = 0; axis < image_rank; ++axis) count += order[axis] != axis ? 1 : 0;
    return count;
  };
  std::vector<int> order{0, 1, 2, 3, 4};
  std::map<std::vector<int>, std::vector<int>> by_long_axes;
  do {
    if (!std::ranges::equal(order, to, {}, [&](int axis) { return from[axis]; })) continue;
    std::vector<int> long_axes = order;
    std::erase_if(long_axes, [&](int axis) { return from[axis] == 1; });
    std::vector<int>& kept = by_long_axes[long_axes];
    if (kept.empty() || moved(order) < moved(kept)) kept = order;
  } while (std::ranges::next_permutation(order).found);
  std::vector<std::vector<int>> orders(std::from_range, by_long_axes | std::views::values);
  std::ranges::stable_sort(orders, {}, moved);
  return orders;
}

// Empty if no axis moves.
std::string describe_order(const std::vector<int>& order) {
  std::vector<std::string> before;
  std::vector<std::string> after;
  for (int axis = x_axis; axis >= 0; --axis) {
    if (order[axis] == axis) continue;
    before.push_back(axis_name(order[axis]));
    after.push_back(axis_name(axis));
  }
  if (after.size() <= 2) return after.empty() ? "" : "swapping " + join(after, " and ");
  return text("making the reference's axes {} the result's {}", join(before, ", "), join(after, ", "));
}

Guess rearrangement(const CauseSearch& search, const std::vector<int>& order,
                    const std::vector<int>& flipped) {
  const ImageInfo& result = search.result->info();
  Guess guess{.change = describe_order(order),
              .predicted = mirrored(permuted(search.reference, order), flipped),
              .valid = result.region()};
  if (!guess.change.empty()) guess.ids.emplace_back("axis-swap");
  std::vector<std::string> names;
  for (const int axis : flipped) {
    names.push_back(axis == channel_axis ? "channels" : axis_name(axis));
    guess.ids.push_back("flip-" + names.back());
  }
  if (!names.empty())
    guess.change += (guess.change.empty() ? "flipping " : " and flipping ") + join(names, " and ");
  return guess;
}

// "+1 along x and -2 along z".
std::string describe_shift(const Vec3& shift) {
  std::vector<std::string> parts;
  for (int axis = 0; axis < 3; ++axis) {
    if (shift[axis] == 0) continue;
    const char* unit = std::abs(shift[axis]) > 1 ? "voxels" : "voxel";
    parts.push_back(text("{:+.3g} {} along {}", shift[axis], unit, "xyz"[axis]));
  }
  return join(parts, " and ");
}

// What is at index i of the reference is at i + shift of the result. Either all of it is whole, or none.
Guess shifted(const SourcePtr& source, const Vec3& shift) {
  const ImageInfo& info = source->info();
  Guess guess{{"shift"}, "shifting the reference by " + describe_shift(shift), nullptr, info.region()};
  for (int axis = 0; axis < 3; ++axis) {
    Span& span = guess.valid[tensor_axis(axis)];
    (shift[axis] > 0 ? span.begin : span.end) += std::lround(shift[axis]);
  }
  if (std::ranges::all_of(shift, [](double part) { return part == std::round(part); })) {
    guess.predicted = view_source(info, [=](Region region, const Context& context) {
      for (int axis = 0; axis < 3; ++axis) {
        Span& span = region[tensor_axis(axis)];
        span = {span.begin - std::lround(shift[axis]), span.end - std::lround(shift[axis])};
      }
      return source->read(region, context);
    });
    return guess;
  }
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis)
    maps[axis] = kernel_map(linear_kernel, {info.size[axis], info.size[axis], -shift[axis], 1}, false);
  ImageInfo blended = info;
  blended.dtype = blended_dtype(info.dtype);
  guess.predicted = mapped_source(source, blended, std::move(maps));
  return guess;
}

double to_digits(double value, int digits) {
  return parse_number(text("{:.{}g}", value, digits)).value_or(value);
}

Guess rescaled(const CauseSearch& search, double gain, double offset) {
  ImageInfo info = search.reference->info();
  info.dtype = search.result->info().dtype;
  const auto fill = [gain, offset, source = search.reference](const Region& region, const Tensor& voxels,
                                                              const Context& context) {
    const Tensor from = source->read(region, context);
    const std::vector<Region> boxes = slabs(whole(from.shape()), 1 << 16);
    parallel_for(std::ssize(boxes), context, [&](Index i) {
      const Tensor wide(DType::float64, shape_of(boxes[i]));
      dispatch(Cast{from.crop(boxes[i]), wide}, context.counting_in(nullptr));
      for (double& value : std::span(wide.data<double>(), wide.count())) value = gain * value + offset;
      dispatch(Cast{wide, voxels.crop(boxes[i])}, context.counting_in(nullptr));
    });
  };
  std::string change = text("multiplying the reference by {:.6g}", gain);
  if (offset != 0)
    change = gain == 1 ? text("adding {:.6g} to the reference", offset)
                       : text("{} and adding {:.6g}", change, offset);
  Guess guess{{"gain-offset"}, change, computed_source(info, fill), info.region()};
  if (gain == 1) guess.ids.emplace_back("bias");
  return guess;
}

// Central differences of the sixth order, since plain ones understate a sharp slope and so overstate the
// shift. Absent near an edge, NaN or infinity.
std::optional<Vec3> gradient_at(const CauseSearch& search, const Position& position) {
  Vec3 gradient{};
  for (int axis = 0; axis < 3; ++axis) {
    const Index size = search.reference->info().size[axis];
    Region line = region_at(position);
    Span& span = line[tensor_axis(axis)];
    if (size < 12) continue;
    span = {span.begin - 3, span.end + 3};
    if (span.begin < 0 || span.end > size) return {};
    const std::vector<double> values = search.reference->read(line, search.context).values();
    gradient[axis] =
        (45 * (values[4] - values[2]) - 9 * (values[5] - values[1]) + values[6] - values[0]) / 60;
  }
  return std::isfinite(length(gradient)) ? std::optional(gradient) : std::nullopt;
}

}  // namespace

std::vector<Guess> flips_and_swaps(const CauseSearch& search) {
  const Shape shape = search.result->info().shape();
  std::vector<Guess> guesses;
  for (const std::vector<int>& order : axis_orders(search.reference->info().shape(), shape)) {
    for (unsigned chosen = 0; chosen < 16; ++chosen) {
      std::vector<int> flipped;
      for (int axis = 0; axis < 4; ++axis) {
        if ((chosen >> axis & 1) != 0) flipped.push_back(tensor_axis(axis));
      }
      if (std::ranges::any_of(flipped, [&](int axis) { return shape[axis] == 1; })) continue;
      if (Guess guess = rearrangement(search, order, flipped); !guess.ids.empty())
        guesses.push_back(std::move(guess));
    }
  }
  std::ranges::stable_sort(guesses, {}, [](const Guess& guess) { return guess.ids.size(); });
  return guesses;
}

std::vector<Guess> gains(const CauseSearch& search) {
  // A line passes through any two points.
  if (search.comparison.voxels < 4 || search.probes.empty()) return {};
  const Probe& origin = search.probes.front();
  const auto count = static_cast<double>(search.probes.size());
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  for (const Probe& probe : search.probes) {
    const double along = probe.reference - origin.reference;
    x += along;
    y += probe.result - origin.result;
    xx += along * along;
    xy += along * (probe.result - origin.result);
  }
  const double gain = (xy - x * y / count) / (xx - x * x / count);
  if (!std::isnormal(gain)) return {};
  const auto offset_for = [&](double slope) {
    return origin.result + y / count - slope * (origin.reference + x / count);
  };
  // The plainest numbers that fit are the likeliest to be the real ones.
  std::vector<Guess> guesses;
  for (const int digits : {3, 6, 17}) {
    const double plain = to_digits(gain, digits);
    guesses.push_back(rescaled(search, plain, 0));
    guesses.push_back(rescaled(search, plain, to_digits(offset_for(plain), digits + 1)));
  }
  return guesses;
}

std::vector<Guess> shifts(const CauseSearch& search) {
  constexpr int diagonal_reach = 4;
  constexpr int straight_reach = 64;
  std::vector<Vec3> moves;
  for (int z = -diagonal_reach; z <= diagonal_reach; ++z) {
    for (int y = -diagonal_reach; y <= diagonal_reach; ++y) {
      for (int x = -diagonal_reach; x <= diagonal_reach; ++x) {
        const Vec3 move = to_vec3({x, y, z});
        if (length(move) > 0) moves.push_back(move);
        if (length(move) > 0 && length(move) < 2) moves.push_back(0.5 * move);
      }
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (int steps = -straight_reach; steps <= straight_reach; ++steps) {
      if (std::abs(steps) > diagonal_reach) moves.emplace_back()[axis] = steps;
    }
  }
  std::ranges::stable_sort(moves, {}, [](const Vec3& move) { return length(move); });
  const Vec3 size = to_vec3(search.reference->info().size);
  const auto leaves_most = [](double move, double extent) { return 3 * std::ceil(std::abs(move)) <= extent; };
  std::vector<Guess> guesses;
  for (const Vec3& move : moves) {
    if (std::ranges::equal(move, size, leaves_most)) guesses.push_back(shifted(search.reference, move));
  }
  return guesses;
}

std::vector<Cause> fractional_shift(const CauseSearch& search) {
  // Least squares for error = -shift . gradient.
  std::array<Vec3, 3> normal{};
  Vec3 moments{};
  double squares = 0;
  Index differing = 0;
  for (const Probe& probe : search.probes) {
    const std::optional<Vec3> gradient = gradient_at(search, probe.position);
    if (!gradient) continue;
    const double error = probe.result - probe.reference;
    for (int axis = 0; axis < 3; ++axis) normal[axis] = normal[axis] + (*gradient)[axis] * *gradient;
    moments = moments - error * *gradient;
    squares += error * error;
    differing += error != 0 ? 1 : 0;
  }
  Vec3 shift{};
  for (int sweep = 0; sweep < 300; ++sweep) {
    const int axis = sweep % 3;
    if (normal[axis][axis] > 0)
      shift[axis] += (moments[axis] - dot(normal[axis], shift)) / normal[axis][axis];
  }
  const double explained = dot(shift, moments) / squares;
  for (double& part : shift) part = std::abs(part) < 0.075 ? 0 : std::round(20 * part) / 20;
  if (differing < 64 || !(explained >= 0.85) || length(shift) == 0 || length(shift) > 1.8) return {};
  return {{"shift", text("The error follows the reference's slope, as if that were shifted by about {}; this "
                         "accounts for {:.0f}% of the squared error in a sample.",
                         describe_shift(shift), 100 * explained)}};
}

}  // namespace voxscope
