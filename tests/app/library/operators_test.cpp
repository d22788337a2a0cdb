#include "app/library/operators.h"

#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

TEST(Operators, RunOnTensorsWithTheirDefaults) {
  const Tensor row = Tensor::of(DType::float32, {4}, {7, 1, 5, 3});
  const OperatorResult result = run_operator(operator_named("kthvalue"), {row}, {{{"k", 3.0}}}, Device::cpu);
  EXPECT_EQ(result.device, "cpu");
  EXPECT_THAT(result.outputs.at(0).values(), ElementsAre(5));
  EXPECT_THAT(result.outputs.at(1).values(), ElementsAre(2));
}

TEST(Operators, RefuseWithTheirStatus) {
  const Tensor row = Tensor::of(DType::float32, {2}, {1, 2});
  const auto refusal = [](const std::vector<Tensor>& inputs, const Settings& values) {
    return error_of([&] { run_operator(operator_named("kthvalue"), inputs, values, Device::cpu); });
  };
  EXPECT_THAT(refusal({row}, {}), HasSubstr("161001: k is missing"));
  EXPECT_THAT(refusal({}, {{{"k", 1.0}}}), HasSubstr("161001: the number of inputs is 0; give self"));
  EXPECT_THAT(refusal({row}, {{{"k", "one"}}}), AllOf(HasSubstr("161002"), HasSubstr("a whole number")));
}

TEST(Operators, KeepToTheMemoryLimit) {
  const Context context{.resources = make_resources({.memory_bytes = 32 << 20})};
  const Settings values{{{"start", "0"}, {"end", "1"}, {"steps", 9.0 * (1 << 20)}}};
  EXPECT_THAT(error_of([&] { run_operator(operator_named("linspace"), {}, values, Device::cpu, context); }),
              HasSubstr("the limit is 32"));
}

TEST(Operators, EachHasSamplesThatFillTheOutputsItNames) {
  for (const OperatorSpec& spec : all_operators()) {
    EXPECT_FALSE(spec.samples.empty()) << spec.name;
    for (const SampleCall& sample : spec.samples)
      EXPECT_EQ(prepare(spec, sample, DType::float32).value().outputs.size(), spec.outputs.size())
          << spec.name;
  }
}

}  // namespace
}  // namespace voxscope::testing
