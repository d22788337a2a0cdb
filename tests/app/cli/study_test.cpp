#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "ops/sources/phantom.h"

namespace voxscope::testing {
namespace {

class Study : public CommandLine {
 public:
  /// in/a.nii, in/b.nii and in/c.nii, and a pipeline that doubles their size.
  void make_cohort() {
    std::filesystem::create_directory(folder / "in");
    for (const char* file : {"in/a.nii", "in/b.nii", "in/c.nii"})
      put(file, image_of(random_tensor(random, DType::int16, {1, 1, 3, 4, 5})));
    write_pipeline("p.json", R"({"filter": "resample", "parameters": {"scale": 2}})");
  }

  std::vector<std::string> statuses(const Finished& finished) const {
    std::vector<std::string> found;
    for (const auto& row : nlohmann::json::parse(finished.out)) found.push_back(row.at("status"));
    return found;
  }
};

TEST_F(Study, ASavedPipelineReplaysTheCommandFromAnywhere) {
  put("atlas.nii", random_labels(random, {9, 9, 9}, 5, DType::uint8));
  output_of(
      "voxscope resample atlas.nii grid.nii --spacing 0.7 && "
      "voxscope resample atlas.nii direct.nii --like grid.nii --kind image --fill nan --save-pipeline p.json "
      "&& "
      "mkdir moved && mv p.json grid.nii moved && voxscope run moved/p.json atlas.nii replayed.nii && cmp "
      "direct.nii replayed.nii");
  const auto parameters =
      nlohmann::json::parse(file_bytes(folder / "moved/p.json")).at("steps").at(0).at("parameters");
  EXPECT_EQ(parameters.at("antialias"), true);
  EXPECT_TRUE(parameters.at("spacing").is_null());
}

TEST_F(Study, TheVersionOnePipelineGivesTheSameVoxelsRunOrBatched) {
  put("scan.nii.gz", materialize(*head_phantom({40, 48, 40})));
  put("atlas.nii.gz", random_labels(random, {40, 48, 40}, 5, DType::uint8));
  std::filesystem::copy_file(project_folder() / "tests/fixtures/pipeline_v1.json", folder / "p.json");
  output_of(
      "voxscope batch p.json scan.nii.gz atlas.nii.gz --out-dir out && for f in scan atlas; do "
      "voxscope run p.json $f.nii.gz $f.2.nii.gz && cmp $f.2.nii.gz out/$f.nii.gz && "
      "voxscope crop $f.nii.gz $f.a.nii --start 2,4,6 --size 36,40,30 && voxscope resample $f.a.nii $f.b.nii "
      "--spacing 2.5 && "
      "voxscope normalize $f.b.nii $f.c.nii || exit; done");
  EXPECT_TRUE(same_bits(get("out/scan.nii.gz").voxels, get("scan.c.nii").voxels));
  EXPECT_TRUE(same_bits(get("out/atlas.nii.gz").voxels, get("atlas.b.nii").voxels));
}

TEST_F(Study, APipelineFromAWindowsEditorWorks) {
  put("a.npy", row_image({0.5, 1.5}));
  folder.write("p.json",
               "\xef\xbb\xbf{\r\n\t\"format\": \"voxscope-pipeline\", \"version\": 1, // mine\r\n"
               "\t\"steps\": [{\"filter\": \"resample\", \"parameters\": {\"size\": 1}}]\r\n}\r\n");
  output_of("voxscope run p.json a.npy b.npy");
  EXPECT_THAT(get("b.npy").voxels.values(), ElementsAre(1));
}

TEST_F(Study, ABrokenPipelineIsRefusedWithItsPlace) {
  put("a.npy", row_image({1, 2}));
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"filter": "resmple"})",
       R"(p.json: steps[0].filter: "resmple" is unknown; the nearest is "resample")"},
      {R"({"filter": "crop"}, {"filter": "resample", "parameters": {"spaceing": 1}})",
       R"(steps[1].parameters: there is no key "spaceing"; the nearest is "spacing")"},
      {R"({"filter": "resample", "parameters": {"spacing": [1, "2"]}})",
       R"(steps[0].parameters.spacing[1]: "2" is not a number)"},
      {R"({"filter": "resample", "parameters": {"spacing": -1}})", "steps[0].parameters: spacing is -1"},
      {R"({"filter": "resample", "parameters": {"size": 1, "size": 2}})", "given twice"},
      {R"({"filter": "resample",})", "line 1, column"},
      {std::string(100, '['), "nested"},
  };
  for (const auto& [steps, cause] : cases) {
    write_pipeline("p.json", steps);
    EXPECT_THAT(refusal_of("voxscope run p.json a.npy b.npy"), HasSubstr(cause));
  }
  folder.write("p.json", R"({"format": "voxscope-pipeline", "version": 2, "stages": []})");
  EXPECT_THAT(refusal_of("voxscope run p.json a.npy b.npy"), HasSubstr("newer"));
}

