#include "ops/recognise/recognise.h"

#include <algorithm>
#include <cmath>

#include "hard_set.h"
#include "ops/sources/phantom.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

SourcePtr recognised(const Image& image, std::optional<Kind> stated = {}) {
  return with_kind(array_source(image), stated);
}

Kind kind_of(const Image& image) {
  return certain_kind(recognised(image)->info());
}

Image changed(const Image& image, DType dtype, const std::function<double(double)>& change) {
  Values values = image.voxels.values();
  std::ranges::transform(values, values.begin(), change);
  return image_of(Tensor::of(dtype, image.info.shape(), values));
}

Image scan() {
  return materialize(*head_phantom({48, 56, 48}));
}

TEST(Recognise, RegionsOfWholeNumbersAreLabelsInAnyDtypeAndLayout) {
  Random random(12);
  for (const DType dtype : number_dtypes()) {
    Image labels =
        random_labels(random, {20, 18, pick(random, 0, 1) == 0 ? 1 : 12}, pick(random, 1, 30), dtype);
    labels.voxels = scattered(random, labels.voxels);
    EXPECT_EQ(kind_of(labels), Kind::labels) << name(dtype);
  }
  EXPECT_EQ(kind_of(random_labels(random, {30, 30, 30}, 400, DType::uint16)), Kind::labels);
}

TEST(Recognise, MasksAreLabels) {
  EXPECT_EQ(kind_of(changed(scan(), DType::uint8, [](double v) { return v > 500 ? 255 : 0; })), Kind::labels);
  EXPECT_EQ(kind_of(changed(scan(), DType::float32, [](double v) { return v > 500 ? 1 : NAN; })),
            Kind::labels);
  EXPECT_EQ(kind_of(changed(scan(), DType::uint8, [](double) { return 0; })), Kind::labels);
}

TEST(Recognise, ASmallStructureOrAFewPointsInALargeVolumeAreFound) {
  const Image image = image_of(Tensor(DType::uint8, {1, 1, 200, 200, 200}));
  std::ranges::fill(image.voxels.bytes(), std::byte{0});
  std::uint8_t* inside = image.voxels.data<std::uint8_t>() + 4'060'300;
  for (int point = 1; point <= 3; ++point) inside[point * 1010] = point;
  EXPECT_EQ(kind_of(image), Kind::labels);
  std::fill_n(inside, 4, 7);
  EXPECT_EQ(kind_of(image), Kind::labels);
}

TEST(Recognise, LabelsInALaterFrameAreFoundWhateverTheStrideOfTheOneChannel) {
  Random random(16);
  // As a .npy file and a NIfTI file lay them out.
  for (const Tensor& series : {Tensor(DType::float32, {2, 12, 18, 20}).insert_axis(channel_axis),
                               Tensor(DType::float32, {1, 2, 12, 18, 20}).permute({1, 0, 2, 3, 4})}) {
    fill_with(series, 0);
    copy(random_labels(random, {20, 18, 12}, 5, DType::float32).voxels, series.slice(frame_axis, {1, 2}));
    EXPECT_EQ(kind_of(image_of(series)), Kind::labels);
  }
}

TEST(Recognise, ScansAreImagesEvenWhenMaskedSaturatedOrCoarse) {
  EXPECT_EQ(kind_of(scan()), Kind::image);
  EXPECT_EQ(kind_of(changed(scan(), DType::int16, [](double v) { return v > 750 ? v : 0; })), Kind::image);
  EXPECT_EQ(kind_of(changed(scan(), DType::int16, [](double v) { return std::clamp(v, 400.0, 600.0); })),
            Kind::image);
  const Image bytes = changed(scan(), DType::uint8, [](double v) { return v / 10; });
  EXPECT_EQ(kind_of(filtered("resample", bytes, {{"scale", Numbers{4}}, {"dtype", "same"}})), Kind::image);
}

TEST(Recognise, RepeatingASliceKeepsItsKind) {
  const auto repeated = [](const Image& image) {
    const Tensor& slice = image.voxels;
    return image_of(
        slice.view({1, 1, 6, slice.extent(y_axis), slice.extent(x_axis)}, {0, 0, 0, slice.stride(y_axis), 1})
            .contiguous());
  };
  Random random(15);
  EXPECT_EQ(kind_of(repeated(image_of(random_tensor(random, DType::int8, {1, 1, 1, 30, 30})))), Kind::image);
  EXPECT_EQ(kind_of(repeated(random_labels(random, {60, 60, 1}, 50, DType::uint8))), Kind::labels);
}

