#include "ops/resample/explain.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/data/error.h"
#include "ops/resample/regrid.h"
#include "ops/resample/sampler.h"
#include "ops/resample/shapes.h"
#include "ops/sources/label_boxes.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Box taps_box(const Footprint& footprint) {
  return {footprint[0].span(), footprint[1].span(), footprint[2].span()};
}

Box cube_around(const Index3& voxel, Index reach, const Index3& size) {
  Box box;
  for (int axis = 0; axis < 3; ++axis)
    box[axis] = {std::max<Index>(0, voxel[axis] - reach), std::min(size[axis], voxel[axis] + reach + 1)};
  return box;
}

bool holds(const Box& box, const Index3& voxel) {
  return std::ranges::equal(box, voxel, [](Span span, Index i) { return i >= span.begin && i < span.end; });
}

void refuse_beyond_most_taps(double count) {
  if (count > most_taps)
    fail(ErrorCode::too_large, "this voxel is joined to over {} others, which are too many to list",
         most_taps);
}

std::vector<Index3> voxels_in(const Box& box) {
  refuse_beyond_most_taps(1.0 * box[0].size() * box[1].size() * box[2].size());
  std::vector<Index3> voxels;
  for (Index z = box[2].begin; z < box[2].end; ++z) {
    for (Index y = box[1].begin; y < box[1].end; ++y) {
      for (Index x = box[0].begin; x < box[0].end; ++x) voxels.push_back({x, y, z});
    }
  }
  return voxels;
}

double weight_at(const Footprint& footprint, const Index3& voxel) {
  double weight = 1;
  for (int axis = 0; axis < 3; ++axis) weight *= footprint[axis].weights[voxel[axis] - footprint[axis].first];
  return weight;
}

// The voxels of a box whose weight is not zero.
std::vector<Tap> taps_of(const Footprint& footprint) {
  std::vector<Tap> taps;
  for (const Index3& index : voxels_in(taps_box(footprint))) {
    if (const double weight = weight_at(footprint, index); weight != 0) taps.push_back({index, weight});
  }
  return taps;
}

void require_inside(const Index3& voxel, const Index3& size, const std::string& side) {
  if (holds(cube_around({}, std::ranges::max(size), size), voxel)) return;
  fail(ErrorCode::bad_argument, "voxel {} is outside the {}, whose size is {}; indices start at 0",
       join(voxel, ","), side, join(size, ","));
}

// Reads the smallest box around the taps.
void read_values(std::span<Tap> taps, const Source& image, const ExplainedStep& step,
                 const Context& context) {
  if (taps.empty()) return;
  Region region{Span{step.frame, step.frame + 1}, Span{step.channel, step.channel + 1}};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::ranges::minmax(taps, {}, [=](const Tap& tap) { return tap.index[axis]; });
    region[tensor_axis(axis)] = {low.index[axis], high.index[axis] + 1};
  }
  const std::vector<double> values = image.read(region, context).values();
  for (Tap& tap : taps) {
    Index at = 0;
    for (const int axis : {2, 1, 0})
      at = at * region[tensor_axis(axis)].size() + tap.index[axis] - region[tensor_axis(axis)].begin;
    tap.value = values[at];
  }
}

Explanation about_voxel(const Source& own, const ExplainedStep& step, const Index3& voxel,
                        const Vec3& position, const Context& context) {
  Tap itself{voxel};
  read_values({&itself, 1}, own, step, context);
  return {
      .combination = step.stencil.combination, .voxel = voxel, .position = position, .value = itself.value};
}

// From the output's voxels to the input's, leaving out any displacement fields.
Geometry placement_of(const ExplainedStep& step) {
  return index_map(compose(step.motion.affine, step.input->info().geometry), step.output->info().geometry);
}

// Through a field, an output lies at the middle of its weights.
Vec3 position_in_input(const ExplainedStep& step, const Index3& output) {
  const std::optional<Footprint> footprint =
      step.motion.deforms ? step.stencil.footprint(output) : std::nullopt;
  if (!footprint) return placement_of(step).to_world(to_vec3(output));
  Vec3 middle{};
  for (int axis = 0; axis < 3; ++axis) {
    for (Index at = (*footprint)[axis].first; const double weight : (*footprint)[axis].weights)
      middle[axis] += weight * static_cast<double>(at++);
  }
  return middle;
}