TEST_F(Study, ALostLabelIsSaidEvenWhenQuiet) {
  put("a.npy", row_image({2, 2, 2, 2, 9, 2, 0, 0}));
  EXPECT_THAT(run("voxscope resample a.npy b.npy --spacing 2 --kind labels --quiet --report r.json").err,
              HasSubstr("lost on the new grid: 9"));
  const auto report = nlohmann::json::parse(file_bytes(folder / "r.json"));
  EXPECT_EQ(report.at("lost_labels").dump(), "[9]");
  EXPECT_EQ(report.at("after").at("size").dump(), "[4,1,1]");
  EXPECT_THAT(refusal_of("voxscope resample a.npy c.npy --spacing 2 --report a.npy --force"),
              HasSubstr("a.npy: is one of the inputs"));
}

TEST_F(Study, AnImageThatAStepReadsIsNotReplacedByAReportOrABatch) {
  std::filesystem::create_directory(folder / "out");
  put("a.nii", row_image({1, 2, 3}));
  put("out/a.nii", row_image({4, 5}));
  const std::string before = file_bytes(folder / "out/a.nii");
  output_of("voxscope resample a.nii b.nii --like out/a.nii --save-pipeline p.json");
  for (const std::string line :
       {"resample a.nii c.nii --like out/a.nii --report out/a.nii",
        "run p.json a.nii c.nii --report out/a.nii", "batch p.json a.nii --out-dir out"})
    EXPECT_THAT(refusal_of("voxscope " + line + " --force"), HasSubstr("out/a.nii"));
  EXPECT_EQ(file_bytes(folder / "out/a.nii"), before);
}

TEST_F(Study, APathThatGoesUpFromALinkLeadsWhereItDoesInTheShell) {
  create_directories(folder / "study/scans");
  create_directory_symlink(folder / "study/scans", folder / "link");
  put("a.nii", row_image({1, 2, 3}));
  put("study/a.nii", row_image({4, 5}));
  write_pipeline("p.json", R"({"filter": "resample", "parameters": {"like": "link/../a.nii"}})");
  output_of("voxscope batch p.json a.nii --out-dir link/../out");
  EXPECT_EQ(get("study/out/a.nii").info.size[0], 2);
  EXPECT_THAT(refusal_of("voxscope batch p.json a.nii link/../a.nii --out-dir both"),
              HasSubstr("would both be written"));
}

TEST_F(Study, LabelsThatANarrowTypeMergesAreNamed) {
  // Above 2048, float16 holds only even numbers.
  put("a.npy", row_image({3000, 3000, 3001, 3001}, DType::int16));
  EXPECT_THAT(run("voxscope convert a.npy b.npy --kind labels --dtype float16").err,
              HasSubstr("1 label is lost in float16: 3001"));
}

TEST_F(Study, APipelineIsNotSavedWithANameThatJsonCannotHold) {
  put("\xe9.npy", row_image({1, 2}));
  const Finished finished = run("voxscope resample \xe9.npy b.npy --like \xe9.npy --save-pipeline p.json");
  EXPECT_EQ(finished.code, 2);
  EXPECT_THAT(finished.err, HasSubstr("is not UTF-8"));
  EXPECT_FALSE(exists(folder / "p.json"));
}