TEST(Recognise, SlopesNoiseAndFractionsAreImages) {
  Values slope;
  for (int i = 0; i < 64 * 64; ++i) slope.push_back(3 * (i % 64));
  EXPECT_EQ(kind_of(image_of(Tensor::of(DType::uint8, {1, 1, 4, 16, 64}, slope))), Kind::image);
  Random random(13);
  EXPECT_EQ(kind_of(image_of(random_tensor(random, DType::uint8, {1, 1, 8, 8, 8}))), Kind::image);
  EXPECT_EQ(kind_of(row_image({9, 0, 0, 9, 0, 0, 9, 0, 0})), Kind::image);
  EXPECT_EQ(kind_of(row_image({0, 10, 20, 30})), Kind::image);
  EXPECT_EQ(kind_of(row_image({0.5, 0.5, 0.5, 2, 2, 2})), Kind::image);
}

TEST(Recognise, TheHardSetIsNeverWrongAndSeldomAsks) {
  Random random(21);
  int cases = 0;
  int questions = 0;
  for (int round = 0; round < 10; ++round) {
    for (const HardCase& hard : hard_cases(random)) {
      const ImageInfo info = recognised(hard.image)->info();
      EXPECT_TRUE(info.kind_certain ? info.kind == hard.kind : hard.ambiguous)
          << hard.family << " in round " << round << ": " << info.kind_reason;
      ++cases;
      questions += info.kind_certain ? 0 : 1;
    }
  }
  EXPECT_GT(cases, 300);
  EXPECT_LT(12 * questions, cases);
}

TEST(Recognise, FlipsAxisOrderAndStridesChangeNoVerdict) {
  Random random(22);
  for (const HardCase& hard : hard_cases(random)) {
    std::vector<int> order{frame_axis, channel_axis, z_axis, y_axis, x_axis};
    std::shuffle(order.begin() + z_axis, order.end(), random);
    const Tensor turned = hard.image.voxels.permute(order);
    const Tensor flipped(turned.dtype(), turned.shape());
    copy(turned, flipped, {static_cast<int>(pick(random, z_axis, x_axis))});
    Image other = image_of(scattered(random, flipped));
    other.info.colour = hard.image.info.colour;
    const ImageInfo expected = recognised(hard.image)->info();
    const ImageInfo actual = recognised(other)->info();
    EXPECT_EQ(actual.kind, expected.kind) << hard.family;
    EXPECT_EQ(actual.kind_certain, expected.kind_certain) << hard.family;
  }
}

TEST(Recognise, ADoseMapOfTwentyLevelsIsAQuestion) {
  const Image dose = drawn(DType::uint8, {128, 128, 1}, [](double x, double y, double) {
    return std::max(0.0, 19 - std::hypot(x - 64, y - 64) / 3);
  });
  EXPECT_THAT(error_of([&] { kind_of(dose); }), HasSubstr("20 values lie in bands"));
  EXPECT_EQ(recognised(dose)->info().kind, Kind::image);
  EXPECT_EQ(certain_kind(recognised(dose, Kind::labels)->info()), Kind::labels);
}

TEST(Recognise, TheUserComesBeforeTheFileAndTheFileBeforeTheVoxels) {
  Image image = changed(scan(), DType::int16, [](double v) { return v; });
  image.info.set_kind(Kind::labels, "its header says so");
  EXPECT_EQ(kind_of(image), Kind::labels);
  EXPECT_EQ(recognised(image)->info().kind_reason, "its header says so");
  EXPECT_EQ(recognised(image, Kind::image)->info().kind, Kind::image);
  EXPECT_EQ(recognised(image, Kind::image)->info().kind_reason, "you said so");
}

