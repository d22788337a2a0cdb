#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/cpu/cpu_backend.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

enum class Weights { copying, averaging, free };

AxisMap random_map(Random& random, Index inputs, Index outputs, Weights kind) {
  AxisMap map(inputs, kind == Weights::free ? AxisMap::Total::any : AxisMap::Total::one);
  const Index most = kind == Weights::copying ? 1 : pick(random, 1, 5);
  for (Index output = 0; output < outputs; ++output) {
    const Index first = output * inputs / outputs;
    Values weights(pick(random, kind == Weights::free ? 0 : 1, std::min(most, inputs - first)));
    for (double& weight : weights) weight = uniform(random, 0.1, 1);
    const double total = kind == Weights::free ? most : std::ranges::fold_left(weights, 0.0, std::plus{});
    for (double& weight : weights) weight /= total;
    map.append(first, weights);
  }
  return map;
}

// One axis at a time, in double, straight from the definition.
Values reference(const Tensor& input, const AxisMaps& maps) {
  Values values = input.values();
  Index inner = 1;
  for (const AxisMap& map : maps) {
    const Index outer = std::ssize(values) / (inner * map.input_size());
    Values mapped(outer * map.output_size() * inner);
    for (Index i = 0; i < std::ssize(mapped); ++i) {
      const Index output = i / inner % map.output_size();
      Index source = i / inner / map.output_size() * map.input_size() + map.taps(output).begin;
      for (const double weight : map.weights(output))
        mapped[i] += weight * values[source++ * inner + i % inner];
    }
    values = mapped;
    inner *= map.output_size();
  }
  return values;
}

Tensor channels_last(const Tensor& tensor) {
  return tensor.permute({0, 2, 3, 4, 1}).contiguous().permute({0, 4, 1, 2, 3});
}

MapAxes random_call(Random& random, Weights kind, DType from, DType to) {
  const std::vector<Index> widths{1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 70};
  const Shape in{pick(random, 1, 2), pick(random, 1, 3), pick(random, 1, 6), pick(random, 1, 5),
                 pick_from(random, widths)};
  const Shape out{in[0], in[1], pick(random, 1, 6), pick(random, 1, 5), pick_from(random, widths)};
  MapAxes call{random_tensor(random, from, in), Tensor(to, out)};
  for (int axis = 0; axis < 3; ++axis) {
    call.maps[axis] = random_map(random, in[tensor_axis(axis)], out[tensor_axis(axis)], kind);
  }
  call.arithmetic = arithmetic_for(call.maps, from, to);
  const Index layout = pick(random, 0, 2);
  for (Tensor* tensor : {&call.input, &call.output}) {
    if (layout > 0) *tensor = layout == 1 ? channels_last(*tensor) : scattered(random, *tensor);
  }
  return call;
}

double rounding_of(DType dtype) {
  if (is_integer(dtype)) return 0.5001;
  if (size_of(dtype) == 2) return dtype == DType::float16 ? 0.032 : 0.251;
  return dtype == DType::float32 ? 1e-4 : 1e-12;
}

TEST(MapAxes, BlendsMatchADoubleReferenceForEveryDtypeLayoutAndInstructionSet) {
  for_each_instruction_set([] {
    Random random(4);
    for (int trial = 0; trial < 300; ++trial) {
      const DType from = pick_from(random, number_dtypes());
      const DType to = pick_from(random, std::vector{from, DType::float32, DType::float64});
      const MapAxes call = random_call(random, trial % 2 == 0 ? Weights::averaging : Weights::free, from, to);
      execute(cpu_backend(), call);
      ASSERT_TRUE(near(call.output.values(), reference(call.input, call.maps), rounding_of(to)))
          << text("{}, trial {}, {} to {}", instruction_set(), trial, name(from), name(to));
    }
  });
}

TEST(MapAxes, CopiesAreExactForEveryDtypeLayoutAndInstructionSet) {
  for_each_instruction_set([] {
    Random random(5);
    for (int trial = 0; trial < 200; ++trial) {
      const DType dtype = pick_from(random, number_dtypes());
      const MapAxes call = random_call(random, Weights::copying, dtype, dtype);
      execute(cpu_backend(), call);
      ASSERT_EQ(call.output.values(), reference(call.input, call.maps))
          << instruction_set() << ", trial " << trial;
    }
  });
}

TEST(MapAxes, NanAndInfinityReachOnlyTheOutputsThatReadThem) {
  for_each_instruction_set([] {
    Random random(6);
    for (int trial = 0; trial < 100; ++trial) {
      const DType dtype = pick_from(random, std::vector{DType::float16, DType::float32, DType::float64});
      MapAxes call = random_call(random, Weights::averaging, dtype, dtype);
      Values values = call.input.values();
      values[pick(random, 0, std::ssize(values) - 1)] = trial % 2 == 0 ? NAN : INFINITY;
      copy(Tensor::of(dtype, call.input.shape(), values), call.input);
      execute(cpu_backend(), call);
      ASSERT_TRUE(near(call.output.values(), reference(call.input, call.maps), rounding_of(dtype)))
          << instruction_set();
    }
  });
}

TEST(MapAxes, RowsWiderThanAStripAreSeamless) {
  Random random(7);
  for (const Weights kind : {Weights::copying, Weights::averaging}) {
    MapAxes call{random_tensor(random, DType::float32, {1, 1, 1, 2, 23'000}),
                 Tensor(DType::float32, {1, 1, 1, 2, 40'001}),
                 {random_map(random, 23'000, 40'001, kind), AxisMap::identity(2), AxisMap::identity(1)}};
    call.arithmetic = arithmetic_for(call.maps, DType::float32, DType::float32);
    execute(cpu_backend(), call);
    EXPECT_TRUE(near(call.output.values(), reference(call.input, call.maps), 1e-4));
  }
}

TEST(MapAxes, MapsThatDoNotFitAreRefused) {
  const MapAxes call{Tensor(DType::float32, {1, 1, 1, 1, 3}),
                     Tensor(DType::float32, {1, 1, 1, 1, 4}),
                     {AxisMap::identity(3), AxisMap::identity(1), AxisMap::identity(1)}};
  EXPECT_THAT(error_of([&] { execute(cpu_backend(), call); }), HasSubstr("(1, 1, 1, 1, 4)"));
}

}  // namespace
}  // namespace voxscope::testing
