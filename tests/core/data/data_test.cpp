#include <cmath>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>

#include "core/base/text.h"
#include "core/data/context.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

TEST(DTypes, HoldExactlyOnlyWhatFits) {
  EXPECT_TRUE(holds_exactly(DType::float32, DType::int16));
  EXPECT_TRUE(holds_exactly(DType::float32, DType::bfloat16));
  EXPECT_TRUE(holds_exactly(DType::int16, DType::uint8));
  EXPECT_TRUE(holds_exactly(DType::uint8, DType::boolean));
  EXPECT_FALSE(holds_exactly(DType::float32, DType::int32));
  EXPECT_FALSE(holds_exactly(DType::float16, DType::bfloat16));
  EXPECT_FALSE(holds_exactly(DType::uint64, DType::int8));
  EXPECT_FALSE(holds_exactly(DType::int16, DType::uint16));
  EXPECT_FALSE(holds_exactly(DType::int64, DType::float16));
}

TEST(Tensor, RefusesAnEmptyShapeWhoseStridesWouldOverflow) {
  EXPECT_THAT(error_of([] { return Tensor(DType::float32, {0, 4'000'000'000, 4'000'000'000}); }),
              HasSubstr("too large to index"));
}

TEST(Tensors, ViewsIndexTheSameStorage) {
  const Tensor matrix = Tensor::of(DType::int16, {2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(matrix.permute({1, 0}).values(), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(matrix.slice(1, {1, 3}).values(), ElementsAre(2, 3, 5, 6));
  EXPECT_THAT(matrix.view({2, 2}, {0, 2}, 1).values(), ElementsAre(2, 4, 2, 4));
  EXPECT_THAT(error_of([&] { matrix.view({2, 3}, {3, 1}, 1); }), HasSubstr("do not fit"));
}

TEST(Tensors, CopyKeepsEveryElementWhateverTheStrides) {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    Shape shape(pick(random, 0, 5));
    for (Index& extent : shape) extent = pick(random, 0, 4);
    const Tensor original = random_tensor(random, pick_from(random, number_dtypes()), shape);
    EXPECT_TRUE(same_bits(scattered(random, scattered(random, original)), original));
  }
}

TEST(Tensors, CopyTransposesAndMirrorsOnAnyThreads) {
  Random random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const DType dtype = pick_from(random, number_dtypes());
    // The last few are large enough to be cut up.
    const Shape shape = trial < 56 ? Shape{pick(random, 1, 4), pick(random, 1, 70), pick(random, 1, 70)}
                                   : Shape{3, 701, 1103 / size_of(dtype)};
    const Tensor given = random_tensor(random, dtype, shape);
    std::vector<int> order{0, 1, 2};
    std::ranges::shuffle(order, random);
    std::vector<int> mirrored{0, 1, 2};
    std::erase_if(mirrored, [&](int) { return pick(random, 0, 1) == 0; });
    const Tensor from = given.permute(order);
    const Tensor to(dtype, from.shape());
    copy(from, to, mirrored, {});

    const auto offset = [&](int axis, Index i) {
      return (std::ranges::contains(mirrored, axis) ? from.extent(axis) - 1 - i : i) * from.stride(axis);
    };
    for (Index i = 0; i < to.count(); ++i) {
      const Index place = offset(0, i / to.stride(0)) + offset(1, i / to.stride(1) % to.extent(1)) +
                          offset(2, i % to.extent(2));
      if (std::memcmp(to.address(i), from.address(place), size_of(dtype)) != 0)
        FAIL() << trial << " at " << i;
    }
  }
}

TEST(Tensors, LargeOnesThatLiveTogetherShareNoMemory) {
  std::vector<Tensor> alive(3);
  Random random(4);
  for (int turn = 0; turn < 40; ++turn) {
    alive[turn % 3] = Tensor(DType::uint8, {pick(random, 2 << 20, 9 << 20)});
    std::ranges::fill(alive[turn % 3].bytes(), static_cast<std::byte>(turn));
    for (int earlier = std::max(0, turn - 2); earlier <= turn; ++earlier) {
      ASSERT_EQ(alive[earlier % 3].bytes().front(), static_cast<std::byte>(earlier));
      ASSERT_EQ(alive[earlier % 3].bytes().back(), static_cast<std::byte>(earlier));
    }
  }
}

TEST(Tensors, AnAbsurdSizeIsRefusedWithoutOverflow) {
  EXPECT_THAT(error_of([] { const Tensor huge(DType::float32, {Index{1} << 32, Index{1} << 32}); }),
              HasSubstr("too large"));
}

TEST(Regions, SlabsCoverTheRegionOnceInStorageOrder) {
  const Region region{{{1, 3}, {0, 2}, {2, 5}, {0, 4}, {3, 8}}};
  Values counting(std::size_t{3} * 2 * 5 * 4 * 8);
  std::ranges::iota(counting, 0);
  const Tensor numbered = Tensor::of(DType::int32, {3, 2, 5, 4, 8}, counting);
  for (const Index limit : {1, 3, 5, 19, 20, 61, 1000}) {
    Values visited;
    for (const Region& slab : slabs(region, limit)) {
      EXPECT_LE(voxel_count(slab), limit);
      visited.append_range(numbered.crop(slab).values());
    }
    EXPECT_EQ(visited, numbered.crop(region).values());
  }
}

TEST(Geometries, IndexAndWorldAreInversesUnderShear) {
  Geometry geometry = oblique_geometry();
  EXPECT_FALSE(geometry.is_sheared());
  EXPECT_TRUE(near(geometry.spacing(), {0.9, 1.25, 2.5}, 1e-12));
  geometry.axes[2] = geometry.axes[2] + 0.3 * geometry.axes[1];
  EXPECT_TRUE(geometry.is_sheared());
  EXPECT_TRUE(near(geometry.to_index(geometry.to_world({3, -4, 5.5})), {3, -4, 5.5}, 1e-12));
}

TEST(Geometries, OrientationNamesTheSideEachAxisPointsTo) {
  EXPECT_EQ(Geometry{}.orientation_code(), "LPS");
  EXPECT_EQ((Geometry{.axes = {{{0, -1, 0}, {0, 0.1, -2}, {-3, 0, 0}}}}.orientation_code()), "AIR");
}

TEST(Geometries, DegenerateOnesAreRefused) {
  EXPECT_THAT(error_of([] { check_geometry({.axes = {{{1, 0, 0}, {0, 0, 0}, {0, 0, 1}}}}); }),
              HasSubstr("spacing along y"));
  EXPECT_THAT(error_of([] { check_geometry({.axes = {{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}}}}); }),
              HasSubstr("one plane"));
  EXPECT_THAT(error_of([] { check_geometry({.origin = {0, NAN, 0}}); }), HasSubstr("origin"));
}

