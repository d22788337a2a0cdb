#include "core/io/pictures/complaints.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <thread>

namespace voxscope {
namespace {

TEST(Complaints, TakesOnlyItsOwnThreadsOutput) {
  ::testing::internal::CaptureStderr();
  {
    const Complaints complaints;
    std::jthread([] { std::fputs("Corrupt JPEG elsewhere\n", stderr); }).join();
    EXPECT_FALSE(complaints.mention_damage());
    std::fputs("Corrupt JPEG here\n", stderr);
    EXPECT_TRUE(complaints.mention_damage());
  }
  std::fputs("after\n", stderr);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "Corrupt JPEG elsewhere\nafter\n");
}

}  // namespace
}  // namespace voxscope
