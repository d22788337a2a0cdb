#include "ops/recognise/background.h"

#include <cmath>

#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

// `value` takes a voxel's distance from the middle, which is 1 at the middle of a side, and noise of
// deviation 1.
Image ball(const std::function<double(double radius, double noise)>& value, Index depth = 24) {
  Random random(3);
  std::normal_distribution<double> noise;
  Values values;
  for (Index i = 0; i < depth * 48 * 48; ++i)
    values.push_back(value(std::hypot(i % 48 - 23.5, i / 48 % 48 - 23.5) / 24, noise(random)));
  return image_of(Tensor::of(DType::float32, {1, 1, depth, 48, 48}, values));
}

double background_of(const Image& image) {
  return with_background(array_source(image))->info().meaning.background_of(0);
}

double ct(double radius, double noise) {
  return (radius < 0.2 ? 700 : (radius < 0.7 ? 40 : -1000)) + 15 * noise;
}

double padded_ct(double radius, double noise) {
  return radius > 1 ? -3024 : ct(radius, noise);
}

TEST(Backgrounds, ACtIsSurroundedByAir) {
  EXPECT_EQ(background_of(ball(ct)), -1000);
  EXPECT_EQ(background_of(ball(ct, 1)), -1000);
  EXPECT_EQ(background_of(ball(padded_ct)), -1000);
  EXPECT_EQ(background_of(ball([](double r, double n) { return r > 0.7 ? -1024 : ct(r, n); })), -1024);
  Image organ = ball([](double, double noise) { return 40 + noise; });
  organ.info.meaning.unit = "HU";
  EXPECT_EQ(background_of(organ), -1000);
}

TEST(Backgrounds, AScaledScanKeepsItsOwn) {
  for (const auto scan : {ct, padded_ct})
    EXPECT_NEAR(background_of(ball([=](double r, double n) { return (scan(r, n) + 500) / 400; })), -1.25,
                0.03);
  EXPECT_EQ(background_of(ball([](double r, double n) { return std::clamp(ct(r, n), -200.0, 300.0); })),
            -200);
  EXPECT_EQ(background_of(ball([](double r, double n) { return r < 0.6 ? 2 + n / 5 : -0.75; })), -0.75);
}

TEST(Backgrounds, NormalizeScalesItLikeAnyVoxel) {
  const Image scan = materialize(
      *with_background(array_source(ball([](double r, double n) { return r > 0.7 ? -1000 : ct(r, n); }))));
  const Image scored = filtered("normalize", scan, {});
  EXPECT_FLOAT_EQ(scored.info.meaning.background_of(0), scored.voxels.values()[0]);
}

TEST(Backgrounds, MagnitudesAndSignedMapsLieOnZero) {
  EXPECT_EQ(background_of(ball([](double r, double n) { return std::abs((r < 0.7 ? 400 : 0) + 9 * n); })), 0);
  EXPECT_EQ(background_of(ball([](double r, double n) { return (r < 0.7 ? 400 : 3) + 4 * n; })), 0);
  for (const double scale : {1.0, 500.0, 1000.0, 3000.0}) {
    EXPECT_EQ(background_of(ball([=](double, double n) { return scale * n; })), 0);
    EXPECT_EQ(background_of(ball([=](double r, double n) { return r < 0.6 ? scale * (n - 1) : 0; })), 0);
    EXPECT_EQ(background_of(ball([=](double, double n) { return scale * std::erf(n); })), 0);
  }
  EXPECT_EQ(background_of(as_labels(ball([](double r, double) { return r < 0.5 ? 1 : -1; }))), 0);
}

TEST(Backgrounds, NanCountsOnlyWhereItSurroundsTheSubject) {
  EXPECT_TRUE(std::isnan(background_of(ball([](double r, double n) { return r < 0.6 ? n : NAN; }))));
  EXPECT_EQ(background_of(ball([](double r, double n) { return r < 0.1 ? NAN : n; })), 0);
}

TEST(Backgrounds, WhatIsNotThereIsNotLookedFor) {
  Image scan = ball(ct);
  scan.info.meaning.padding = Padding{-3024};
  EXPECT_FALSE(with_background(array_source(scan))->info().may_lack_data());
  scan.voxels.data<float>()[scan.voxels.count() - 1] = -3024;
  EXPECT_TRUE(with_background(array_source(scan))->info().meaning.padding);
}

TEST(Backgrounds, AFloorCountsEvenIfTheBorderIsTissue) {
  for (const double floor : {-160, 20}) {
    // Gas in the middle, and soft tissue out to the edges.
    Image cut =
        ball([=](double r, double n) { return std::max(floor, std::min(-900 + 3000 * r, 100.0) + 20 * n); });
    EXPECT_EQ(background_of(cut), floor);
    cut.info.meaning.unit = "HU";
    EXPECT_EQ(background_of(cut), floor);
  }
  EXPECT_EQ(background_of(ball([](double, double n) { return std::clamp(n, -1.5, 1.5); })), 0);
}

TEST(Backgrounds, ChannelsShareOneUnlessItIsAir) {
  const auto of_pair = [](const Image& first, const Image& second) {
    Values values = first.voxels.values();
    values.append_range(second.voxels.values());
    return with_background(array_source(image_of(Tensor::of(DType::float32, {1, 2, 24, 48, 48}, values))))
        ->info()
        .meaning.background;
  };
  const auto on = [](double level) {
    return ball([=](double r, double n) { return r < 0.6 ? 5 + n : level; });
  };
  EXPECT_THAT(of_pair(on(-6), on(-2)), ElementsAre(-2));
  EXPECT_THAT(of_pair(on(-6), on(0)), ElementsAre(0));
  EXPECT_THAT(of_pair(ball(ct), on(0)), ElementsAre(-1000, 0));
}

}  // namespace
}  // namespace voxscope::testing
