#include <nlohmann/json.hpp>

#include "app/library/methods.h"
#include "app/library/scene/command_text.h"
#include "app/library/voxscope.h"
#include "core/io/transform_file.h"
#include "core/pipeline/evaluator.h"
#include "core/pipeline/pipeline_json.h"
#include "ops/filters/onto_grid.h"
#include "ops/measure/similarity.h"
#include "ops/resample/explain.h"
#include "ops/resample/motion.h"
#include "ops/resample/transform.h"
#include "ops/sources/phantom.h"
#include "tests/filter_support/filters.h"
#include "tests/support/files.h"

namespace voxscope::testing {
namespace {

// ITK wrote the .tfm, .mat and .h5 files.
std::string fixture(const std::string& name) {
  return project_folder() / "tests/fixtures/transforms" / name;
}

Geometry affine_in(const std::string& typed, const ImageInfo& input = {}, const ImageInfo& reference = {}) {
  return affine_part(chain_of({open_transform(parse_transform(typed))}, input, &reference));
}

Step resample_step(const Given& settings) {
  return {&filter_named("resample"), {settings}};
}

TEST(TransformFiles, OneTurnReadsAlikeFromEveryFormat) {
  for (const std::string& typed :
       {fixture("turn.tfm"), fixture("turn.mat"), fixture("turn.lta"), "ras:" + fixture("turn.txt")}) {
    EXPECT_TRUE(near(affine_in(typed).to_world({11, 0, 0}), {11, 3, 3}, 1e-9)) << typed;
    EXPECT_TRUE(near(affine_in("inverse:" + typed).to_world({11, 4, 5}), {12, 0, 2}, 1e-9)) << typed;
  }
  EXPECT_TRUE(near(affine_in(fixture("flat.tfm")).to_world({5, 0, 7}), {5, 3, 7}, 1e-9));
}

TEST(TransformFiles, TheLastOfACompositeActsFirst) {
  const ImageInfo grid{.size = {2, 2, 2}};
  const Transform transform(grid, grid, read_registration(fixture("composite.h5")).links, {});
  EXPECT_TRUE(near(transform.position({1, 1, 1}, {}), {8, 2, 2}, 1e-6));
}

TEST(TransformFiles, FlirtCountsXFromTheOtherEndOfARightHandedImage) {
  const ScratchFolder folder;
  const std::string shift =
      "fsl:" + folder.write("shift.mat", "1 0 0 4\n0 1 0 0\n0 0 1 0\n0 0 0 1\n").string();
  ImageInfo image{.size = {10, 10, 10}};
  // However it is stored, FLIRT's x grows towards the patient's left here, and the anatomy moves that way.
  for (const double step : {2.0, -2.0}) {
    image.geometry.axes = {{{step, 0, 0}, {0, -2, 0}, {0, 0, 2}}};
    EXPECT_TRUE(near(affine_in(shift, image, image).to_world({1, 2, 3}), {-3, 2, 3}, 1e-9)) << step;
  }
  EXPECT_THAT(error_of([&] { chain_of({open_transform(parse_transform(shift))}, image, nullptr); }),
              HasSubstr("--like"));
}

TEST(TransformFiles, OneRealRegistrationReadsAlikeFromThreePrograms) {
  const std::string stem = corpus_folder() / "scanners/transforms/fsnative_to_bold";
  if (!std::filesystem::exists(stem + ".lta")) GTEST_SKIP() << "there is no corpus";
  // The two grids that the LTA file describes.
  const ImageInfo moving{.size = {64, 64, 34},
                         .geometry = {{{{3.125, 0, 0}, {0, -3.125, 0}, {0, 0, 4}}}, {-101, 72, -99}}};
  const ImageInfo fixed{.size = {256, 256, 256},
                        .geometry = {{{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}}, {-127, 133, 127}}};
  for (const std::string& typed : {stem + ".lta", "fsl:" + stem + ".fsl"})
    EXPECT_LT(largest_shift(affine_in(typed, moving, fixed), affine_in(stem + ".tfm"), {100, 100, 100}), 1e-3)
        << typed;
}

TEST(TransformFiles, BadOnesAreRefusedWithTheCause) {
  const ScratchFolder folder;
  const std::string itk = "#Insight Transform File V1.0\nTransform: ";
  const std::string affine = itk + "AffineTransform_double_3_3\nParameters: ";
  const std::string centre = "\nFixedParameters: 0 0 0\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n", "fsl:"},
      {"ras:", "1 0 0 0\n2 0 0 0\n0 0 1 0\n0 0 0 1\n", "singular"},
      {"ras:", "1 0 0 nan\n0 1 0 0\n0 0 1 0\n0 0 0 1\n", "NaN"},
      {"ras:", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 1 1\n", "last row"},
      {"ras:", file_bytes(fixture("turn.tfm")), "leave the prefix out"},
      {"", affine + "1 0 0 0 1 0 0 0 0 0 0 0" + centre, "singular"},
      {"", affine + "1 0 0 0 1 0 0 0 1 0 0 0\n", "fixed parameters"},
      {"", itk + "Euler3DTransform_double_3_3\nParameters: 0 0" + centre, "must have 6"},
      {"", itk + "BSplineTransform_double_3_3\nParameters: 0" + centre, "B-spline coefficients"},
      {"", file_bytes(fixture("turn.mat")).substr(0, 180), "cut short"},
      {"", file_bytes(fixture("composite.h5")).substr(0, 3000), "ITK cannot read"},
      {"inverse:", file_bytes(fixture("composite.h5")), "cannot be inverted"}};
  for (const auto& [prefix, bytes, cause] : cases) {
    EXPECT_THAT(
        error_of([&] { open_transform(parse_transform(prefix + folder.write("bad", bytes).string())); }),
        AllOf(HasSubstr("bad: "), HasSubstr(cause)));
  }
  EXPECT_THAT(error_of([] { affine_in(fixture("flat.tfm"), {.size = {4, 4, 4}}); }),
              HasSubstr("2D transform"));
  Image frames = image_of(Tensor::of(DType::float32, {3, 1, 2, 2, 2}, Values(24, 0)));
  write_image(*array_source(frames), folder / "fnirt.nii");
  EXPECT_THAT(error_of([&] { read_registration(folder / "fnirt.nii"); }), HasSubstr("FNIRT"));
}

TEST(TransformFiles, TheyStayInPipelinesWithRelativePathsAndCopyAsACommand) {
  const FilterSpec& resample = filter_named("resample");
  const Pipeline steps{
      resample_step({{"transform", parse_values(*resample.parameter("transform"),
                                                {"/study/reg/warp.nii", "inverse:ras:/study/fsl:a"})},
                     {"spacing", parse_value(*resample.parameter("spacing"), "1,1,keep")}})};
  const Json saved = to_json(steps, "/study");
  EXPECT_EQ(saved[0]["parameters"]["transform"].dump(), R"(["reg/warp.nii","inverse:ras:./fsl:a"])");
  EXPECT_EQ(saved[0]["parameters"]["spacing"].dump(), R"([1,1,"keep"])");
  Pipeline moved = steps_from(JsonPlace(saved), all_filters(), "/moved");
  Words paths;
  for_each_path(moved, [&](const std::string& path, const Parameter&) { paths.push_back(path); });
  EXPECT_THAT(paths, ElementsAre("/moved/reg/warp.nii", "/moved/fsl:a"));
  const Layer layer{.id = 1, .origin = {"in.nii"}, .source = head_phantom({4, 4, 4}), .steps = moved};
  EXPECT_EQ(command_text(case_of({layer}, layer), layer.id, "out.nii", Device::automatic),
            "voxscope resample in.nii out.nii --spacing 1,1,keep --transform /moved/reg/warp.nii "
            "--transform 'inverse:ras:/moved/fsl:a'");
}

TEST(TransformReport, CountsNoMotionAsAShiftAndSaysWhatIsLost) {
  const Image labels = as_labels(row_image({1, 0, 0, 2, 2, 0}, DType::uint8));
  const auto shift = std::make_shared<Registration>(Registration{{{{.origin = {2, 0, 0}}}}});
  const Step step = resample_step({{"transform", Transforms{{.path = "shift", .registration = shift}}}});
  EXPECT_THAT(texts_of(run({{step}, array_source(labels)}).notices),
              ElementsAre(HasSubstr("1 label is lost")));
  const Report report =
      *run({.steps = {step}, .input = array_source(row_image({0, 0, 0, 7, 3, 0})), .report_wanted = true})
           .report;
  EXPECT_NEAR(*report.centroid_shift_mm, 0, 1e-9);
  EXPECT_NEAR(report.lost_mm3, 2, 1e-4);
}

TEST(TransformReport, HasTheOvershootOfASpline) {
  const Step halves =
      resample_step({{"spacing", Numbers{0.5}}, {"anchor", "first-voxel"}, {"method", "bspline"}});
  Values impulse(41);
  impulse[20] = 1;
  const Report report =
      *run({.steps = {halves}, .input = array_source(row_image(impulse)), .report_wanted = true}).report;
  // The cardinal spline, a voxel and a half from its centre.
  EXPECT_NEAR(report.overshoot->below, 0.127405, 1e-6);
  EXPECT_EQ(report.overshoot->above, 0);
}

TEST(TransformExplanation, FindsAVoxelAndItsReadersWhereTheFieldPutThem) {
  const SourcePtr input =
      array_source(image_of(Tensor::of(DType::float32, {1, 1, 2, 2, 30}, Values(120, 1))));
  const Step step = resample_step(
      {{"transform", Transforms{open_transform({fixture("composite.h5")})}}, {"antialias", false}});
  const Outcome outcome = Evaluator().apply(step, input);
  const ExplainedStep explained{input, outcome.image, outcome.stencil(), 0, 0, *outcome.motion};
  EXPECT_TRUE(near(explain_output(explained, {5, 0, 0}).position, {16, 0, 0}, 1e-6));
  const std::vector<Tap> readers = explain_input(explained, {16, 0, 0}).taps;
  ASSERT_EQ(readers.size(), 1);
  EXPECT_THAT(readers[0].index, ElementsAre(5, 0, 0));
}

TEST(TransformFollowers, LabelsMoveWithTheirScan) {
  const SourcePtr scan = array_source(row_image({0, 10, 20, 30, 40, 50}));
  const auto shift = std::make_shared<Registration>(Registration{{{{.origin = {2, 0, 0}}}}});
  const Pipeline steps{resample_step({{"transform", Transforms{{.path = "shift", .registration = shift}}}})};
  const SourcePtr labels = array_source(as_labels(row_image({0, 0, 0, 4, 4, 0}, DType::uint8)));
  EXPECT_THAT(materialize(*run(Case{{{"scan", scan}, {"labels", labels}}, steps}, "labels", {}).image)
                  .voxels.values(),
              ElementsAre(0, 4, 4, 0, 0, 0));
}

TEST(ArgmaxPipeline, NeverHoldsEveryClassOfTheEnlargedScores) {
  ImageInfo info{.size = {64, 64, 48}, .channels = 12};
  info.meaning.may_have_nan = false;
  std::atomic<Index> most_channels = 0;
  const SourcePtr scores =
      computed_source(info, [&](const Region& region, const Tensor& voxels, const Context&) {
        if (region[channel_axis].size() > 1) most_channels = region[channel_axis].size();
        fill_with(voxels, region[channel_axis].begin == 7 ? 1 : 0);
      });
  const JobResult result = run({{resample_step({{"scale", Numbers{2}}}), {&filter_named("argmax")}}, scores});
  EXPECT_THAT(materialize(*result.image).voxels.values(), ::testing::Each(7));
  EXPECT_EQ(most_channels, 0);
}

// skimage.metrics.structural_similarity(result, reference, data_range=16)
TEST(Methods, SsimIsThatOfScikitImage) {
  Values reference;
  Values result;
  for (int i = 0; i < 9 * 10 * 40; ++i) result.push_back(reference.emplace_back(i * i % 17) + i % 5);
  const auto image = [](const Values& values) {
    return array_source(image_of(Tensor::of(DType::float32, {1, 1, 9, 10, 40}, values)));
  };
  const Similarity similarity = similarity_of(image(result), image(reference), {});
  EXPECT_NEAR(similarity.ssim, 0.9473444824541105, 1e-12);
  EXPECT_NEAR(similarity.rmse, std::sqrt(6), 1e-12);
  EXPECT_NEAR(similarity.psnr_db, 20 * std::log10(16 / std::sqrt(6)), 1e-9);
}

TEST(Methods, HigherOrdersLoseLessOfAnImageAndLostLabelsAreCounted) {
  std::vector<std::string> order;
  for (const MethodLoss& loss : rank_methods(head_phantom({30, 36, 30}), {{{"scale", Numbers{1.3}}}},
                                             resample_step({{"scale", Numbers{1.3}}}))
                                    .losses) {
    if (loss.method == "bspline" || loss.method == "cubic" || loss.method == "linear")
      order.push_back(loss.method);
  }
  EXPECT_THAT(order, ElementsAre("bspline", "cubic", "linear"));

  const SourcePtr small = head_phantom({30, 36, 30});
  const Step larger = resample_step({{"scale", Numbers{2}}});
  const Settings grid =
      round_trip_grid(small->info(), Evaluator().apply(larger, small).image->info(), larger.settings);
  EXPECT_EQ(rank_methods(small, grid, larger).losses.back().method, "nearest");

  const Image labels = as_labels(row_image({1, 1, 1, 2, 3, 3}, DType::uint8));
  const MethodRanking ranking =
      rank_methods(array_source(labels), {{{"size", Numbers{2}}}}, resample_step({{"size", Numbers{2}}}));
  ASSERT_EQ(ranking.losses.size(), 3);
  EXPECT_EQ(ranking.losses[0].lost_labels, 1);
  EXPECT_NEAR(ranking.losses[0].mean_dice, (1 + 0 + 0.8) / 3, 1e-12);
}

}  // namespace
}  // namespace voxscope::testing
