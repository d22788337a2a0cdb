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

  std::array<float, 4> finished(aclnnLaunch* second_phase) const {
    EXPECT_EQ(second_phase(workspace, size, executor, stream), 0);
    EXPECT_EQ(aclrtSynchronizeStream(stream), 0);
    return result();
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

TEST_F(Emulator, CopiesPinnedMemoryOnlyWhenTheStreamGetsThere) {
  void* pinned = nullptr;
  ASSERT_EQ(aclrtMallocHost(&pinned, 16), 0);
  auto* host = static_cast<float*>(pinned);
  aclrtEvent start = nullptr;
  aclrtEvent copied = nullptr;
  ASSERT_EQ(aclrtCreateEvent(&start), 0);
  ASSERT_EQ(aclrtCreateEventWithFlag(&copied, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE), 0);
  ASSERT_EQ(aclrtRecordEvent(start, stream), 0);
  ASSERT_EQ(aclrtMemcpyAsync(host, 16, input, 16, ACL_MEMCPY_DEVICE_TO_HOST, stream), 0);
  ASSERT_EQ(aclrtRecordEvent(copied, stream), 0);
  ASSERT_EQ(aclrtMemcpyAsync(output, 16, host, 16, ACL_MEMCPY_HOST_TO_DEVICE, stream), 0);
  float milliseconds = -1;
  aclrtEventRecordedStatus status{};
  EXPECT_NE(aclrtEventElapsedTime(&milliseconds, start, copied), 0);
  EXPECT_EQ(aclrtQueryEventStatus(copied, &status), 0);
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_NOT_READY);
  EXPECT_NE(host[3], 9);

  ASSERT_EQ(aclrtSynchronizeEvent(copied), 0);
  EXPECT_EQ(host[3], 9);
  EXPECT_NE(result()[3], 9) << "the stream has run no further";
  EXPECT_EQ(aclrtQueryEventStatus(copied, &status), 0);
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, start, copied), 0);
  EXPECT_GE(milliseconds, 0);
  host[0] = 7;
  ASSERT_EQ(aclrtSynchronizeStream(stream), 0);
  EXPECT_THAT(result(), ElementsAre(7, 2, 4, 9)) << "a buffer that is changed too early";

  std::array<float, 4> pageable{};
  ASSERT_EQ(aclrtMemcpyAsync(pageable.data(), 16, input, 16, ACL_MEMCPY_DEVICE_TO_HOST, stream), 0);
  EXPECT_THAT(pageable, ElementsAre(1, 2, 4, 9));
  ASSERT_EQ(aclrtMemcpyAsync(host, 16, input, 16, ACL_MEMCPY_DEVICE_TO_HOST, stream), 0);
  EXPECT_EQ(aclrtFreeHost(pinned), 0);
  EXPECT_EQ(aclrtSynchronizeStream(stream), 507015);
  aclrtDestroyEvent(start);
  aclrtDestroyEvent(copied);
}

TEST_F(Emulator, LetsOneStreamWaitForAnother) {
  aclrtEvent done = nullptr;
  ASSERT_EQ(aclrtCreateEvent(&done), 0);
  ASSERT_EQ(plan_variance(), 0);
  ASSERT_EQ(aclnnVar(workspace, size, executor, stream), 0);
  ASSERT_EQ(aclrtRecordEvent(done, stream), 0);
  ASSERT_EQ(aclrtSynchronizeStream(nullptr), 0);
  EXPECT_NE(result()[0], 9.5);
  ASSERT_EQ(aclrtStreamWaitEvent(nullptr, done), 0);
  ASSERT_EQ(aclrtSynchronizeStream(nullptr), 0);
  EXPECT_EQ(result()[0], 9.5);
  aclrtDestroyEvent(done);
}