TEST(Text, NumbersAreParsedWholeOrNotAtAll) {
  EXPECT_EQ(parse_number(" +1.5e2 "), 150);
  for (const char* bad : {"", "1,5", "2mm", "1 2"}) EXPECT_EQ(parse_number(bad), std::nullopt) << bad;
}

TEST(Text, ByteCountsUseThreeDigits) {
  EXPECT_EQ(byte_count(12), "12 bytes");
  EXPECT_EQ(byte_count(1.5 * 1024 * 1024), "1.5 MB");
  EXPECT_EQ(byte_count(1020.0 * 1024 * 1024), "0.996 GB");
}

TEST(Contexts, AStopEndsParallelWork) {
  std::stop_source stop;
  std::atomic<Index> ran = 0;
  const auto task = [&](Index) {
    ++ran;
    stop.request_stop();
  };
  EXPECT_EQ(error_of([&] { parallel_for(100'000, {.stop = stop.get_token()}, task); }), "cancelled");
  EXPECT_LE(ran, Context{}.threads());
}

TEST(Contexts, OneThreadMeansOneThread) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  parallel_for(10'000, on_threads(1), [&](Index) {
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
  });
  EXPECT_EQ(seen.size(), 1U);
}

TEST(Contexts, HalfOfTheLimitCanBeReservedAtOneTime) {
  const Context context{.resources = make_resources({.memory_bytes = 1000})};
  std::shared_ptr<void> first = context.reserve(300);
  EXPECT_TRUE(first);
  EXPECT_FALSE(context.reserve(300));
  EXPECT_TRUE(Context{}.reserve(300)) << "other work has its own";
  first.reset();
  EXPECT_TRUE(context.reserve(500));
}

TEST(Tensors, OneCanWrapMemoryThatAnotherOwns) {
  const auto owner = std::make_shared<std::array<float, 6>>(std::array<float, 6>{0, 1, 2, 3, 4, 5});
  const Tensor columns =
      Tensor::wrap(DType::float32, {2, 2}, {1, 3}, {owner, reinterpret_cast<std::byte*>(&(*owner)[1])});
  EXPECT_THAT(columns.values(), ElementsAre(1, 4, 2, 5));
  EXPECT_EQ(owner.use_count(), 2);
}

TEST(Options, EachFrontEndSpellsThem) {
  const std::string message = "use " + option("kind", "labels") + " or " + option("force") + " on ‹this";
  EXPECT_EQ(with_options_spelt(message, as_flag), "use --kind labels or --force on ‹this");
}

}  // namespace
}  // namespace voxscope::testing
