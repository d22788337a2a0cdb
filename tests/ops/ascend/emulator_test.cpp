// The emulator, called as a program that is written for CANN calls it.

#include <thread>

#include "emulated.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace voxscope::testing {
namespace {

class Emulator : public Emulated {
 public:
  void SetUp() override {
    ASSERT_EQ(aclInit(nullptr), 0);
    ASSERT_EQ(aclrtSetDevice(0), 0);
    ASSERT_EQ(aclrtCreateStream(&stream), 0);
    const std::array<float, 4> values{1, 2, 4, 9};
    input = allocate(sizeof values);
    output = allocate(sizeof values);
    workspace = allocate(1024);
    ASSERT_EQ(aclrtMemcpy(input, sizeof values, values.data(), sizeof values, ACL_MEMCPY_HOST_TO_DEVICE), 0);
  }

  void TearDown() override {
    for (aclTensor* each : tensors) aclDestroyTensor(each);
    for (void* buffer : buffers) aclrtFree(buffer);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
    Emulated::TearDown();
  }

  void* allocate(std::size_t bytes) {
    EXPECT_EQ(aclrtMalloc(&buffers.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST), 0);
    return buffers.back();
  }

  aclTensor* tensor(void* address, const Shape& shape, aclDataType dtype = ACL_FLOAT,
                    aclFormat format = ACL_FORMAT_ND) {
    return tensors.emplace_back(aclCreateTensor(shape.data(), shape.size(), dtype,
                                                row_major_strides(shape).data(), 0, format, shape.data(),
                                                shape.size(), address));
  }

  int plan_variance(const aclTensor* self, aclTensor* out) {
    return aclnnVarGetWorkspaceSize(self, nullptr, false, false, out, &size, &executor);
  }
  int plan_variance() { return plan_variance(tensor(input, {4}), tensor(output, {})); }

  template <class T = float>
  std::array<T, 4> result() const {
    std::array<T, 4> values{};
    EXPECT_EQ(aclrtMemcpy(values.data(), sizeof values, output, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST), 0);
    return values;
  }

  aclrtStream stream = nullptr;
  void* input = nullptr;
  void* output = nullptr;
  void* workspace = nullptr;
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  std::vector<void*> buffers;
  std::vector<aclTensor*> tensors;
};

TEST_F(Emulator, GivesAResultOnlyAfterTheWaitAndRunsAnExecutorOnce) {
  ASSERT_EQ(plan_variance(), 0);
  ASSERT_EQ(aclnnVar(workspace, size, executor, stream), 0);
  EXPECT_NE(result()[0], 9.5);
  ASSERT_EQ(aclrtSynchronizeStream(stream), 0);
  EXPECT_EQ(result()[0], 9.5);
  EXPECT_EQ(aclnnVar(workspace, size, executor, stream), 161002);
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 161002);
}

TEST_F(Emulator, RefusesNullAndBadArguments) {
  EXPECT_EQ(plan_variance(nullptr, tensor(output, {})), 161001);
  EXPECT_EQ(plan_variance(tensor(input, {4}), nullptr), 161001);
  EXPECT_EQ(plan_variance(tensor(input, {4}), tensor(output, {1})), 161002);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("out has shape"));
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
  EXPECT_EQ(plan_variance(tensor(input, {2}, ACL_DOUBLE), tensor(output, {})), 161002);
  alignas(64) std::array<float, 4> host{};
  EXPECT_EQ(plan_variance(tensor(host.data(), {4}), tensor(output, {})), 161002);
  EXPECT_NE(aclrtMemcpy(host.data(), 4, host.data(), 4, ACL_MEMCPY_HOST_TO_DEVICE), 0);
  use_chip("Ascend310P3");
  EXPECT_EQ(plan_variance(), 161002);
}

TEST_F(Emulator, ChecksFormatTags) {
  aclIntArray* extents = aclCreateIntArray(Shape{1, 1}.data(), 2);
  const auto plan_as = [&](aclFormat format) {
    return aclnnAdaptiveAvgPool2dGetWorkspaceSize(tensor(input, {1, 1, 2, 2}, ACL_FLOAT, format), extents,
                                                  tensor(output, {1, 1, 1, 1}, ACL_FLOAT, format), &size,
                                                  &executor);
  };
  EXPECT_EQ(plan_as(ACL_FORMAT_ND), 161002);
  EXPECT_EQ(plan_as(ACL_FORMAT_NC1HWC0), 161002);
  EXPECT_EQ(plan_as(ACL_FORMAT_NCHW), 0);
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
  aclDestroyIntArray(extents);
}

TEST_F(Emulator, RefusesASmallWorkspaceAndAnotherOperatorsExecutor) {
  ASSERT_EQ(plan_variance(), 0);
  EXPECT_EQ(aclnnVar(workspace, size - 1, executor, stream), 161002);
  ASSERT_EQ(plan_variance(), 0);
  EXPECT_EQ(aclnnVarCorrection(workspace, size, executor, stream), 161002);
}

TEST_F(Emulator, KeepsAContextForEachThread) {
  std::jthread([&] {
    EXPECT_EQ(aclrtSynchronizeStream(stream), 107002);
    aclrtContext context = nullptr;
    ASSERT_EQ(aclrtCreateContext(&context, 0), 0);
    EXPECT_EQ(aclrtSynchronizeStream(stream), 107003);
    EXPECT_EQ(aclrtDestroyContext(context), 0);
  }).join();
  EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
}

TEST_F(Emulator, PadsAllocationsAndNoticesAnEarlyFree) {
  void* small = allocate(33);
  EXPECT_EQ(aclrtMemset(small, 96, 0, 96), 0);
  EXPECT_NE(aclrtMemset(small, 97, 0, 97), 0);
  EXPECT_EQ(plan_variance(tensor(small, {25}), tensor(output, {})), 161002);
  ASSERT_EQ(plan_variance(tensor(small, {24}), tensor(output, {})), 0);
  ASSERT_EQ(aclnnVar(workspace, size, executor, stream), 0);
  EXPECT_EQ(aclrtFree(small), 0);
  EXPECT_EQ(aclrtSynchronizeStream(stream), 507015);
}

TEST_F(Emulator, CastsIntoAViewByTruncatingAndLeavesItsGaps) {
  const std::array<float, 2> values{2.9F, -2.9F};
  ASSERT_EQ(aclrtMemcpy(input, 8, values.data(), 8, ACL_MEMCPY_HOST_TO_DEVICE), 0);
  ASSERT_EQ(aclrtMemset(output, 16, 0xff, 16), 0);
  const int64_t two = 2;
  const int64_t four = 4;
  aclTensor* odd =
      tensors.emplace_back(aclCreateTensor(&two, 1, ACL_INT32, &two, 1, ACL_FORMAT_ND, &four, 1, output));
  ASSERT_EQ(aclnnCastGetWorkspaceSize(tensor(input, {2}), ACL_INT32, odd, &size, &executor), 0);
  ASSERT_EQ(aclnnCast(workspace, size, executor, stream), 0);
  ASSERT_EQ(aclrtSynchronizeStream(stream), 0);
  EXPECT_THAT(result<int32_t>(), ElementsAre(-1, 2, -1, -2));
}

TEST_F(Emulator, RunsTheExample) {
  EXPECT_EQ(run_shell(ScratchFolder().path(), "'" EMULATOR_FOLDER "/bin/cann_example'").out,
            "10 12.5 17.5 20\n");
}

}  // namespace
}  // namespace voxscope::testing
