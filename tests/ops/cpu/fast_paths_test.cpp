// Each shortcut in a kernel, against the definition or against the general path that it stands in for.

#include <algorithm>

#include "core/data/field_of_view.h"
#include "operator_support.h"
#include "ops/contract/axis_map.h"
#include "ops/cpu/tiles.h"
#include "ops/cpu/windows.h"

namespace voxscope::testing {
namespace {

AxisMap stretching(Index inputs, Index outputs, bool cubic = false) {
  const double step = static_cast<double>(inputs) / static_cast<double>(outputs);
  return kernel_map(cubic ? cubic_kernel : linear_kernel, {inputs, outputs, (step - 1) / 2, step}, true);
}

Tensor mapped(const Tensor& input, const AxisMaps& maps, Region outputs) {
  Region inputs = outputs;
  MapAxes call{.output = Tensor(DType::float32, shape_of(outputs))};
  for (int axis = 0; axis < 3; ++axis) {
    call.maps[axis] = maps[axis].window(outputs[tensor_axis(axis)]);
    inputs[tensor_axis(axis)] = maps[axis].extent(outputs[tensor_axis(axis)]);
  }
  call.input = input.crop(inputs);
  execute(cpu_backend(), call);
  return call.output;
}

TEST(Blends, EveryOrderOfPassesGivesSlicesTheBitsOfTheWhole) {
  using enum cpu::XPass;
  const std::vector<std::pair<Index3, cpu::XPass>> cases{{{50, 90, 11}, first},
                                                         {{50, 90, 6}, first},
                                                         {{20, 31, 11}, middle},
                                                         {{80, 31, 6}, middle},
                                                         {{20, 31, 4}, last}};
  for_each_trial(4, [&](Random& random) {
    for (const auto& [size, order] : cases) {
      const bool cubic = coin(random);
      const AxisMaps maps{stretching(45, size[0], cubic), stretching(70, size[1], cubic),
                          stretching(6, size[2], cubic)};
      ASSERT_EQ(cpu::x_pass_for(maps), order);
      const Tensor input =
          (coin(random) ? tied_tensor : random_tensor)(random, DType::float32, {1, 1, 6, 70, 45});
      const Region all = whole({1, 1, size[2], size[1], size[0]});
      const Tensor expected = mapped(input, maps, all);
      for (const int axis : {z_axis, y_axis, x_axis}) {
        Region slice = all;
        slice[axis].begin = pick(random, 0, all[axis].end - 1);
        slice[axis].end = slice[axis].begin + 1;
        EXPECT_TRUE(same_bits(mapped(input, maps, slice), expected.crop(slice))) << "axis " << axis;
      }
    }
  });
}

TEST(Blends, InterleavedChannelsGiveTheBitsOfPlanes) {
  for_each_trial(6, [](Random& random) {
    const DType dtype = pick_from(random, std::vector{DType::uint8, DType::int16, DType::float32});
    const Index width = pick_from(random, awkward_lengths);
    const Tensor picture =
        random_tensor(random, dtype, {1, 1, 70, width, pick(random, 2, 4)}).permute({0, 4, 1, 2, 3});
    const AxisMaps maps{stretching(width, 9), stretching(70, 20), AxisMap::identity(1)};
    const Region all = whole({1, picture.extent(channel_axis), 1, 20, 9});
    EXPECT_TRUE(same_bits(mapped(picture, maps, all), mapped(picture.contiguous(), maps, all)));
  });
}

TEST(Casts, LongRowsRoundTiesToEvenAndCountALateOutlier) {
  for_each_trial(12, [](Random& random) {
    const DType dtype =
        pick_from(random, std::vector{DType::uint8, DType::int8, DType::uint16, DType::int16});
    const double range = size_of(dtype) == 1 ? 256 : 65'536;
    const double lowest = holds_exactly(dtype, DType::int8) ? -range / 2 : 0;
    Values values(300);
    for (double& value : values) value = lowest + static_cast<double>(pick(random, 0, 4 * (range - 1))) / 4;
    Values expected = values;
    for (double& value : expected) value = std::nearbyint(value);
    const Index outlier = pick(random, 100, 299);
    std::tie(values[outlier], expected[outlier]) = pick_from<std::pair<double, double>>(
        random, {{nan, 0}, {lowest - 0.75, lowest}, {lowest + range - 0.5, lowest + range - 1}});
    const Tensor output(dtype, {300});
    Counters counters;
    execute(cpu_backend(), Cast{floats({300}, values), output}, {.counters = &counters});
    EXPECT_EQ(output.values(), expected) << name(dtype);
    EXPECT_EQ(counters.clipped, 1);
  });
}

double summed_taps(const Kernel& kernel, const Values& voxels, const Index3& size, const Vec3& position) {
  std::array<Values, 3> weights;
  Index3 first{};
  for (int axis = 0; axis < 3; ++axis)
    first[axis] = kernel_taps(kernel, position[axis], 1, size[axis], weights[axis]);
  double sum = 0;
  for (Index z = 0; z < std::ssize(weights[2]); ++z) {
    for (Index y = 0; y < std::ssize(weights[1]); ++y) {
      for (Index x = 0; x < std::ssize(weights[0]); ++x) {
        const double weight = weights[0][x] * weights[1][y] * weights[2][z];
        if (weight != 0)
          sum += weight * voxels[((first[2] + z) * size[1] + first[1] + y) * size[0] + first[0] + x];
      }
    }
  }
  return sum;
}

TEST(Points, BlendsAreTheSumsOfTheirKernelsTaps) {
  for_each_trial(40, [](Random& random) {
    const Kernel& kernel = *pick_from(random, std::vector{&linear_kernel, &cubic_kernel, &lanczos_kernel});
    const Index3 size{40, 6, coin(random) ? 1 : 5};
    Values voxels = random_tensor(random, DType::float32, {size[2], size[1], size[0]}).values();
    voxels[2 * 40 + 7] = voxels[3 * 40 + 20] = NAN;
    // Half of the lines meet voxels exactly, where a NaN next door must stay there.
    const bool exact = coin(random);
    Points line{.corner = {3, 0, 0}, .size = {pick_from(random, awkward_lengths), 1, 1}};
    line.placement.origin = exact ? Vec3{-3, 2, 0} : Vec3{-1.8, -0.4, 0.2};
    line.placement.axes[0] = exact ? Vec3{0.5, 0, 0} : Vec3{0.47, 0.061, size[2] > 1 ? 0.043 : -0.005};
    const Values polynomials = weight_polynomials(kernel);
    const Tensor output(coin(random) ? DType::float32 : DType::float64, {line.count()});
    execute(cpu_backend(),
            SamplePoints{.input = Tensor::of(DType::float32, {size[2], size[1], size[0]}, voxels),
                         .points = line,
                         .how = {&kernel, polynomials, size, 500},
                         .output = output});
    Values expected;
    for (Index x = 3; x < 3 + line.count(); ++x) {
      const Vec3 position = line.placement.to_world(to_vec3({x, 0, 0}));
      const Vec3 in_plane{position[0], position[1], size[2] > 1 ? position[2] : 0};
      expected.push_back(is_inside(position, size) ? summed_taps(kernel, voxels, size, in_plane) : 500);
    }
    EXPECT_TRUE(near(output.values(), expected, output.dtype() == DType::float32 ? 2e-4 : 1e-6))
        << kernel.name;
  });
}

TEST(Blends, TransposedRowsOfALongKernelGiveTheBitsOfSingleRows) {
  for_each_trial(4, [](Random& random) {
    const Tensor input = random_tensor(random, DType::int16, {1, 1, 6, 50, 45});
    for (const Index3& size : {Index3{50, 70, 7}, Index3{31, 41, 7}, Index3{31, 41, 4}}) {
      AxisMaps maps;
      for (int axis = 0; axis < 3; ++axis) {
        const Index inputs = input.extent(tensor_axis(axis));
        const double step = static_cast<double>(inputs) / static_cast<double>(size[axis]);
        maps[axis] = kernel_map(bspline_kernel, {inputs, size[axis], (step - 1) / 2, step}, true);
      }
      Region row = whole({1, 1, size[2], size[1], size[0]});
      const Tensor expected = mapped(input, maps, row);
      row[y_axis].begin = pick(random, 0, size[1] - 1);
      row[y_axis].end = row[y_axis].begin + 1;
      EXPECT_TRUE(same_bits(mapped(input, maps, row), expected.crop(row)));
    }
  });
}

double counted_vote(const Values& labels, const AxisMaps& maps, const Shape& at) {
  std::map<double, double> votes;
  const auto& [x_map, y_map, z_map] = maps;
  for (Index z = z_map.taps(at[z_axis]).begin; const double z_weight : z_map.weights(at[z_axis])) {
    for (Index y = y_map.taps(at[y_axis]).begin; const double y_weight : y_map.weights(at[y_axis])) {
      for (Index x = x_map.taps(at[x_axis]).begin; const double x_weight : x_map.weights(at[x_axis]))
        votes[labels[(z * y_map.input_size() + y) * x_map.input_size() + x++]] +=
            x_weight * y_weight * z_weight;
      ++y;
    }
    ++z;
  }
  return std::ranges::max_element(votes, [](auto a, auto b) { return a.second < b.second - 1e-9; })->first;
}

TEST(Vote, SettledRunsAgreeWithCountingEveryVoxel) {
  Random random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const Shape shape{1, 1, 4, 6, 37};
    Values labels(element_count(shape));
    for (Index i = 0; i < std::ssize(labels); ++i)
      labels[i] = static_cast<double>(pick(random, 0, 30) == 0 ? 9 : (i % 37 + i / 37 % 6) / 11);
    const DType dtype = pick_from(random, number_dtypes());
    const Index width = pick(random, 5, 60);
    const Index height = pick(random, 2, 9);
    const VoteAxes call{any_strides(random, Tensor::of(dtype, shape, labels)),
                        any_strides(random, Tensor(dtype, {1, 1, 5, height, width})),
                        {stretching(37, width), stretching(6, height), stretching(4, 5)}};
    execute(cpu_backend(), call);
    Values expected;
    for (Index i = 0; i < call.output.count(); ++i)
      expected.push_back(counted_vote(labels, call.maps, unravel(i, call.output.shape())));
    ASSERT_EQ(call.output.values(), expected) << "trial " << trial;
  }
}

TEST(Vote, TakesAnEmptyBatch) {
  const VoteAxes call{Tensor(DType::uint8, {0, 1, 2, 2, 2}),
                      Tensor(DType::uint8, {0, 1, 3, 3, 3}),
                      {stretching(2, 3), stretching(2, 3), stretching(2, 3)}};
  EXPECT_NO_THROW(execute(cpu_backend(), call));
}

struct Windows {
  Shape window;
  Shape outputs;