TEST_F(Study, ClippingInAnEarlierStepIsCountedOnce) {
  put("a.npy", row_image({-9, 0.5, 282}));
  write_pipeline(
      "p.json",
      R"({"filter": "convert", "parameters": {"dtype": "uint8"}}, {"filter": "resample", "parameters": {"scale": 3}})");
  EXPECT_EQ(run("voxscope run p.json a.npy b.nii").err,
            "voxscope: warning: b.nii: 2 voxels clipped to fit uint8\n");
}

TEST_F(Study, ABadInputDoesNotStopABatchAndARerunSkipsWhatIsDone) {
  make_cohort();
  const std::string whole = file_bytes(folder / "in/b.nii");
  folder.write("in/b.nii", whole.substr(0, 400));
  const std::string batch = "voxscope batch p.json in/* --out-dir out --summary s.csv --json";
  const Finished first = run(batch);
  EXPECT_EQ(first.code, 1);
  EXPECT_THAT(statuses(first), ElementsAre("done", "failed", "done"));
  EXPECT_THAT(file_bytes(folder / "s.csv"), HasSubstr("truncated"));

  folder.write("in/b.nii", whole);
  const Finished second = run(batch);
  EXPECT_EQ(second.code, 0);
  EXPECT_THAT(statuses(second), ElementsAre("skipped", "done", "skipped"));
  EXPECT_THAT(refusal_of("voxscope batch p.json in/* --out-dir out --summary p.json"), HasSubstr("p.json"));
}

TEST_F(Study, AnOutputOfAnotherPipelineIsNotTakenAsFinished) {
  make_cohort();
  output_of("voxscope batch p.json in/a.nii --out-dir out");
  write_pipeline("p.json", R"({"filter": "resample", "parameters": {"scale": 3}})");
  EXPECT_THAT(run("voxscope batch p.json in/a.nii --out-dir out").err, HasSubstr("another pipeline"));
  output_of("voxscope batch p.json in/a.nii --out-dir out --force");
  EXPECT_EQ(get("out/a.nii").info.size[0], 15);

  write_pipeline("p.json", R"({"filter": "resample", "parameters": {"like": "grid.nii"}})");
  output_of("cp in/a.nii grid.nii && voxscope batch p.json in/a.nii --out-dir like && cp out/a.nii grid.nii");
  EXPECT_THAT(run("voxscope batch p.json in/a.nii --out-dir like").err,
              HasSubstr("another pipeline or input"));
}

TEST_F(Study, ClashingNamesAreRefusedBeforeAnyWork) {
  make_cohort();
  output_of("cp -r in again");
  EXPECT_THAT(refusal_of("voxscope batch p.json in/* again/c.nii --out-dir out"),
              HasSubstr("--keep-folders"));
  EXPECT_THAT(refusal_of("voxscope batch p.json in/* --out-dir in --force"), HasSubstr("one of the inputs"));
  EXPECT_EQ(
      output_of(
          "voxscope batch p.json in/c.nii again/c.nii --out-dir out --keep-folders --quiet; ls out/*/*"),
      "out/again/c.nii\nout/in/c.nii\n");
}

TEST_F(Study, ShardsShareACohortWhateverTheOrderOfTheArguments) {
  make_cohort();
  EXPECT_EQ(
      output_of("voxscope batch p.json in/* --out-dir one --shard 1/2 --quiet; "
                "voxscope batch p.json in/{c,a,b}.nii --out-dir two --shard 2/2 --quiet; "
                "voxscope batch p.json in/* --out-dir zero --shard 0/2 --quiet; echo one/* two/* zero/*"),
      "one/a.nii one/c.nii two/b.nii zero/b.nii\n");
  EXPECT_THAT(refusal_of("voxscope batch p.json in/* --out-dir out --shard 3/2"), HasSubstr("shard is 3/2"));
}

}  // namespace
}  // namespace voxscope::testing
