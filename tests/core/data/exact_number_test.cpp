#include "core/data/exact_number.h"

#include <gtest/gtest.h>

#include <cmath>

namespace voxscope {
namespace {

TEST(ExactNumber, TellsApartIntegersThatShareADouble) {
  const ExactNumber top = UINT64_MAX;
  EXPECT_EQ(top.digits(), "18446744073709551615");
  EXPECT_EQ(ExactNumber(INT64_MIN + 1).digits(), "-9223372036854775807");
  EXPECT_TRUE(ExactNumber(UINT64_MAX - 1) < top && top < 0x1p64);
  EXPECT_EQ(top.minus(UINT64_MAX - 3), 3);
  EXPECT_TRUE(ExactNumber(Index{1} << 60) == 0x1p60);
  EXPECT_FALSE(ExactNumber(NAN) == NAN);
}

TEST(ExactNumber, KnowsTheEndsOfEachType) {
  EXPECT_TRUE(ExactNumber(INT64_MAX).is_value_of(DType::int64));
  EXPECT_FALSE(ExactNumber(0x1p63).is_value_of(DType::int64));
  EXPECT_TRUE(ExactNumber(UINT64_MAX).is_value_of(DType::uint64));
  EXPECT_FALSE(ExactNumber(-1).is_value_of(DType::uint64));
  EXPECT_FALSE(ExactNumber(2.5).is_value_of(DType::int8));
}

TEST(ExactNumber, RoundsOnceOnItsWayToAFloat) {
  // Just above halfway between two floats, and exactly halfway as a double.
  float stored = 0;
  ExactNumber((Index{1} << 60) + (Index{1} << 36) + 1).store(DType::float32, &stored);
  EXPECT_EQ(stored, 0x1p60F + 0x1p37F);
}

}  // namespace
}  // namespace voxscope