  Shape block() const { return shape_of(cpu::inputs_of(whole(outputs), window)); }

  /// A view with the window's three axes in front of the output's.
  Tensor stacked(const Tensor& tensor) const {
    Shape shape{window.begin() + z_axis, window.end()};
    Shape strides{tensor.strides().begin() + z_axis, tensor.strides().end()};
    shape.append_range(outputs);
    strides.append_range(tensor.strides());
    return tensor.view(shape, strides);
  }
};

Windows random_windows(Random& random) {
  const auto side = [&](Index radius) { return 2 * pick(random, 0, radius) + 1; };
  return {
      {1, 1, side(2), side(3), side(10)},
      {pick(random, 1, 2), 1, pick(random, 1, 4), pick(random, 1, 5), pick_from(random, awkward_lengths)}};
}

// Kthvalue is itself tested against a stable sort.
void expect_ranks_of_each_window(Random& random, const Windows& windows, const Tensor& block) {
  const Index count = element_count(windows.window);
  const Index k = pick_from(random, Shape{1, count, count / 2 + 1, pick(random, 1, count)});
  const KthOverAxes each{windows.stacked(block), 3, k, Tensor(block.dtype(), windows.outputs),
                         Tensor(DType::int32, windows.outputs)};
  execute(cpu_backend(), each);
  const Tensor values = any_strides(random, Tensor(block.dtype(), windows.outputs));
  const Tensor indices = any_strides(random, Tensor(DType::int32, windows.outputs));
  cpu::window_kth(block, windows.window, [k](Index) { return k; }, values, indices, {});
  EXPECT_TRUE(same_bits(values, each.values)) << name(block.dtype()) << describe(windows.window) << k;
  EXPECT_TRUE(same_bits(indices, each.indices)) << name(block.dtype()) << describe(windows.window) << k;
}

TEST(Windows, SlidingRanksAgreeWithRankingEachWindowWithTiesAndNan) {
  for_each_trial(30, [](Random& random) {
    const Windows windows = random_windows(random);
    const auto make = coin(random) ? tied_tensor : random_tensor;
    expect_ranks_of_each_window(
        random, windows,
        any_strides(random, make(random, pick_from(random, number_dtypes()), windows.block())));
  });
}

TEST(Windows, TheWidestSlideAcrossSeveralBoxes) {
  Random random(2);
  for (const Windows& windows : {Windows{{1, 1, 1, 3, cpu::widest_window}, {1, 1, 1, 2, 300}},
                                 Windows{{1, 1, 1, cpu::widest_window, 1}, {1, 1, 2, 300, 3}},
                                 Windows{{1, 1, 5, 5, 5}, {1, 2, 17, 17, 30}}}) {
    expect_ranks_of_each_window(random, windows, random_tensor(random, DType::float32, windows.block()));
  }
}

Tensor window_variances(const Windows& windows, const Tensor& block) {
  Tensor variances(DType::float64, windows.outputs);
  cpu::window_variance(block, windows.window, 0, variances, {});
  return variances;
}

// Var is itself tested against long double.
TEST(Windows, MergedVariancesAgreeWithMeasuringEachWindow) {
  for_each_trial(30, [](Random& random) {
    const Windows windows = random_windows(random);
    Values values = random_tensor(random, DType::float32, windows.block()).values();
    // A sum of squares would lose every digit to the offset, and a running sum to the spike.
    for (double& value : values) value += 1e9;
    values[pick(random, 0, std::ssize(values) - 1)] = pick_from(random, Values{1e30, nan, infinity});
    const Tensor block = any_strides(random, Tensor::of(DType::float64, windows.block(), values));
    Values ratios = window_variances(windows, block).values();
    Values ones = result_of(Var{windows.stacked(block), {0, 1, 2}, 0}, &Var::out, DType::float64).values();
    for (std::size_t i = 0; i < ones.size(); ++i) {
      const double scale = ones[i] > 1 ? ones[i] : 1;
      ratios[i] /= scale;
      ones[i] /= scale;
    }
    EXPECT_TRUE(near(ratios, ones, 1e-6)) << describe(windows.window);
  });
}

TEST(Windows, VariancesAreExactlyZeroWhereFlatAndTheSameInAnyBox) {
  Random random(3);
  const Windows large{{1, 1, 7, 3, 11}, {1, 1, 40, 60, 70}};
  const Tensor block = random_tensor(random, DType::float32, large.block());
  const Region flat{{{0, 1}, {0, 1}, {9, 12}, {5, 9}, {20, 50}}};
  fill_with(block.crop(cpu::inputs_of(flat, large.window)), 0.1);
  const Tensor all = window_variances(large, block);
  EXPECT_THAT(all.crop(flat).values(), ::testing::Each(0));
  const Region part{{{0, 1}, {0, 1}, {13, 38}, {1, 44}, {31, 66}}};
  EXPECT_TRUE(same_bits(
      window_variances({large.window, shape_of(part)}, block.crop(cpu::inputs_of(part, large.window))),
      all.crop(part)));
}

}  // namespace
}  // namespace voxscope::testing
