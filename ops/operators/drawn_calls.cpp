#include "ops/operators/drawn_calls.h"

#include <cmath>

#include "core/base/text.h"
#include "ops/operators/draw.h"

namespace voxscope {
namespace {

Numbers listed(const Shape& shape) {
  return {std::from_range, shape};
}

Shape joined(Shape first, const Shape& second) {
  first.append_range(second);
  return first;
}

Shape laid_out(const Shape& shape, const Settings& chosen) {
  return listed_in(layout_named(chosen.choice("layout")).value_or(Layout::untagged), shape);
}

// Axes are named from the last, so that the others keep their extents when the rank shrinks.
Shape any_shape(Draw& draw) {
  Shape shape;
  for (Index back = draw.number("rank", 1, 5); back > 0; --back)
    shape.push_back(draw.extent(text("extent-{}", back)));
  return shape;
}

struct Resizing {
  Shape leading;
  Shape from;
  Shape to;
};

// Kernels have paths of their own for a size that is halved, kept or doubled.
Resizing any_resizing(Draw& draw, int axes) {
  Resizing sizes{{draw.number("batch", 1, 3), draw.extent("channels")}};
  const Index halves = Index{1} << draw.number("usual-factor", 0, 2);
  for (const char axis : std::string_view("dhw").substr(3 - axes)) {
    sizes.from.push_back(draw.extent(text("input-{}", axis)));
    sizes.to.push_back(draw.extent(text("output-{}", axis), sizes.from.back() * halves / 2));
  }
  return sizes;
}

// Whether each output has the same nearest input, however its position is rounded.
bool is_clear(UpsampleMode mode, Index outputs, double step) {
  const auto narrow = static_cast<float>(step);
  for (Index output = 0; output < outputs && mode != UpsampleMode::linear; ++output) {
    const double place = static_cast<double>(output) + (mode == UpsampleMode::nearest ? 0 : 0.5);
    const double exact = std::floor(place * step + 1e-9);
    for (const double position : {place * step, place * narrow, double{static_cast<float>(place) * narrow}}) {
      if (std::floor(position) != exact) return false;
    }
  }
  return true;
}

}  // namespace

CallDrawer upsample_calls(UpsampleMode mode, int axes, bool backward) {
  return [=](Draw& draw, const Settings& chosen) {
    const auto [leading, from, to] = any_resizing(draw, axes);
    SampleCall call{{{laid_out(joined(leading, backward ? to : from), chosen)}},
                    {{"output-size", listed(to)}}};
    if (backward) call.values["input-size"] = listed(joined(leading, from));
    const bool scaled = draw.flag("scales");
    Numbers scales;
    for (int axis = 0; axis < axes; ++axis) {
      const bool is_whole = !scaled || to[axis] == from[axis] || to[axis] == 2 * from[axis];
      scales.push_back((static_cast<double>(to[axis]) + (is_whole ? 0 : 0.7)) /
                       static_cast<double>(from[axis]));
      draw.require(is_clear(mode, to[axis], 1 / scales.back()));
    }
    if (scaled) call.values["scales"] = scales;
    return call;
  };
}

CallDrawer pool_calls(int axes) {
  return [=](Draw& draw, const Settings& chosen) {
    const auto [leading, from, to] = any_resizing(draw, axes);
    const Shape shape = draw.flag("unbatched") ? joined({leading[1]}, from) : joined(leading, from);
    return SampleCall{{{laid_out(shape, chosen)}}, {{"output-size", listed(to)}}};
  };
}

CallDrawer grid_sampler_calls() {
  return [](Draw& draw, const Settings& chosen) {
    const auto [leading, from, to] = any_resizing(draw, 3);
    // Eighths up to 11/8 either way are exact in every dtype, and so are the ties among their positions.
    const SampleInput grid{{leading[0], to[0], to[1], to[2], 3}, 0.125, -1.5};
    return SampleCall{{{laid_out(joined(leading, from), chosen)}, grid}};
  };
}

CallDrawer var_calls() {
  return [](Draw& draw, const Settings& /*chosen*/) {
    const Shape shape = any_shape(draw);
    const Index first = draw.flag("dim-from-0") ? std::ssize(shape) : 0;
    Shape dims;
    for (Index back = 1; back <= std::ssize(shape); ++back) {
      if (draw.number(text("reduce-{}", back), 0, 1) == 1) dims.push_back(first - back);
    }
    SampleCall call{{{shape}}, {{"correction", *parse_number(draw.option("correction", {"1", "0", "2"}))}}};
    if (!dims.empty()) call.values["dim"] = listed(dims);
    return call;
  };
}

CallDrawer kthvalue_calls() {
  return [](Draw& draw, const Settings& /*chosen*/) {
    const Shape shape = any_shape(draw);
    const Index back = draw.number("along", 1, std::ssize(shape));
    const Index dim = (draw.flag("dim-from-0") ? std::ssize(shape) : 0) - back;
    const Index k = draw.number("k", 1, shape.end()[-back]);
    return SampleCall{{{shape}}, {{"k", static_cast<double>(k)}, {"dim", static_cast<double>(dim)}}};
  };
}

CallDrawer isin_calls() {
  return [](Draw& draw, const Settings& /*chosen*/) {
    return SampleCall{{{any_shape(draw)}}, {{"value", draw.option("value", {"1", "0", "3", "0.5"})}}};
  };
}

CallDrawer kl_div_calls(bool backward) {
  return [=](Draw& draw, const Settings& chosen) {
    const Shape loss = any_shape(draw);
    SampleCall call{{{loss, -0.125}, {loss, 1.0 / 32, draw.flag("zero-targets") ? -1.0 / 32 : 0}}};
    const std::string narrow = draw.option("broadcast", {"neither", "self", "target"});
    if (narrow != "neither" && loss.size() > 1) call.inputs[narrow == "self" ? 0 : 1].shape.back() = 1;
    if (backward)
      call.inputs.insert(call.inputs.begin(), {chosen.choice("reduction") == "none" ? loss : Shape{1}});
    return call;
  };
}

CallDrawer linspace_calls() {
  return [](Draw& draw, const Settings& /*chosen*/) {
    return SampleCall{{},
                      {{"start", draw.option("start", {"0", "100", "-3", "2.7"})},
                       {"end", draw.option("end", {"99", "1", "-50", "0.1"})},
                       {"steps", static_cast<double>(draw.extent("steps"))}}};
  };
}

SampleCall varied_sample(Draw& draw, const std::vector<SampleCall>& samples) {
  SampleCall call = samples.at(draw.number("sample", 0, std::ssize(samples) - 1));
  std::map<Index, Index> others{{1, 1}};
  for (SampleInput& input : call.inputs) {
    for (Index& extent : input.shape) {
      if (!others.contains(extent)) others[extent] = draw.extent(text("for-{}", extent), extent);
      extent = others[extent];
    }
  }
  return call;
}

}  // namespace voxscope
