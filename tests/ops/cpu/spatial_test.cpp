#include <algorithm>

#include "operator_support.h"

namespace voxscope::testing {
namespace {

using enum UpsampleMode;

Tensor forward(const Upsample& call) {
  return result_of(call, &Upsample::out, call.self.dtype());
}

Tensor backward(const UpsampleBackward& call) {
  return result_of(call, &UpsampleBackward::grad_input, call.grad_out.dtype());
}

Tensor averaged(const AdaptiveAvgPool& call) {
  return result_of(call, &AdaptiveAvgPool::out, call.self.dtype());
}

std::pair<Tensor, Values> maximised(AdaptiveMaxPool call, DType index = DType::int64) {
  Random random(call.self.count());
  call.indices = scattered(random, Tensor(index, output_shape(call)));
  const Tensor values = result_of(call, &AdaptiveMaxPool::out, call.self.dtype());
  return {values, call.indices.values()};
}

// Of a row that counts up from `first`.
Tensor along_w(UpsampleMode mode, Index from, Index to, bool align, double scale = 0, double first = 1) {
  const Values scales = scale == 0 ? Values{} : Values{1, 1, scale};
  return forward({mode, 3, counting({1, 1, 1, 1, from}, first), Shape{1, 1, to}, align, scales});
}

TEST(Upsample, NearestWorksInFloat32) {
  const auto sources = [](UpsampleMode mode, Index from, Index to, double scale = 0) {
    return along_w(mode, from, to, false, scale, 0).values();
  };
  EXPECT_THAT(forward({nearest, 3, counting({2, 2, 2, 2, 3}), Shape{1, 1, 1}}).values(),
              ElementsAre(1, 13, 25, 37));
  EXPECT_THAT(sources(nearest, 4, 6), ElementsAre(0, 0, 1, 2, 2, 3));
  EXPECT_THAT(sources(nearest, 4, 6, 1.7), ElementsAre(0, 0, 1, 1, 2, 2));
  EXPECT_THAT(sources(nearest, 5, 3), ElementsAre(0, 1, 3));
  EXPECT_THAT(sources(nearest_exact, 5, 3), ElementsAre(0, 2, 4));
  EXPECT_EQ(sources(nearest, 26, 22)[11], 12);
  EXPECT_EQ(sources(nearest, 2, 82)[41], 0);
  EXPECT_EQ(sources(nearest_exact, 2, 41)[20], 0);
}

TEST(Upsample, LinearWorkedExamples) {
  const Values a{0, 0.25, 0.75, 1};
  Values cube;
  for (int i = 0; i < 64; ++i) cube.push_back(1 + 4 * a[i / 16] + 2 * a[i / 4 % 4] + a[i % 4]);
  EXPECT_EQ(forward({linear, 3, counting({1, 1, 2, 2, 2}), Shape{4, 4, 4}}).values(), cube);
  EXPECT_TRUE(matches(along_w(linear, 5, 3, false), {1.3333333, 3, 4.6666665}));
  EXPECT_TRUE(matches(along_w(linear, 5, 1, false), {3}));
  EXPECT_TRUE(matches(along_w(linear, 5, 3, true), {1, 3, 5}));
  EXPECT_TRUE(matches(along_w(linear, 5, 1, true), {1}));
  EXPECT_TRUE(matches(along_w(linear, 3, 4, false), {1, 1.625, 2.375, 3}));
  EXPECT_TRUE(matches(along_w(linear, 3, 4, false, 1.5), {1, 1.5, 2.1666667, 2.8333333}));
  EXPECT_TRUE(matches(along_w(linear, 3, 3, false, 1.2), {1, 2, 3}));
  // The first output gives the NaN a weight of zero.
  EXPECT_TRUE(matches(forward({linear, 2, floats({1, 1, 1, 3}, {1, nan, 3}), Shape{1, 2}, true}), {nan, 3}));
}

TEST(Upsample, BackwardWorkedExamples) {
  EXPECT_THAT(backward({nearest, 2, counting({2, 2, 3, 3}), Shape{3, 3}, Shape{2, 2, 1, 1}}).values(),
              ElementsAre(45, 126, 207, 288));
  for (const UpsampleMode mode : {nearest, linear}) {
    EXPECT_THAT(backward({mode, 3, counting({2, 2, 2, 2, 2}), Shape{2, 2, 2}, Shape{2, 2, 1, 1, 1}}).values(),
                ElementsAre(36, 100, 164, 228));
  }
  UpsampleBackward row{linear, 3, counting({1, 1, 1, 1, 4}), Shape{1, 1, 4}, Shape{1, 1, 1, 1, 2}};
  EXPECT_TRUE(matches(backward(row), {3.25, 6.75}));
  row.align_corners = true;
  EXPECT_TRUE(matches(backward(row), {3.3333333, 6.666667}));
}

// Shapes are channels-first here, and `arranged` and `restored` go to and from the layout.
struct Spatial {
  int axes;
  Shape from;
  Shape to;
  Values scales;
  Layout layout = Layout::untagged;

