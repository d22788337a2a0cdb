#include <cmath>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "app/library/voxscope.h"
#include "core/pipeline/evaluator.h"
#include "tests/filter_support/filters.h"
#include "tests/support/files.h"

namespace voxscope::testing {
namespace {

// Notes how it is read.
struct Spy {
  std::atomic<Index> voxels_read = 0;
  std::mutex mutex;
  std::set<std::thread::id> threads;

  SourcePtr on(const Image& image) {
    return computed_source(image.info,
                           [this, image](const Region& region, const Tensor& voxels, const Context&) {
                             copy(image.voxels.crop(region), voxels);
                             voxels_read += voxels.count();
                             const std::scoped_lock lock(mutex);
                             threads.insert(std::this_thread::get_id());
                           });
  }
};

class Library : public ::testing::Test {
 public:
  Step turn(double angle) const {
    ImageInfo grid = scan.info;
    grid.geometry.axes = {
        {{std::cos(angle), std::sin(angle), 0}, {-std::sin(angle), std::cos(angle), 0}, {0.1, 0, 1}}};
    return {&filter_named("resample"), {{{"like", ImageArgument{"grid", computed_source(grid, {})}}}}};
  }
  Pipeline chain(int turns) const {
    Pipeline steps{{&filter_named("kth"), {{{"radius", Numbers{1}}, {"percentile", 50.0}}}}};
    for (int i = 0; i < turns; ++i)
      steps.append_range(Pipeline{turn(i % 2 == 0 ? 0.1 : -0.05), {&filter_named("normalize")}});
    return steps;
  }

  Random random{5};
  Image scan = image_of(random_tensor(random, DType::int16, {1, 1, 40, 70, 70}));
  ScratchFolder folder;
};

TEST_F(Library, APipelineComputesEachStepOnceAndGivesTheBitsOfItsStepsInTurn) {
  Image expected = scan;
  for (const Step& step : chain(4)) expected = filtered(step.filter->id, expected, step.settings.values);
  Spy alone;
  run({chain(0), alone.on(scan)});
  for (const Context& context : {Context{}, in_tiny_memory()}) {
    Spy spy;
    const JobResult result = run({chain(4), spy.on(scan)}, context);
    EXPECT_TRUE(same_bits(materialize(*result.image).voxels, expected.voxels));
    EXPECT_LT(spy.voxels_read, alone.voxels_read * 3 / 2);
  }
}

TEST_F(Library, APreviewOfAChainDoesNotMultiplyItsWork) {
  Spy spy;
  Evaluator evaluator(64 << 20);
  const SourcePtr result = evaluator.run(chain(4), spy.on(scan)).back().image;
  EXPECT_TRUE(
      same_bits(materialize(*result).voxels, materialize(*run({chain(4), array_source(scan)}).image).voxels));
  EXPECT_LT(spy.voxels_read, 3 * scan.voxels.count());
}

TEST_F(Library, TheEvaluatorLetsGoOfAReplacedInput) {
  Evaluator evaluator(64 << 20);
  SourcePtr old = array_source(scan);
  const SourcePtr kept = array_source(scan);
  const std::weak_ptr<const Source> watched = old;
  const Pipeline steps{{&filter_named("normalize")}, {&filter_named("crop")}};
  evaluator.run(steps, std::exchange(old, nullptr));
  const SourcePtr result = evaluator.run(steps, kept).back().image;
  EXPECT_FALSE(watched.expired());
  evaluator.keep_only({kept->id()});
  EXPECT_TRUE(watched.expired());
  EXPECT_EQ(evaluator.run(steps, kept).back().image, result);
}

TEST_F(Library, TwoJobsAtOnceKeepTheirOwnLimits) {
  scan.info.oriented = true;
  write_image(*array_source(scan), folder / "in.nii");
  const auto job = [&](const Limits& limits, const std::string& output, Spy& spy) {
    const Context context{.resources = make_resources(limits)};
    bool in_memory = false;
    for (int repeat = 0; repeat < 5; ++repeat) {
      const SourcePtr input = open_image(folder / "in.nii", {}, context).source;
      in_memory |= input->is_in_memory();
      run({{turn(0.2)}, spy.on(materialize(*input, context)), folder / output, Overwrite::allow}, context);
    }
    return in_memory;
  };
  Spy on_one;
  Spy on_all;
  auto small = std::async(std::launch::async, [&] { return job({1, 1}, "small.nii", on_one); });
  EXPECT_TRUE(job({Index{1} << 30, 4}, "large.nii", on_all));
  EXPECT_FALSE(small.get());
  EXPECT_EQ(on_one.threads.size(), 1U);
  EXPECT_TRUE(file_bytes(folder / "small.nii") == file_bytes(folder / "large.nii"));
}

TEST_F(Library, ASecondImageHasItsOwnReadingOptions) {
  folder.write("grid.raw", std::string(24, '\0'));
  const auto opened = [&](const ReadOptions& reading) {
    Pipeline steps{
        {&filter_named("resample"), {{{"like", ImageArgument{folder / "grid.raw", nullptr, reading}}}}}};
    save_recipe({steps}, folder / "p.json", Overwrite::allow);
    steps = load_recipe(folder / "p.json").steps;
    open_arguments(steps);
    return steps[0].settings.image("like")->info().size;
  };
  EXPECT_EQ(opened({.raw_shape = {2, 3, 4}, .raw_dtype = DType::uint8}), (Index3{4, 3, 2}));
  EXPECT_THAT(error_of([&] { opened({}); }), HasSubstr("--like-raw-shape and --like-raw-dtype"));
}

}  // namespace
}  // namespace voxscope::testing
