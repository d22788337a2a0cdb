#include <algorithm>
#include <cmath>

#include "ops/cpu/cpu_backend.h"
#include "tests/filter_support/filters.h"
#include "tests/reference/itk_resample.h"

namespace voxscope::testing {
namespace {

Image resampled(const Image& input, const Given& settings, const Context& context = {}) {
  return filtered("resample", input, settings, context);
}

Values row_to_size(const Image& row, double size, Given settings = {}) {
  settings["size"] = Numbers{size};
  return resampled(row, settings).voxels.values();
}

// The spacing passes through float32, as it does in a header.
ImageInfo grid_after(const Index3& size, float spacing, const Given& settings) {
  Image image = image_of(Tensor(DType::uint8, {1, 1, size[2], size[1], size[0]}));
  image.info.geometry = Geometry{}.sampled({}, {spacing, spacing, spacing});
  return set_up("resample", image, settings).image->info();
}

TEST(Resample, HalvingAveragesPairsAndMovesTheOrigin) {
  const Image result = resampled(row_image({0, 10, 20, 30}), {{"spacing", Numbers{2}}, {"antialias", false}});
  EXPECT_THAT(result.voxels.values(), ElementsAre(5, 25));
  EXPECT_TRUE(near(result.info.geometry.origin, {0.5, 0, 0}, 0));
  EXPECT_TRUE(near(result.info.geometry.spacing(), {2, 1, 1}, 0));
}

TEST(Resample, SizesSurviveFloat32Headers) {
  EXPECT_EQ(grid_after({32, 1, 1}, 1, {{"spacing", Numbers{0.2}}}).size, (Index3{160, 1, 1}));
  EXPECT_EQ(grid_after({25, 1, 1}, 0.1F, {{"spacing", Numbers{0.01}}}).size, (Index3{250, 1, 1}));
  EXPECT_EQ(grid_after({181, 217, 181}, 1, {{"spacing", Numbers{0.7}}}).size, (Index3{259, 310, 259}));
  const ImageInfo coarse = grid_after({181, 217, 181}, 1, {{"spacing", Numbers{2}}});
  EXPECT_EQ(coarse.size, (Index3{91, 109, 91}));
  EXPECT_TRUE(near(coarse.geometry.origin, {0, 0, 0}, 0));
}

TEST(Resample, EachAnchorKeepsWhatItNames) {
  const auto geometry = [](const char* anchor) {
    return grid_after({10, 10, 10}, 1, {{"spacing", Numbers{3}}, {"anchor", anchor}}).geometry;
  };
  EXPECT_TRUE(near(geometry("center").to_world({1, 1, 1}), {4.5, 4.5, 4.5}, 1e-12));
  EXPECT_TRUE(near(geometry("center").spacing(), {3, 3, 3}, 0));
  EXPECT_TRUE(near(geometry("extent").to_world({-0.5, 2.5, -0.5}), {-0.5, 9.5, -0.5}, 1e-12));
  EXPECT_TRUE(near(geometry("first-voxel").to_world({0, 1, 2}), {0, 3, 6}, 1e-12));
  EXPECT_TRUE(near(grid_after({10, 10, 10}, 1, {{"scale", Numbers{0.25, 1, 2}}}).geometry.spacing(),
                   {10.0 / 3, 1, 0.5}, 1e-12));
}

TEST(Resample, NearestIsCentred) {
  EXPECT_THAT(row_to_size(row_image({0, 1, 2, 3, 4}), 3, {{"method", "nearest"}}), ElementsAre(0, 2, 4));
}

TEST(Resample, LabelsAreNeverBlended) {
  const Image wider = resampled(as_labels(row_image({1, 5}, DType::uint8)), {{"size", Numbers{4}}});
  EXPECT_THAT(wider.voxels.values(), ElementsAre(1, 1, 5, 5));
  EXPECT_EQ(wider.info.dtype, DType::uint8);
  EXPECT_THAT(row_to_size(as_labels(row_image({1, 5, 1, 5})), 2), ::testing::Each(::testing::AnyOf(1, 5)));
}

TEST(Resample, LabelTiesBreakOneWayAcrossTheImage) {
  Values counting(400);
  std::ranges::iota(counting, 0);
  Image row = as_labels(row_image(counting));
  row.info.geometry.axes[0] = {0.7F, 0, 0};
  const Values halved = resampled(row, {{"spacing", Numbers{1.4}}}).voxels.values();
  for (std::size_t i = 0; i < halved.size(); ++i) ASSERT_EQ(halved[i], 2.0 * i + 1);
}

TEST(Resample, IntegersBecomeFloatsUnlessAskedOtherwise) {
  const Image row = row_image({0, 1}, DType::uint8);
  EXPECT_THAT(row_to_size(row, 4), ElementsAre(0, 0.25, 0.75, 1));
  EXPECT_THAT(row_to_size(row, 4, {{"dtype", "same"}}), ElementsAre(0, 0, 1, 1));
  EXPECT_EQ(resampled(row, {{"scale", Numbers{2}}}).info.dtype, DType::float32);
  EXPECT_EQ(resampled(row_image({0, 1}, DType::float64), {{"scale", Numbers{2}}}).info.dtype, DType::float64);
}

TEST(Resample, ClippingIsCounted) {
  Counters counters;
  const Image result =
      resampled(row_image({-9, 282}), {{"size", Numbers{2}}, {"dtype", "uint8"}}, {.counters = &counters});
  EXPECT_THAT(result.voxels.values(), ElementsAre(0, 255));
  EXPECT_EQ(counters.clipped, 2);
}

TEST(Resample, ShrinkingIsAntiAliased) {
  const Image comb = row_image({9, 0, 0, 9, 0, 0, 9, 0, 0});
  EXPECT_TRUE(near(row_to_size(comb, 3), {3.375, 3, 2.25}, 1e-6));
  EXPECT_THAT(row_to_size(comb, 3, {{"antialias", false}}), ElementsAre(0, 0, 0));
}

TEST(Resample, AFlatImageStaysExactlyFlat) {
  EXPECT_EQ(row_to_size(row_image(Values(8, 1)), 26), Values(26, 1));
  const Image air = image_of(Tensor::of(DType::int16, {1, 1, 9, 10, 11}, Values(990, -1023)));
  EXPECT_THAT(resampled(air, {{"spacing", Numbers{0.37, 2.9, 1.3}}}).voxels.values(), ::testing::Each(-1023));
}

TEST(Resample, FramesAndChannelsNeverMix) {
  Values frames;
  Values expected;
  for (int volume = 0; volume < 6; ++volume) {
    frames.append_range(Values(8, volume));
    expected.append_range(Values(64, volume));
  }
  Image series = image_of(Tensor::of(DType::float32, {3, 2, 2, 2, 2}, frames));
  series.info.frame_step = 2.2;
  const Image result = resampled(series, {{"spacing", Numbers{0.5}}});
  EXPECT_THAT(result.info.shape(), ElementsAre(3, 2, 4, 4, 4));
  EXPECT_EQ(result.info.frame_step, 2.2);
  EXPECT_EQ(result.voxels.values(), expected);
}

TEST(Resample, TheSameGridReturnsTheSameBits) {
  Image row = row_image({1, NAN, -0.0, INFINITY, 5});
  row.info.geometry.axes[0] = {2.2F, 0, 0};
  EXPECT_TRUE(same_bits(resampled(row, {{"spacing", Numbers{2.2}}}).voxels, row.voxels));
}

TEST(Resample, NanStaysWhereItHasMostOfTheWeight) {
  const Values tripled = row_to_size(row_image({1, NAN, 3}), 9);
  EXPECT_TRUE(near(tripled, {1, 1, 1, NAN, NAN, NAN, 3, 3, 3}, 0));
}

Values world_ramp(const ImageInfo& info) {
  Values values;
  const auto [width, height, depth] = info.size;
  for (Index i = 0; i < width * height * depth; ++i) {
    const Vec3 world = info.geometry.to_world(to_vec3({i % width, i / width % height, i / width / height}));
    values.push_back(7 + dot(world, {2, -3, 0.5}));
  }
  return values;
}

TEST(Resample, AnatomyStaysPutOnObliqueShearedAndFlippedGrids) {
  ImageInfo info{.size = {20, 18, 16}, .dtype = DType::float64, .geometry = oblique_geometry()};
  info.geometry.axes[0] = -1 * info.geometry.axes[0];
  info.geometry.axes[2] = info.geometry.axes[2] + 0.4 * info.geometry.axes[1];
  const Image ramp{info, Tensor::of(info.dtype, info.shape(), world_ramp(info))};
  const std::vector<Given> grids{{{"spacing", Numbers{0.7}}},
                                 {{"spacing", Numbers{1.8, 2.5, 1}}},
                                 {{"spacing", Numbers{1.3, 1.9, 3.1}}, {"antialias", false}},
                                 {{"size", Numbers{31, 9, 23}}}};
  for (Given settings : grids) {
    for (const char* anchor : {"center", "extent", "first-voxel"}) {
      settings["anchor"] = anchor;
      const Image result = resampled(ramp, settings);
      Region interior = result.info.region();
      for (const int axis : {x_axis, y_axis, z_axis}) interior[axis] = {3, interior[axis].end - 4};
      const Tensor expected = Tensor::of(info.dtype, result.info.shape(), world_ramp(result.info));
      EXPECT_TRUE(near(result.voxels.crop(interior).values(), expected.crop(interior).values(), 1e-9))
          << anchor;
    }
  }
}

TEST(Resample, AgreesWithItkOnTheSameGrid) {
  Random random(10);
  Image image = image_of(random_tensor(random, DType::int16, {1, 1, 11, 15, 17}));
  image.info.geometry = oblique_geometry();
  for (const char* method : {"linear", "nearest"}) {
    const Image ours =
        resampled(image, {{"spacing", Numbers{0.71, 1.93, 1.11}}, {"method", method}, {"antialias", false}});
    const Tensor theirs =
        resample_with_itk(image, ours.info, method[0] == 'l' ? ItkMethod::linear : ItkMethod::nearest);
    EXPECT_TRUE(near(ours.voxels.values(), theirs.values(), 1e-4)) << method;
  }
}

TEST(Resample, AnyTilingAndThreadCountGiveTheBitsOfTheWhole) {
  for_each_instruction_set([] {
    Random random(11);
    for (int trial = 0; trial < 30; ++trial) {
      const Shape shape{pick(random, 1, 2), pick(random, 1, 3), pick(random, 1, 24), pick(random, 1, 30),
                        pick(random, 1, 50)};
      Image image = image_of(random_tensor(random, pick_from(random, number_dtypes()), shape));
      if (trial % 3 == 0) image = as_labels(image);
      const Numbers spacing{uniform(random, 0.3, 4), uniform(random, 0.3, 3), uniform(random, 0.3, 3)};
      const Given settings{{"spacing", spacing},
                           {"method", trial % 5 == 1 ? "cubic" : "auto"},
                           {"antialias", trial % 2 == 0},
                           {"dtype", trial % 4 < 2 ? "auto" : "same"}};
      ASSERT_TRUE(same_in_any_tiling(random, *set_up("resample", image, settings).image))
          << instruction_set() << ", trial " << trial;
    }
  });
}

TEST(Resample, ImpossibleGridsAreRefusedBeforeAnyWork) {
  const auto refusal = [](const Given& settings) {
    return error_of([&] { grid_after({181, 217, 181}, 1, settings); });
  };
  for (const double bad : Values{0, -1, NAN, INFINITY}) {
    EXPECT_THAT(refusal({{"spacing", Numbers{bad}}}), AllOf(HasSubstr("spacing is"), HasSubstr("above 0")));
  }
  EXPECT_THAT(refusal({{"spacing", Numbers{0.007}}}),
              AllOf(HasSubstr("25857 x 31000 x 25857"), HasSubstr("75.4 TB")));
  EXPECT_THAT(refusal({{"spacing", Numbers{1e-320}}}), HasSubstr("too large"));
  EXPECT_THAT(refusal({{"spacing", Numbers{1, 5}}}), HasSubstr("a point for decimals"));
  EXPECT_THAT(refusal({{"size", Numbers{2.5}}}), HasSubstr("whole number"));
}

}  // namespace
}  // namespace voxscope::testing