Index3 nearest_voxel(const Vec3& position, const Index3& size) {
  Index3 nearest{};
  for (int axis = 0; axis < 3; ++axis)
    nearest[axis] = std::llround(std::clamp(position[axis], 0.0, size[axis] - 1.0));
  return nearest;
}

// A field has no inverse, so each guess is corrected by where the nearest output really lies.
Vec3 position_in_output(const ExplainedStep& step, const Index3& input) {
  const Geometry back = inverse_of(placement_of(step));
  Vec3 guess = back.to_world(to_vec3(input));
  for (int pass = 0; step.motion.deforms && pass < 20; ++pass) {
    const Index3 nearest = nearest_voxel(guess, step.output->info().size);
    guess =
        to_vec3(nearest) + back.to_world(to_vec3(input)) - back.to_world(position_in_input(step, nearest));
  }
  return guess;
}

// A grid at any angle has no table to transpose. The outputs that read a voxel touch each other, so they are
// found by spreading from the nearest.
std::vector<Tap> readers_of(const ExplainedStep& step, const Index3& voxel, const Vec3& position,
                            const Context& context) {
  const Index3& size = step.output->info().size;
  std::vector<Index3> waiting = voxels_in(cube_around(nearest_voxel(position, size), 2, size));
  std::set<Index3> seen(std::from_range, waiting);
  std::vector<Tap> readers;
  while (!waiting.empty()) {
    context.check_stop();
    const Index3 output = waiting.back();
    waiting.pop_back();
    const std::optional<Footprint> footprint = step.stencil.footprint(output);
    if (!footprint || !holds(taps_box(*footprint), voxel)) continue;
    readers.push_back({output, weight_at(*footprint, voxel)});
    refuse_beyond_most_taps(readers.size());
    for (const Index3& neighbour : voxels_in(cube_around(output, 1, size))) {
      if (seen.insert(neighbour).second) waiting.push_back(neighbour);
    }
  }
  std::erase_if(readers, [](const Tap& tap) { return tap.weight == 0; });
  std::ranges::sort(readers, {},
                    [](const Tap& tap) { return Index3{tap.index[2], tap.index[1], tap.index[0]}; });
  return readers;
}

// As the kernel breaks ties: the first of equal values, but the last NaN.
void crown_largest(std::vector<Tap>& taps) {
  Tap* winner = taps.data();
  for (Tap& tap : taps) {
    tap.weight = 0;
    if (std::isnan(tap.value) || tap.value > winner->value) winner = &tap;
  }
  winner->weight = 1;
}

// Scales the weights over the taps that have data. If those are too few, the weights stay, and show why.
void leave_out_missing(std::vector<Tap>& taps, const ExplainedStep& step, const Context& context) {
  const ImageInfo& input = step.input->info();
  std::vector<Tap> shares = taps;
  ExplainedStep of_alpha = step;
  of_alpha.channel = input.channels - 1;
  const bool by_alpha = input.has_alpha() && step.channel != of_alpha.channel;
  if (by_alpha) read_values(shares, *step.input, of_alpha, context);
  double total = 0;
  for (auto tap = taps.begin(); Tap& share : shares) {
    const double value = tap++->value;
    const bool missing = std::isnan(value) || (input.meaning.padding && input.meaning.padding->covers(value));
    share = {share.index, missing ? 0 : share.weight * (by_alpha ? share.value : 1), value};
    total += share.weight;
  }
  if (by_alpha ? total <= 0 : total < least_weight_with_data) return;
  for (Tap& share : shares) share.weight /= total;
  taps = shares;
}

}  // namespace

