#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

Value like(const ImageInfo& grid) {
  return ImageArgument{"grid", computed_source(grid, {})};
}

// A ball of one value, in `outside`.
Image ball(double inside, double outside) {
  Values values;
  for (Index i = 0; i < 24 * 24 * 24; ++i)
    values.push_back(
        std::hypot(i % 24 - 11.3, i / 24 % 24 - 11.6, std::floor(i / 576.0) - 11.5) < 7 ? inside : outside);
  return image_of(Tensor::of(DType::float32, {1, 1, 24, 24, 24}, values));
}

ImageInfo turned_about(const ImageInfo& image) {
  ImageInfo grid{.size = {50, 40, 30}, .geometry = oblique_geometry()};
  for (Vec3& axis : grid.geometry.axes) axis = 0.7 * normalized(axis);
  grid.geometry.origin = grid.geometry.origin + centre_of(image) - centre_of(grid);
  return grid;
}

TEST(MissingData, AMaskedMapKeepsItsValueAndItsVolume) {
  Random random(1);
  for (const double outside : {double{NAN}, -2000.0}) {
    Image map = ball(5.5, outside);
    map.info.meaning.background = {outside};
    if (outside < 0) map.info.meaning.padding = Padding{outside};
    const auto volume = static_cast<double>(std::ranges::count(map.voxels.values(), 5.5));
    for (const char* method : {"linear", "cubic"}) {
      for (Given grid : std::vector<Given>{{{"spacing", Numbers{0.6}}},
                                           {{"spacing", Numbers{1.7}}},
                                           {{"like", like(turned_about(map.info))}}}) {
        grid["method"] = method;
        const SourcePtr result = set_up("resample", map, grid).image;
        Values values = materialize(*result).voxels.values();
        std::erase_if(values,
                      [&](double value) { return outside < 0 ? value == outside : std::isnan(value); });
        EXPECT_TRUE(near(values, Values(values.size(), 5.5), 1e-5)) << method;
        EXPECT_NEAR(values.size() * result->info().geometry.voxel_volume() / volume, 1, 0.05) << method;
        EXPECT_TRUE(same_in_any_tiling(random, *result));
      }
    }
  }
}

TEST(MissingData, WeightsAreScaledOverWhatIsThere) {
  // Halving weighs four voxels by 1, 3, 3 and 1 eighths.
  const Image halved =
      filtered("resample", row_image({0, 8, NAN, 4, 6, NAN, NAN, NAN}), {{"spacing", Numbers{2}}});
  EXPECT_TRUE(near(halved.voxels.values(), {4, (8 + 3 * 4 + 6) / 5.0, (4 + 3 * 6) / 4.0, NAN}, 1e-6));
}

TEST(MissingData, TheOperatorsStillSpreadNan) {
  const Image row = row_image({1, NAN, 3, 4});
  EXPECT_TRUE(near(filtered("pool", row, {{"size", Numbers{2}}}).voxels.values(), {NAN, 3.5}, 0));
  EXPECT_TRUE(near(filtered("kth", row, {{"axis", "x"}, {"k", 4.0}}).voxels.values(), {NAN}, 0));
}

TEST(MissingData, APercentileRanksOnlyTheNumbers) {
  Random random(2);
  const Image image = image_of(random_tensor(random, DType::float32, {1, 1, 7, 8, 9}));
  for (Index i = 0; i < 300; ++i) image.voxels.data<float>()[i < 100 ? i : pick(random, 0, 503)] = NAN;
  const Values all = image.voxels.values();
  for (const double percentile : {0.0, 30.0, 50.0, 100.0}) {
    const auto expected = [&](const Index3& low, const Index3& high) {
      Values numbers;
      for (Index z = low[2]; z <= high[2]; ++z) {
        for (Index y = low[1]; y <= high[1]; ++y) {
          for (Index x = low[0]; x <= high[0]; ++x)
            numbers.push_back(all[(std::clamp<Index>(z, 0, 6) * 8 + std::clamp<Index>(y, 0, 7)) * 9 +
                                  std::clamp<Index>(x, 0, 8)]);
        }
      }
      std::erase_if(numbers, [](double value) { return std::isnan(value); });
      std::ranges::sort(numbers);
      return numbers.empty() ? NAN : numbers[std::ceil(percentile * (numbers.size() - 1.0) / 100 - 0.5)];
    };
    Values lines;
    for (Index i = 0; i < 56; ++i) lines.push_back(expected({0, i % 8, i / 8}, {8, i % 8, i / 8}));
    EXPECT_TRUE(
        near(filtered("kth", image, {{"axis", "x"}, {"percentile", percentile}}).voxels.values(), lines, 0));
    Values windows;
    for (Index i = 0; i < 504; ++i)
      windows.push_back(expected({i % 9 - 2, i / 9 % 8 - 1, i / 72}, {i % 9 + 2, i / 9 % 8 + 1, i / 72}));
    const SourcePtr ranked =
        set_up("kth", image, {{"radius", Numbers{2, 1, 0}}, {"percentile", percentile}}).image;
    EXPECT_TRUE(near(materialize(*ranked).voxels.values(), windows, 0));
    EXPECT_TRUE(same_in_any_tiling(random, *ranked));
  }
}

