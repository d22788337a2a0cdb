#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/cpu/cpu_backend.h"
#include "ops/measure/statistics.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

const Values percents{0, 0.5, 33.3, 50, 99, 100};

void expect_measures(const Statistics& actual, Values values) {
  EXPECT_EQ(actual.not_finite, std::erase_if(values, [](double value) { return !std::isfinite(value); }));
  ASSERT_EQ(actual.moments.count, values.size());
  if (values.empty()) return;
  std::ranges::sort(values);
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  Values expected;
  for (const double percent : percents) {
    const double position = percent / 100 * (values.size() - 1);
    const double below = values[std::floor(position)];
    expected.push_back(below + (position - std::floor(position)) * (values[std::ceil(position)] - below));
  }
  EXPECT_TRUE(near(actual.percentiles, expected, 1e-9));
  EXPECT_TRUE(near({actual.min, actual.max, actual.moments.mean, actual.moments.variance(0)},
                   {values.front(), values.back(), mean, squares / values.size()}, 1e-7));
}

TEST(Stats, WholeAndLabelledMeasuresMatchASort) {
  for_each_instruction_set([] {
    Random random(1);
    for (const DType dtype : number_dtypes()) {
      const Shape shape{2, 1, 3, 7, 61};
      Values values = random_tensor(random, dtype, shape).values();
      for (int i = 0; i < 30 && is_floating(dtype); ++i) {
        values[pick(random, 0, std::ssize(values) - 1)] = pick_from(random, Values{NAN, INFINITY, -INFINITY});
      }
      const SourcePtr image = array_source(image_of(scattered(random, Tensor::of(dtype, shape, values))));
      expect_measures(measure(*image, percents), values);

      const Image labels = random_labels(random, {61, 7, 3}, 40, pick_from(random, number_dtypes()));
      const Values ids = labels.voxels.values();
      std::map<Index, Values> groups;
      for (std::size_t i = 0; i < values.size(); ++i) groups[ids[i % ids.size()]].push_back(values[i]);
      const std::vector<LabelStatistics> rows = measure_labels(*image, *array_source(labels), percents);
      ASSERT_EQ(rows.size(), groups.size());
      for (const auto& [label, measures] : rows) expect_measures(measures, groups.at(label));
    }
  });
}

TEST(Stats, ThousandsOfSmallLabelsAndALargeOneMatchASort) {
  Random random(3);
  for (const DType dtype : {DType::uint16, DType::float32, DType::int64}) {
    const Shape shape{1, 1, 5, 60, 70};
    Values values = random_tensor(random, dtype, shape).values();
    Values ids;
    std::map<Index, Values> groups;
    for (double& value : values) {
      if (is_floating(dtype) && pick(random, 0, 9) == 0)
        value = pick_from(random, Values{NAN, INFINITY, -INFINITY});
      const Index id = std::max<Index>(0, pick(random, -300, 1500));
      ids.push_back(static_cast<double>(id));
      groups[id].push_back(value);
    }
    const std::vector<LabelStatistics> rows =
        measure_labels(*array_source(image_of(Tensor::of(dtype, shape, values))),
                       *array_source(image_of(Tensor::of(DType::int32, shape, ids))), percents);
    ASSERT_EQ(rows.size(), groups.size());
    for (const auto& [label, measures] : rows) expect_measures(measures, groups.at(label));
  }
}

TEST(Stats, SeveralSlabsGiveTheSameBitsOnAnyThreads) {
  // One plane, seen 33 times.
  Random random(2);
  const Tensor plane = random_tensor(random, DType::float64, {1, 1, 1, 255, 257});
  const SourcePtr image = array_source(image_of(plane.view({1, 1, 33, 255, 257}, {0, 0, 0, 257, 1})));
  std::vector<Values> results;
  for (const int threads : {1, 5}) {
    const Statistics all = measure(*image, {50}, on_threads(threads));
    results.push_back({all.percentiles[0], all.moments.mean, all.moments.variance(0)});
  }
  EXPECT_EQ(results[0], results[1]);
  Values values = plane.values();
  std::ranges::sort(values);
  EXPECT_EQ(results[0][0], values[values.size() / 2]);
  EXPECT_NEAR(results[0][1], std::accumulate(values.begin(), values.end(), 0.0) / values.size(), 1e-10);
}

TEST(Stats, TheTableHasARowForEachLabel) {
  Image image = row_image({1, 3, 8, NAN, 5, NAN});
  image.info.geometry = Geometry{}.sampled({}, {2, 1, 1.5});
  Image labels = row_image({7, 7, 7, 7, -2, 0}, DType::int8);
  labels.info.geometry = image.info.geometry;
  const Given settings{{"labels", ImageArgument{"labels", array_source(labels)}},
                       {"percentiles", Numbers{50, 12.5, 50}}};
  EXPECT_EQ(to_csv(*set_up("stats", image, settings).table),
            "label,count,not_finite,volume_mm3,mean,variance,std,min,p12.5,p50,max,outside_percent\n"
            "-2,1,0,3,5,,,5,5,5,5,0\n"
            "0,0,1,3,,,,,,,,0\n"
            "7,3,1,12,4,13,3.605551275463989,1,1.5,3,8,0\n");
}

}  // namespace
}  // namespace voxscope::testing