Explanation explain_output(const ExplainedStep& step, const Index3& voxel, const Context& context) {
  require_inside(voxel, step.output->info().size, "output");
  Explanation explanation = about_voxel(*step.output, step, voxel, position_in_input(step, voxel), context);
  const std::optional<Footprint> footprint = step.stencil.footprint(voxel);
  if (!footprint) return explanation;
  std::vector<Tap>& taps = explanation.taps;
  for (const Index3& index : voxels_in(taps_box(*footprint)))
    taps.push_back({index, weight_at(*footprint, index)});
  read_values(taps, *step.input, step, context);
  if (step.stencil.skips_missing) leave_out_missing(taps, step, context);
  if (step.stencil.combination == Combination::shape) {
    const Region box =
        with_box(one_volume(step.input->info(), step.frame, step.channel), taps_box(*footprint));
    for (const auto& [label, distances] : shapes_in(*step.input, box, context)) {
      double& sum = explanation.distances.emplace_back(label, 0).second;
      for (const auto& [tap, distance] : std::views::zip(taps, distances)) sum += tap.weight * distance;
    }
    std::ranges::stable_sort(explanation.distances, {}, [](const auto& label) { return -label.second; });
  }
  if (step.stencil.combination == Combination::largest) {
    crown_largest(taps);
  } else {
    // An operator multiplies by a zero weight too, which is how a neighbour's NaN gets in.
    std::erase_if(taps, [&](const Tap& tap) {
      return tap.weight == 0 && (std::isfinite(tap.value) || !std::isnan(*explanation.value));
    });
  }
  return explanation;
}

Explanation explain_input(const ExplainedStep& step, const Index3& voxel, const Context& context) {
  require_inside(voxel, step.input->info().size, "input");
  Explanation explanation = about_voxel(*step.input, step, voxel, position_in_output(step, voxel), context);
  explanation.backward = true;
  explanation.taps = readers_of(step, voxel, explanation.position, context);
  read_values(explanation.taps, *step.output, step, context);
  if (step.stencil.combination != Combination::largest && !step.stencil.skips_missing) return explanation;
  // These weights depend on the values.
  for (Tap& reader : explanation.taps) {
    const std::vector<Tap> rivals = explain_output(step, reader.index, context).taps;
    const auto own = std::ranges::find(rivals, voxel, &Tap::index);
    reader.weight = own == rivals.end() ? 0 : own->weight;
  }
  return explanation;
}

AxisMaps Resizing::maps() const {
  AxisMaps all;
  for (int axis = 0; axis < 3; ++axis)
    all[axis] = axis_map(convention, from[axis], to[axis], from[axis] > 1 ? scale : std::nullopt);
  return all;
}

double Resizing::position(int axis, double index) const {
  const auto inputs = static_cast<double>(from[axis]);
  const auto outputs = static_cast<double>(to[axis]);
  // Linear operators copy an axis whose size stays, whatever the scale.
  const bool scaled = scale && follows_scale(convention) && inputs > 1 &&
                      (inputs != outputs || convention != Convention::linear);
  const double step = scaled ? 1 / *scale : inputs / outputs;
  if (convention == Convention::linear_align_corners)
    return index * (inputs - 1) / std::max(1.0, outputs - 1);
  if (convention == Convention::nearest || convention == Convention::linear_asymmetric) return index * step;
  return (index + 0.5) * step - 0.5;
}

Vec3 Resizing::position(const Index3& output) const {
  return {position(0, output[0]), position(1, output[1]), position(2, output[2])};
}

Explanation explain(const Resizing& resizing, const Index3& voxel, bool backward) {
  require_inside(voxel, backward ? resizing.from : resizing.to, backward ? "input" : "output");
  Explanation explanation{
      .backward = backward,
      .combination = resizing.convention == Convention::max_pool ? Combination::largest : Combination::sum,
      .voxel = voxel,
      .position = resizing.position(voxel),
      .taps = taps_of(
          *mapped_stencil(backward ? transposed(resizing.maps()) : resizing.maps()).footprint(voxel))};
  for (int axis = 0; backward && axis < 3; ++axis) {
    const double first = resizing.position(axis, 0);
    const double step = resizing.position(axis, 1) - first;
    explanation.position[axis] = step > 0 ? (voxel[axis] - first) / step : 0;
  }
  return explanation;
}

}  // namespace voxscope