TEST(MissingData, NanIsTheBackgroundOfALabelMap) {
  const Value labels = ImageArgument{"labels", array_source(row_image({NAN, 0, 7}))};
  const Table table = *set_up("stats", row_image({1, 2, 3}), {{"labels", labels}}).table;
  ASSERT_EQ(table.rows.size(), 2U);
  EXPECT_EQ(table.rows[0][1], Cell{Index{2}});
}

TEST(Alpha, AHiddenColourNeverShows) {
  Random random(4);
  for (const Index channels : {2, 4}) {
    Image picture = image_of(random_tensor(random, DType::uint8, {1, channels, 1, 20, 30}));
    picture.info.colour = true;
    Image repainted = image_of(Tensor::of(DType::uint8, picture.voxels.shape(), picture.voxels.values()));
    repainted.info = picture.info;
    for (Index i = 0; i < 600; i += pick(random, 1, 3)) {
      for (const Image* image : {&picture, &repainted})
        image->voxels.data<std::uint8_t>()[(channels - 1) * 600 + i] = 0;
      repainted.voxels.data<std::uint8_t>()[i] = 255;
    }
    const Given smaller{{"scale", Numbers{0.4}}};
    EXPECT_TRUE(near(filtered("resample", repainted, smaller).voxels.values(),
                     filtered("resample", picture, smaller).voxels.values(), 1e-4));
    EXPECT_TRUE(same_in_any_tiling(random, *set_up("resample", picture, smaller).image));
  }
  Image pair = image_of(Tensor::of(DType::uint8, {1, 2, 1, 1, 2}, {200, 40, 30, 10}));
  pair.info.colour = true;
  EXPECT_THAT(filtered("resample", pair, {{"size", Numbers{1}}}).voxels.values(), ElementsAre(160, 20));
}

TEST(ColourLabels, AVoteTakesAWholeColour) {
  // Channel by channel, the majority would be black, which no pixel is.
  Image mask = as_labels(image_of(Tensor::of(DType::uint8, {1, 3, 1, 1, 3}, {9, 0, 0, 0, 8, 0, 0, 0, 7})));
  mask.info.colour = true;
  EXPECT_THAT(filtered("resample", mask, {{"size", Numbers{1}}, {"method", "vote"}}).voxels.values(),
              ElementsAre(0, 8, 0));
}

TEST(Fill, EachChannelGetsItsOwnBackgroundUnlessOneIsGiven) {
  Image image = image_of(Tensor::of(DType::int16, {1, 2, 1, 1, 1}, {50, 60}));
  image.info.meaning.background = {-1000, 0};
  const Value wider = like({.size = {2, 1, 1}});
  EXPECT_THAT(filtered("resample", image, {{"like", wider}}).voxels.values(), ElementsAre(50, -1000, 60, 0));
  EXPECT_THAT(filtered("resample", image, {{"like", wider}, {"fill", 0.0}}).voxels.values(),
              ElementsAre(50, 0, 60, 0));
  EXPECT_THAT(filtered("resample", image, {{"like", wider}, {"dtype", "uint8"}}).voxels.values(),
              ElementsAre(50, 0, 60, 0));
}

}  // namespace
}  // namespace voxscope::testing
