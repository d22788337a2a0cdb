#include <nlohmann/json.hpp>

#include "app/library/command.h"
#include "cli_fixture.h"
#include "ops/filters/filters.h"
#include "ops/sources/phantom.h"
#include "tests/reference/itk_resample.h"

namespace voxscope::testing {
namespace {

Image small_scan() {
  return materialize(*head_phantom({40, 48, 40}));
}

TEST_F(CommandLine, InfoDescribesTheGridAndTheFiniteValues) {
  Image image = row_image({1, NAN, 4.5, -INFINITY});
  image.info.geometry = {.axes = {{{0, -2, 0}, {1, 0, 0}, {0, 0, 3}}}, .origin = {4, 5, 6}};
  image.info.oriented = true;
  put("a.nii", image);
  const nlohmann::json info = nlohmann::json::parse(output_of("voxscope info a.nii --json"));
  const nlohmann::json expected = nlohmann::json::parse(R"({
    "size": [4, 1, 1], "frames": 1, "channels": 1, "dtype": "float32", "kind": "image", "spacing": [2, 1, 3],
    "origin": [4, 5, 6], "direction": [0, 1, 0, -1, 0, 0, 0, 0, 1], "min": 1, "max": 4.5, "mean": 2.75,
    "nan": 1, "inf": 1, "warnings": []})");
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(info.at(key), value) << key;
  EXPECT_THAT(output_of("voxscope info a.nii"), AllOf(HasSubstr("ALS"), HasSubstr("1 to 4.5")));
}

TEST_F(CommandLine, LabelsAreKeptWithNoFlagAndTheDecisionIsShown) {
  const Image labels = random_labels(random, {12, 12, 12}, 6, DType::uint8);
  put("atlas.nii.gz", labels);
  EXPECT_THAT(output_of("voxscope resample atlas.nii.gz fine.nii.gz --scale 3"),
              AllOf(HasSubstr("labels, because"), HasSubstr("nearest")));
  const Image fine = get("fine.nii.gz");
  EXPECT_EQ(fine.info.dtype, DType::uint8);
  EXPECT_TRUE(
      near(fine.voxels.values(), resample_with_itk(labels, fine.info, ItkMethod::nearest).values(), 0));
  EXPECT_THAT(output_of("voxscope resample atlas.nii.gz soft.nii --scale 3 --kind image"),
              HasSubstr("linear"));
}

TEST_F(CommandLine, APictureKeepsItsTypeAndColours) {
  put("in.png", image_of(Tensor::of(DType::uint8, {1, 3, 1, 1, 2}, {0, 100, 7, 7, 200, 0})));
  EXPECT_EQ(output_of("voxscope resample in.png out.png --size 4 --quiet 2>&1"), "");
  EXPECT_THAT(get("out.png").voxels.values(), ElementsAre(0, 25, 75, 100, 7, 7, 7, 7, 200, 150, 50, 0));
}

TEST_F(CommandLine, ValuesAreClippedOnlyWhenAskedAndThenCounted) {
  put("wide.npy", row_image({-9, 282}));
  EXPECT_THAT(refusal_of("voxscope convert wide.npy out.png"), HasSubstr("rescale"));
  EXPECT_THAT(run("voxscope convert wide.npy out.png --dtype uint8").err, HasSubstr("2 voxels clipped"));
  EXPECT_THAT(get("out.png").voxels.values(), ElementsAre(0, 255));
}

TEST_F(CommandLine, BadFilesAndValuesAreRefusedWithTheirCause) {
  put("scan.nii.gz", small_scan());
  std::string bytes = file_bytes(folder / "scan.nii.gz");
  folder.write("cut.nii.gz", bytes.substr(0, bytes.size() / 2));
  bytes[bytes.size() - 6] ^= 1;
  folder.write("damaged.nii.gz", bytes);
  folder.write("empty.nii", "");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"absent.nii out.nii --spacing 2", "absent.nii: the file is missing"},
      {"empty.nii out.nii --spacing 2", "empty.nii: the file is empty"},
      {"cut.nii.gz out.nii --spacing 2", "truncated"},
      {"damaged.nii.gz out.nii --spacing 2", "corrupt"},
      {"scan.nii.gz out.nii --spacing 0", "spacing is 0"},
      {"scan.nii.gz out.nii --spacing -1", "spacing is -1"},
      {"scan.nii.gz out.nii --spacing nan", "spacing is nan"},
      {"scan.nii.gz out.nii --spacing 0.001", "too large"},
      {"scan.nii.gz out.nii", "spacing, size"},
      {"scan.nii.gz out.nii --spacing 2 --size 3", "give one"},
      {"scan.nii.gz out.nii --spacing 2 --spacing 3", "--spacing"},
      {"scan.nii.gz out.nii --spaceing 2", "the nearest is --spacing"},
      {"scan.nii.gz out.nii --spacing 2 --threads 0", "threads is 0"},
      {"scan.nii.gz out.xyz --spacing 2", ".nii.gz"},
      {"scan.nii.gz nowhere/out.nii --spacing 2", "does not exist"},
  };
  for (const auto& [arguments, cause] : cases)
    EXPECT_THAT(refusal_of("voxscope resample " + arguments), HasSubstr(cause));
  EXPECT_THAT(refusal_of("voxscope kth scan.nii.gz out.nii --axis z -k 1 --indices i.jpg"),
              HasSubstr("i.jpg"));
  EXPECT_THAT(refusal_of("voxscope resmaple"), HasSubstr("the nearest is resample"));
}