TEST_F(Emulator, RepeatsAnExecutorThatIsMarkedSoOnOtherBuffers) {
  aclTensor* self = tensor(input, {4});
  aclTensor* out = tensor(output, {});
  ASSERT_EQ(plan_variance(self, out), 0);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
  ASSERT_EQ(aclnnVar(workspace, size, executor, stream), 0);
  void* other = allocate(16);
  ASSERT_EQ(aclrtMemcpy(other, 16, std::array<float, 4>{0, 0, 4, 4}.data(), 16, ACL_MEMCPY_HOST_TO_DEVICE),
            0);
  ASSERT_EQ(aclSetInputTensorAddr(executor, 0, self, other), 0);
  ASSERT_EQ(aclrtSynchronizeStream(stream), 0);
  EXPECT_EQ(result()[0], 9.5);
  EXPECT_EQ(finished(aclnnVar)[0], 4);
  EXPECT_EQ(aclSetOutputTensorAddr(executor, 1, out, other), 161002);
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
}

TEST_F(Emulator, GivesIsInTheInvertOfTheFirstPlanLikeIt) {
  float two = 2;
  aclScalar* value = aclCreateScalar(&two, ACL_FLOAT);
  for (const bool invert : {false, true}) {
    ASSERT_EQ(aclnnIsInTensorScalarGetWorkspaceSize(tensor(input, {4}), value, false, invert,
                                                    tensor(output, {4}, ACL_BOOL), &size, &executor),
              0);
    finished(aclnnIsInTensorScalar);
    EXPECT_THAT(result<uint8_t>(), ElementsAre(0, 1, 0, 0));
  }
  aclDestroyScalar(value);
}

TEST_F(Emulator, TakesWhatHardwareTakes) {
  ASSERT_EQ(plan_variance(tensor(input, {1, 1, 2, 2}, ACL_FLOAT, ACL_FORMAT_NCHW), tensor(output, {})), 0);
  EXPECT_EQ(finished(aclnnVar)[0], 9.5);

  aclIntArray* extents = aclCreateIntArray(Shape{1, 4}.data(), 2);
  aclTensor* three = tensor(input, {1, 1, 1, 3}, ACL_FLOAT, ACL_FORMAT_NCHW);
  aclTensor* four = tensor(output, {1, 1, 1, 4}, ACL_FLOAT, ACL_FORMAT_NCHW);
  ASSERT_EQ(aclnnUpsampleNearestExact2dGetWorkspaceSize(three, extents, -1, -1, four, &size, &executor), 0);
  EXPECT_THAT(finished(aclnnUpsampleNearestExact2d), ElementsAre(1, 2, 2, 4));
  EXPECT_EQ(aclnnUpsampleBilinear2dGetWorkspaceSize(three, extents, false, -1, -1, four, &size, &executor),
            161002);
  // The scale does not lead to the size.
  ASSERT_EQ(aclnnUpsampleNearest2dV2GetWorkspaceSize(three, extents, 1, 2, four, &size, &executor), 0);
  EXPECT_THAT(finished(aclnnUpsampleNearest2dV2), ElementsAre(1, 1, 2, 2));
  aclDestroyIntArray(extents);

  std::array<double, 2> ends{3, 9};
  const std::array scalars{aclCreateScalar(ends.data(), ACL_DOUBLE), aclCreateScalar(&ends[1], ACL_DOUBLE)};
  output = allocate(32);
  ASSERT_EQ(aclnnLinspaceGetWorkspaceSize(scalars[0], scalars[1], 4, tensor(output, {4}, ACL_INT64), &size,
                                          &executor),
            0);
  finished(aclnnLinspace);
  EXPECT_THAT(result<int64_t>(), ElementsAre(3, 5, 7, 9));
  for (const aclScalar* scalar : scalars) aclDestroyScalar(scalar);

  const aclFloatArray* floats = aclCreateFloatArray(std::array{1.5F}.data(), 1);
  EXPECT_NE(floats, nullptr);
  EXPECT_EQ(aclDestroyFloatArray(floats), 0);
  EXPECT_NE(aclDestroyFloatArray(floats), 0);
}

// A cross build names the program that runs its others.
#ifndef LAUNCHER
#define LAUNCHER ""
#endif

TEST_F(Emulator, RunsTheExample) {
  EXPECT_EQ(run_shell(ScratchFolder().path(), LAUNCHER " '" EMULATOR_FOLDER "/bin/cann_example'").out,
            "10 12.5 17.5 20\n");
}

}  // namespace
}  // namespace voxscope::testing
