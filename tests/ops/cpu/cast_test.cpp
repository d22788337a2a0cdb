#include <cmath>

#include "ops/cpu/cpu_backend.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

struct Converted {
  Values values;
  Index clipped;
};

Converted convert(const Values& values, DType from, DType to, Overflow overflow = Overflow::saturate) {
  const Tensor output(to, {std::ssize(values)});
  Counters counters;
  execute(cpu_backend(), Cast{Tensor::of(from, output.shape(), values), output, overflow},
          {.counters = &counters});
  return {output.values(), counters.clipped};
}

TEST(Casts, IntegersRoundToNearestAndSaturate) {
  for_each_instruction_set([] {
    for (const DType from : {DType::float32, DType::float64}) {
      const auto [values, clipped] =
          convert({-9, -0.4, 0.5, 1.5, 2.6, 255.4, 282, NAN, INFINITY}, from, DType::uint8);
      EXPECT_THAT(values, ElementsAre(0, 0, 0, 2, 3, 255, 255, 0, 255)) << instruction_set();
      EXPECT_EQ(clipped, 4);
    }
    const Values extremes{-1e30, 1e30};
    EXPECT_THAT(convert(extremes, DType::float32, DType::int16).values, ElementsAre(-32768, 32767));
    EXPECT_THAT(convert(extremes, DType::float32, DType::int32).values, ElementsAre(-0x1p31, 0x1p31 - 1));
    EXPECT_THAT(convert(extremes, DType::float32, DType::uint32).values, ElementsAre(0, 0x1p32 - 1));
    EXPECT_THAT(convert(extremes, DType::float32, DType::int64).values, ElementsAre(-0x1p63, 0x1p63));
    EXPECT_THAT(convert(extremes, DType::float32, DType::uint64).values, ElementsAre(0, 0x1p64));
  });
}

TEST(Casts, BoolsHoldOnlyZeroOrOne) {
  for (const DType from : {DType::float32, DType::float64}) {
    const auto [values, clipped] = convert({-1, 0, 1, 1.4, 1.5, 5, 300, NAN}, from, DType::boolean);
    EXPECT_THAT(values, ElementsAre(0, 0, 1, 1, 1, 1, 1, 0));
    EXPECT_EQ(clipped, 5);
  }
}

TEST(Casts, NarrowFloatsSaturateOrOverflowAsAsked) {
  for_each_instruction_set([] {
    const Values values{70'000, -INFINITY, NAN, 1.5, 6e-8};
    const Converted saturated = convert(values, DType::float32, DType::float16);
    EXPECT_TRUE(near(saturated.values, {65'504, -INFINITY, NAN, 1.5, 0x1p-24}, 0)) << instruction_set();
    EXPECT_EQ(saturated.clipped, 1);
    EXPECT_TRUE(near(convert(values, DType::float64, DType::float16, Overflow::to_infinity).values,
                     {INFINITY, -INFINITY, NAN, 1.5, 0x1p-24}, 0))
        << instruction_set();
    EXPECT_TRUE(
        near(convert({1e300, -INFINITY}, DType::float64, DType::float32, Overflow::to_infinity).values,
             {INFINITY, -INFINITY}, 0));
    // Just above a tie, which rounding twice would take down.
    EXPECT_THAT(convert({1 + 0x1p-8 + 0x1p-40}, DType::float64, DType::bfloat16).values,
                ElementsAre(1 + 0x1p-7));
  });
}

TEST(Casts, EveryPairAgreesWithTheCompilersConversion) {
  for_each_instruction_set([] {
    Random random(8);
    for (const DType from : number_dtypes()) {
      for (const DType to : number_dtypes()) {
        Values values = random_tensor(random, from, {pick(random, 1, 40)}).values();
        for (double& value : values) value = std::abs(value);
        const Values actual = convert(values, from, to).values;
        for (double& value : values) value = is_integer(to) ? std::nearbyint(value) : value;
        EXPECT_EQ(actual, Tensor::of(to, {std::ssize(values)}, values).values())
            << name(from) << " to " << name(to);
      }
    }
  });
}

TEST(Casts, SixtyFourBitIntegersKeepEveryDigit) {
  const Cast call{Tensor(DType::int64, {2}), Tensor(DType::uint64, {2})};
  call.input.data<std::int64_t>()[0] = INT64_MAX - 1;
  call.input.data<std::int64_t>()[1] = -1;
  execute(cpu_backend(), call);
  EXPECT_EQ(call.output.data<std::uint64_t>()[0], INT64_MAX - 1U);
  EXPECT_EQ(call.output.data<std::uint64_t>()[1], 0U);
}

TEST(Casts, LargeStridedTensorsAreSplitWithoutLoss) {
  Random random(9);
  const Tensor input = scattered(random, random_tensor(random, DType::int16, {2, 300, 500}));
  const Tensor output = scattered(random, Tensor(DType::float32, input.shape()));
  execute(cpu_backend(), Cast{input, output});
  EXPECT_TRUE(near(output.values(), input.values(), 0));
}

}  // namespace
}  // namespace voxscope::testing