TEST_F(CommandLine, AnOldOutputSurvivesEverythingButASuccessWithForce) {
  put("scan.nii", small_scan());
  folder.write("old.nii.gz", "precious");
  EXPECT_THAT(refusal_of("voxscope resample scan.nii old.nii.gz --scale 2"), HasSubstr("--force"));
  EXPECT_THAT(refusal_of("ulimit -f 8; voxscope resample scan.nii old.nii.gz --scale 2 --force"),
              HasSubstr("cannot be written"));
  // The signal is sent once the output is open.
  EXPECT_THAT(
      refusal_of(
          "voxscope resample scan.nii old.nii.gz --scale 16 --force & "
          "until ls -l /proc/$!/fd | grep -q \"$PWD/[#.]\"; do kill -0 $! || exit; done; kill $!; wait $!"),
      HasSubstr("cancelled"));
  EXPECT_EQ(file_bytes(folder / "old.nii.gz"), "precious");
  output_of("voxscope resample scan.nii old.nii.gz --scale 2 --force");
  EXPECT_EQ(get("old.nii.gz").info.size, (Index3{80, 96, 80}));
}

TEST_F(CommandLine, TheThreadCountDoesNotChangeTheFile) {
  put("scan.nii", small_scan());
  output_of(
      "for n in 1 5; do voxscope resample scan.nii $n.nii.gz --spacing 1.7 --threads $n || exit; done; cmp "
      "1.nii.gz 5.nii.gz");
}

TEST_F(CommandLine, ProgressIsDrawnOnlyOnATerminal) {
  put("scan.nii", small_scan());
  EXPECT_EQ(run("voxscope resample scan.nii a.nii --scale 2").err, "");
  EXPECT_THAT(output_of("script -qec 'voxscope resample scan.nii b.nii --scale 2' /dev/null"),
              HasSubstr("Writing ["));
}

TEST_F(CommandLine, EveryFiltersHelpHasItsFlagsAndExamples) {
  for (const FilterSpec& filter : all_filters()) {
    const std::string help = output_of("voxscope " + filter.id + " --help");
    ASSERT_THAT(filter.examples, Not(IsEmpty()));
    EXPECT_THAT(help, HasSubstr("voxscope " + filter.id + " " + filter.examples[0].arguments));
    for (const Parameter& parameter : filter.parameters) {
      if (!parameter.positional) {
        EXPECT_THAT(help, HasSubstr(flag_name(parameter)));
      }
    }
  }
}

TEST_F(CommandLine, HelpFitsTwoScreensAndTheLongOneHasEveryFlag) {
  const std::string overview = output_of("voxscope --help");
  EXPECT_LE(std::ranges::count(overview, '\n'), 72);
  for (const Command& command : all_commands()) {
    EXPECT_THAT(overview, HasSubstr("\n  " + command.name + ' '));
    EXPECT_LE(std::ranges::count(output_of("voxscope " + command.name + " --help"), '\n'), 72)
        << command.name;
    const std::string help = output_of("voxscope " + command.name + " --help-all");
    for (const Parameter& parameter : command.parameters) {
      EXPECT_TRUE(parameter.positional || help.contains("\n  " + flag_name(parameter) + ' '))
          << parameter.name;
    }
  }
}

TEST_F(CommandLine, RealScansAgreeWithItk) {
  const std::filesystem::path templates = "/usr/share/mricron/templates";
  const std::vector<std::pair<std::filesystem::path, ItkMethod>> cases{
      {templates / "ch2.nii.gz", ItkMethod::linear},
      {templates / "aal.nii.gz", ItkMethod::nearest},
      {corpus_folder() / "samples/nifti/oblique_anisotropic.nii.gz", ItkMethod::linear}};
  int compared = 0;
  for (const auto& [path, method] : cases) {
    if (!std::filesystem::exists(path)) continue;
    output_of("voxscope resample '" + path.string() + "' out.nii --spacing 1.7013 --no-antialias --force");
    const Image ours = get("out.nii");
    // The output's header holds its grid in float32, which moves ITK's samples by some 1e-5 mm.
    const double tolerance = method == ItkMethod::nearest ? 0 : 0.02;
    EXPECT_TRUE(near(ours.voxels.values(), resample_with_itk(read_image(path), ours.info, method).values(),
                     tolerance))
        << path;
    ++compared;
  }
  if (compared == 0) GTEST_SKIP() << "neither mricron-data nor the corpus is here";
}

}  // namespace
}  // namespace voxscope::testing