TEST(Recognise, LabelsStoredWithASlopeComeBackWhole) {
  Random random(23);
  for (const auto& [highest, levels] : {std::pair(4, 65535), {117, 65535}, {7, 255}, {200, 255}}) {
    const Image truth = random_labels(random, {20, 20, 16}, highest, DType::float32);
    const double step = std::ranges::max(truth.voxels.values()) / levels;
    Image stored = changed(truth, DType::float32, [&](double v) { return std::rint(v / step) * step; });
    ASSERT_FALSE(same_bits(stored.voxels, truth.voxels));
    // A float file that was saved from such values has no slope.
    for (const double known_step : {step, 0.0}) {
      stored.info.meaning.value_step = known_step;
      EXPECT_TRUE(same_bits(materialize(*recognised(stored)).voxels, truth.voxels)) << highest;
      EXPECT_TRUE(same_bits(materialize(*recognised(stored, Kind::labels)).voxels, truth.voxels));
      EXPECT_TRUE(same_bits(materialize(*recognised(stored, Kind::image)).voxels, stored.voxels));
    }
    EXPECT_TRUE(same_in_any_tiling(random, *recognised(stored)));
  }
}

TEST(Recognise, ScaledScansAndFractionalLabelsKeepTheirValues) {
  Random random(24);
  const Image regions = random_labels(random, {20, 20, 16}, 5, DType::uint8);
  for (const auto& [original, step, kind] : {std::tuple(scan(), 1.00002, Kind::image),
                                             {regions, 0.5, Kind::labels},
                                             {regions, 0.1, Kind::labels},
                                             {regions, 1e-6, Kind::labels}}) {
    Image stored = changed(original, DType::float32, [&](double v) { return v * step; });
    stored.info.meaning.value_step = step;
    EXPECT_EQ(recognised(stored)->info().kind, kind) << step;
    EXPECT_TRUE(same_bits(materialize(*recognised(stored)).voxels, stored.voxels)) << step;
  }
}

TEST(Recognise, AnImageThatIsNotInMemoryGetsTheSameVerdict) {
  Random random(25);
  const Image regions = random_labels(random, {16, 16, 16}, 40, DType::uint8);
  for (const auto& [small, kind] : {std::pair(regions, Kind::labels), {scan(), Kind::image}}) {
    const SourcePtr large = array_source(filtered(
        "resample", small, {{"size", Numbers{300, 300, 200}}, {"method", "nearest"}, {"dtype", "same"}}));
    const SourcePtr unknown =
        computed_source({.size = large->info().size, .dtype = large->info().dtype},
                        [&](const Region& region, const Tensor& voxels, const Context& context) {
                          large->fill(region, voxels, context);
                        });
    EXPECT_EQ(certain_kind(with_kind(unknown, {})->info()), kind);
  }
}

TEST(Recognise, NoisyClassesAreNeverCertainToBeAnImage) {
  Values sorted = scan().voxels.values();
  std::ranges::sort(sorted);
  const std::span head = std::span(sorted).last(sorted.size() / 3);
  for (const Index classes : {5, 10, 20}) {
    const auto class_of = [&](double v) {
      return divide_up(classes * (std::ranges::lower_bound(head, v) - head.begin()), std::ssize(head));
    };
    const ImageInfo info = recognised(changed(scan(), DType::uint8, class_of))->info();
    EXPECT_TRUE(info.kind == Kind::labels || !info.kind_certain) << classes << ": " << info.kind_reason;
  }
  Random random(26);
  const auto stray = [&](double v) { return pick(random, 0, 4) == 0 ? pick(random, 1, 100) : v; };
  const ImageInfo atlas =
      recognised(changed(random_labels(random, {40, 40, 40}, 100, DType::uint8), DType::uint8, stray))
          ->info();
  EXPECT_TRUE(atlas.kind == Kind::labels || !atlas.kind_certain) << atlas.kind_reason;
}

TEST(Recognise, APhantomInAUnitIsAQuestion) {
  Random random(27);
  const Image regions = random_labels(random, {20, 20, 16}, 4, DType::uint8);
  EXPECT_THAT(
      error_of([&] { kind_of(changed(regions, DType::int16, [](double v) { return 400 * v - 1000; })); }),
      HasSubstr("negative"));
  EXPECT_THAT(error_of([&] { kind_of(changed(regions, DType::float32, [](double v) { return v / 5; })); }),
              HasSubstr("not whole"));
}

TEST(Recognise, AResultUnderTestKeepsItsSmallErrors) {
  Random random(28);
  const Image result = changed(random_labels(random, {20, 20, 16}, 4, DType::uint8), DType::float32,
                               [](double v) { return v * 1.00002; });
  EXPECT_TRUE(same_bits(materialize(*with_kind(array_source(result), {}, {}, NearlyWhole::kept)).voxels,
                        result.voxels));
}

}  // namespace
}  // namespace voxscope::testing