  Spatial(Random& random, bool may_scale, bool may_be_last) : axes(pick(random, 2, 3)) {
    from = to = {pick(random, 1, 2), pick(random, 1, 3)};
    const bool scaled = may_scale && coin(random);
    for (int axis = 1; axis <= axes; ++axis) {
      for (Shape* shape : {&from, &to}) {
        shape->push_back(axis == axes ? pick_from(random, awkward_lengths) : pick(random, 1, 4));
      }
      if (scaled) scales.push_back((to.back() + uniform(random, 0.1, 0.9)) / from.back());
    }
    if (may_be_last && coin(random)) layout = axes == 2 ? Layout::nhwc : Layout::ndhwc;
  }

  Shape size() const { return {to.begin() + 2, to.end()}; }

  Tensor arranged(Random& random, const Tensor& tensor) const {
    if (layout == Layout::untagged) return any_strides(random, tensor);
    const std::vector order = axes == 2 ? std::vector{0, 2, 3, 1} : std::vector{0, 2, 3, 4, 1};
    return any_strides(random, tensor.permute(order).contiguous());
  }

  Tensor restored(const Tensor& tensor) const {
    if (layout == Layout::untagged) return tensor;
    return tensor.permute(axes == 2 ? std::vector{0, 3, 1, 2} : std::vector{0, 4, 1, 2, 3});
  }
};

struct Tap {
  Index source;
  double weight;
};
using Taps = std::vector<Tap>;

// For each output element, its input elements in row-major order.
std::vector<Taps> all_taps(const Spatial& call, const std::function<Taps(int axis, Index output)>& along) {
  std::vector<Taps> all{{{0, 1}}};
  for (int axis = 0; axis < std::ssize(call.to); ++axis) {
    std::vector<Taps> longer;
    for (const Taps& outer : all) {
      for (Index output = 0; output < call.to[axis]; ++output) {
        const Taps inner = axis < 2 ? Taps{{output, 1}} : along(axis, output);
        Taps& joined = longer.emplace_back();
        for (const Tap& a : outer) {
          for (const Tap& b : inner)
            joined.push_back({a.source * call.from[axis] + b.source, a.weight * b.weight});
        }
      }
    }
    all = std::move(longer);
  }
  return all;
}

std::vector<Taps> upsample_taps(const Spatial& call, UpsampleMode mode, bool align) {
  return all_taps(call, [&](int axis, Index output) -> Taps {
    const Index in = call.from[axis];
    const Index out = call.to[axis];
    const double step = call.scales.empty() ? 1.0 * in / out : 1 / call.scales[axis - 2];
    if (mode != linear) {
      const float position = (output + (mode == nearest ? 0.0F : 0.5F)) * static_cast<float>(step);
      return {{std::min<Index>(position, in - 1), 1}};
    }
    if (in == out) return {{output, 1}};
    const double x = align ? output * (in - 1.0) / std::max<Index>(1, out - 1)
                           : std::clamp(step * (output + 0.5) - 0.5, 0.0, in - 1.0);
    const auto lower = static_cast<Index>(x);
    return {{lower, 1 - (x - lower)}, {std::min(lower + 1, in - 1), x - lower}};
  });
}

std::vector<Taps> pool_taps(const Spatial& call) {
  return all_taps(call, [&](int axis, Index output) {
    const double first = std::floor(1.0 * output * call.from[axis] / call.to[axis]);
    const double end = std::ceil((output + 1.0) * call.from[axis] / call.to[axis]);
    Taps taps;
    for (Index source = first; source < end; ++source) taps.push_back({source, 1 / (end - first)});
    return taps;
  });
}

Values gathered(const std::vector<Taps>& taps, const Values& input) {
  Values output;
  for (const Taps& own : taps) {
    double& sum = output.emplace_back();
    for (const Tap& tap : own) sum += tap.weight * input[tap.source];
  }
  return output;
}

// A float32 position near 70 is off by 4e-6, and neighbours differ by up to twice the largest value.
constexpr double position_slack = 40;

TEST(Upsample, ForwardMatchesADoubleReference) {
  for_each_trial(120, [](Random& random) {
    const UpsampleMode mode = pick_from(random, std::vector{nearest, nearest_exact, linear});
    Spatial call(random, true, true);
    if (mode == nearest && call.axes == 2) call.scales.clear();
    const bool align = mode == linear && coin(random);
    const DType dtype = pick_from(random, mode == linear ? floats_and() : real_dtypes());
    const Tensor input = random_tensor(random, dtype, call.from);
    const Tensor output = call.restored(forward(
        {mode, call.axes, call.arranged(random, input), call.size(), align, call.scales, {call.layout}}));
    const Values expected = gathered(upsample_taps(call, mode, align), input.values());
    EXPECT_TRUE(mode == linear ? matches(output, expected, position_slack)
                               : near(output.values(), expected, 0));
  });
}

TEST(Upsample, BackwardMatchesAScatterAndIsTheAdjoint) {
  for_each_trial(100, [](Random& random) {
    const UpsampleMode mode = coin(random) ? nearest : linear;
    const Spatial call(random, true, true);
    const bool align = mode == linear && coin(random);
    const Tensor gradient = random_tensor(random, pick_from(random, floats_and()), call.to);
    const Tensor back = call.restored(backward({mode,
                                                call.axes,
                                                call.arranged(random, gradient),
                                                call.size(),
                                                call.from,
                                                align,
                                                call.scales,
                                                {call.layout}}));
    const Values g = gradient.values();
    Values expected(back.count());
    for (Index output = 0; const Taps& taps : upsample_taps(call, mode, align)) {
      for (const Tap& tap : taps) expected[tap.source] += tap.weight * g[output];
      ++output;
    }
    EXPECT_TRUE(matches(back, expected, position_slack));

    if (gradient.dtype() != DType::float64 || (mode == nearest && call.axes == 2 && !call.scales.empty()))
      return;
    const Tensor x = random_tensor(random, DType::float64, call.from);
    const auto inner = [](const Values& a, const Values& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    EXPECT_NEAR(inner(forward({mode, call.axes, x, call.size(), align, call.scales}).values(), g),
                inner(x.values(), back.values()), 1e-7);
  });
}

TEST(Pool, WorkedExamples) {
  EXPECT_THAT(averaged({2, counting({2, 2, 3, 3}), Shape{2, 2}}).values(),
              ElementsAre(3, 4, 6, 7, 12, 13, 15, 16, 21, 22, 24, 25, 30, 31, 33, 34));
  EXPECT_TRUE(matches(averaged({2, counting({1, 1, 5}), Shape{1, 3}}), {1.5, 3, 4.5}));
  EXPECT_TRUE(matches(averaged({3, counting({1, 1, 1, 2}), Shape{1, 1, 3}}), {1, 1.5, 2}));
  const auto check = [](const Tensor& input, Index size, const Values& values, const Values& indices) {
    const auto result = maximised({2, input, Shape{size, size}});
    EXPECT_TRUE(near(result.first.values(), values, 0));
    EXPECT_EQ(result.second, indices);
  };
  check(counting({1, 1, 3, 3}), 2, {5, 6, 8, 9}, {4, 5, 7, 8});
  check(floats({1, 2, 2}, {1, 3, 3, 2}), 1, {3}, {1});
  check(floats({1, 2, 2}, {1, nan, 5, nan}), 1, {nan}, {3});
  check(floats({1, 2, 2}, Values(4, -infinity)), 1, {-infinity}, {0});
  check(Tensor::of(DType::int32, {1, 2, 2}, Values(4, INT32_MIN)), 2, Values(4, INT32_MIN), {0, 1, 2, 3});
}

TEST(Pool, AveragesMatchADoubleReference) {
  for_each_trial(60, [](Random& random) {
    const Spatial call(random, false, false);
    const Tensor input = random_tensor(random, pick_from(random, floats_and()), call.from);
    EXPECT_TRUE(matches(averaged({call.axes, call.arranged(random, input), call.size()}),
                        gathered(pool_taps(call), input.values()), 20));
  });
}

TEST(Pool, MaximaMatchAScanWithTiesAndNan) {
  for_each_trial(120, [](Random& random) {
    Spatial call(random, false, true);
    if (call.axes == 3) call.layout = Layout::untagged;
    if (pick(random, 0, 29) == 0) {
      // Rows and windows that are longer than the kernel's buffers.
      call.from.back() = 4500;
      call.to.back() = coin(random) ? 2 : 2100;
    }
    const Tensor input = tied_tensor(random, pick_from(random, real_dtypes()), call.from);
    const Values values = input.values();
    Values maxima;
    Values positions;
    for (const Taps& taps : pool_taps(call)) {
      Index best = taps.front().source;
      for (const Tap& tap : taps) {
        if (values[tap.source] > values[best] || std::isnan(values[tap.source])) best = tap.source;
      }
      maxima.push_back(values[best]);
      positions.push_back(best % (input.count() / call.from[0] / call.from[1]));
    }
    const auto [out, indices] =
        maximised({call.axes, call.arranged(random, input), call.size(), {call.layout}},
                  call.axes == 3 && coin(random) ? DType::int32 : DType::int64);
    EXPECT_TRUE(near(call.restored(out).values(), maxima, 0));
    EXPECT_TRUE(near(call.restored(Tensor::of(DType::int64, out.shape(), indices)).values(), positions, 0));
  });
}

TEST(Spatial, AnEmptyBatchSucceeds) {
  const Tensor empty(DType::float32, {0, 2, 3, 4});
  const Shape expected{0, 2, 5, 6};
  EXPECT_EQ(forward({linear, 2, empty, Shape{5, 6}}).shape(), expected);
  EXPECT_EQ(backward({nearest, 2, empty, Shape{3, 4}, expected}).shape(), expected);
  EXPECT_EQ(averaged({2, empty, Shape{5, 6}}).shape(), expected);
  EXPECT_EQ(maximised({2, empty, Shape{5, 6}}).first.shape(), expected);
}

}  // namespace
}  // namespace voxscope::testing
