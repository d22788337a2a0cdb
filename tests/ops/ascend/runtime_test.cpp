// What CANN's runtime and its other users in a process expect of the back end.

#include <set>

#include "steps.h"

namespace voxscope::testing {
namespace {

using AscendRuntime = EmulatedSteps;

// The emulator, with some functions of the test's in place of its own.
ascend::Library replacing(const std::map<std::string, void*>& functions) {
  return {[functions, whole = Emulated::library()](const std::string& symbol) {
    return functions.contains(symbol) ? functions.at(symbol) : whole.find(symbol);
  }};
}

template <class Lambda>
void* address_of(Lambda function) {
  return reinterpret_cast<void*>(+function);
}

TEST_F(AscendRuntime, UsesTheCallingThreadsDevice) {
  static thread_local int32_t current = 0;
  static std::vector<int32_t> used;
  const ascend::Library cann = replacing(
      {{"aclrtGetDevice", address_of([](int32_t* device) { return *device = current, ACL_SUCCESS; })},
       {"aclrtSetDevice",
        address_of([](int32_t device) { return used.push_back(device), aclrtSetDevice(0); })},
       {"aclrtResetDevice",
        address_of([](int32_t device) { return used.push_back(device), aclrtResetDevice(0); })},
       {"aclrtCreateContext", address_of([](aclrtContext* context, int32_t device) {
          return used.push_back(device), aclrtCreateContext(context, 0);
        })}});
  current = 3;
  used.clear();
  ascend::Npu(cann).wait();
  EXPECT_THAT(used, ElementsAre(3, 3, 3));
}

TEST_F(AscendRuntime, FinalisesOnlyWhatItInitialised) {
  auto npu = open();
  const Tensor held = npu->allocate(DType::float32, {4});
  npu->finalise_if_owner();
  EXPECT_THAT(error_of([&] { npu->wait(); }), HasSubstr("shut down"));
  ASSERT_EQ(aclInit(nullptr), ACL_SUCCESS);
  npu = open();
  npu->finalise_if_owner();
  EXPECT_EQ(error_of([&] { npu->wait(); }), "no error");
  npu = nullptr;
  EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
}

TEST_F(AscendRuntime, ReusesOnlyEventsThatAreMadeForItIfThereAreAny) {
  const ascend::Library cann =
      replacing({{"aclrtCreateEvent", address_of([](aclrtEvent*) { return ACL_ERROR_INTERNAL_ERROR; })}});
  EXPECT_EQ(error_of([&] { ascend::Npu(cann).wait(); }), "no error");
  EXPECT_EQ(error_of([] { ascend::Npu(without(library(), "aclrtCreateEventExWithFlag")).wait(); }),
            "no error");
}

TEST_F(AscendRuntime, KeepsSixteenBitIntegersOffTheAiCpu) {
  static std::set<aclDataType> described;
  const auto describe = [](const int64_t* shape, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage, uint64_t storage_rank,
                           void* data) {
    described.insert(dtype);
    return aclCreateTensor(shape, rank, dtype, strides, offset, format, storage, storage_rank, data);
  };
  std::map<std::string, std::set<std::set<aclDataType>>> calls;
  const auto see =
      [&, cann = replacing({{"aclCreateTensor", address_of(describe)}})](const std::string& symbol) {
        // A call's descriptors are made before its first phase is looked up.
        if (symbol.starts_with("aclnn") && !described.empty())
          calls[symbol].insert(std::exchange(described, {}));
        return cann.find(symbol);
      };
  const auto npu = std::make_shared<ascend::Npu>(ascend::Library{see});
  for (const DType dtype : {DType::uint16, DType::int16}) {
    const Image input = as_labels(scan(dtype));
    Given settings = like(input, oblique);
    settings["fill"] = 7.0;
    const Outcome actual = run_on({npu, false}, {step("resample", settings)}, input)[0];
    EXPECT_TRUE(agree(actual, set_up("resample", input, settings), 0));
  }
  using ::testing::Contains;
  using Codes = std::set<aclDataType>;
  EXPECT_THAT(calls["aclnnCast"],
              AllOf(Contains(Codes{ACL_UINT16, ACL_INT32}), Not(Contains(Codes{ACL_UINT16, ACL_FLOAT}))));
  EXPECT_THAT(calls["aclnnSWhere"], AllOf(Contains(Contains(ACL_INT32)),
                                          Not(Contains(Contains(::testing::AnyOf(ACL_INT16, ACL_UINT16))))));
}

}  // namespace
}  // namespace voxscope::testing
