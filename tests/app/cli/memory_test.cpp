#include "cli_fixture.h"

namespace voxscope::testing {
namespace {

// The scan is several times the smallest block that a filter reads.
class LittleMemory : public CommandLine {
 public:
  LittleMemory() {
    scan.info.oriented = true;
    put("scan.nii", scan);
    put("scan.nii.gz", scan);
    put("atlas.nii", random_labels(random, {30, 31, 32}, 40, DType::int16));
  }

  void put_grid(const std::string& file, const Geometry& geometry) const {
    Image grid = image_of(Tensor(DType::uint8, {1, 1, 40, 41, 42}));
    fill_with(grid.voxels, 0);
    grid.info.geometry = geometry;
    grid.info.oriented = true;
    put(file, grid);
  }

  /// Compares all that a line prints, and the file that it may write.
  void expect_as_in_memory(const std::string& line, const std::string& file = "out.nii") const {
    std::vector<std::string> results;
    for (const char* limit : {"", " --memory 4K"}) {
      std::filesystem::remove(folder / file);
      const Finished finished = run("voxscope " + line + limit);
      EXPECT_EQ(finished.code, 0) << line << limit << '\n' << finished.err;
      results.push_back(finished.out + finished.err +
                        (exists(folder / file) ? file_bytes(folder / file) : ""));
    }
    EXPECT_TRUE(results[0] == results[1]) << line;
  }

  Image scan = image_of(random_tensor(random, DType::float32, {2, 1, 60, 62, 64}));
};

TEST_F(LittleMemory, EveryFilterGivesTheBytesThatItGivesInMemory) {
  put_grid("flipped.nii", Geometry{}.sampled({0, 0, 59}, {1.5, 1.5, -1.5}));
  put_grid("swapped.nii", {.axes = {{{0, 0, 1.5}, {0, 1.5, 0}, {-1.5, 0, 0}}}, .origin = {63, 0, 0}});
  put_grid("rotated.nii", {.axes = {{{1.6, 0, 1.2}, {0, 2, 0}, {-1.2, 0, 1.6}}}, .origin = {25, 0, -20}});
  for (const char* line : {
           "resample scan.nii.gz out.nii --spacing 0.9 --method cubic --dtype uint8",
           "resample scan.nii out.nii --size 5",
           "resample scan.nii out.nii --like flipped.nii",
           "resample scan.nii.gz out.nii --like swapped.nii",
           "resample scan.nii out.nii --like rotated.nii",
           "resample atlas.nii out.nii --spacing 7 --method vote",
           "pool scan.nii out.nii --size 7 --mode max",
           "pool scan.nii out.nii --size 1",
           "upsample-backward scan.nii out.nii --size 25 --mode linear",
           "variance scan.nii.gz out.nii --axis frames",
           "kth scan.nii out.nii --axis z --percentile 50",
           "kth scan.nii out.nii --axis y --percentile 100",
           "crop scan.nii out.nii --start 3,4,5 --size 9",
           "reorient scan.nii out.nii --to SAL",
           "variance scan.nii out.nii --radius 1",
           "select atlas.nii out.nii --values 3,5",
           "normalize scan.nii.gz out.nii",
           "divergence scan.nii scan.nii.gz out.nii --epsilon 101",
           "stats scan.nii.gz --json",
           "stats atlas.nii --labels atlas.nii --json",
           "info scan.nii.gz --json",
           "info atlas.nii --json",
       }) {
    expect_as_in_memory(line);
  }
}

TEST_F(LittleMemory, PipelinesAndBatchesStream) {
  folder.write("steps.json", R"({"format": "voxscope-pipeline", "version": 1, "steps": [
      {"filter": "resample", "parameters": {"scale": [1.3]}}, {"filter": "crop", "parameters": {"start": [4]}},
      {"filter": "normalize", "parameters": {}}, {"filter": "resample", "parameters": {"size": [9]}}]})");
  expect_as_in_memory("run steps.json scan.nii.gz out.npy", "out.npy");
  expect_as_in_memory("batch steps.json scan.nii.gz --out-dir ready", "ready/scan.nii.gz");
}

TEST_F(LittleMemory, AnInputCanBeReplacedByItsResult) {
  output_of(
      "voxscope kth scan.nii held.nii --radius 1,0,0 -k 1 --indices held_at.nii && "
      "voxscope kth scan.nii scan.nii --radius 1,0,0 -k 1 --indices at.nii --force --memory 4K && "
      "cmp held.nii scan.nii && cmp held_at.nii at.nii");
}

TEST_F(LittleMemory, AResultMayBeLargerThanTheLimit) {
  output_of(
      "voxscope upsample scan.nii big.nii.gz --scale 2.5 --mode nearest --memory 1M && gzip -t big.nii.gz");
  EXPECT_TRUE(same_bits(get("big.nii.gz").voxels,
                        filtered("upsample", scan, {{"scale", Numbers{2.5}}, {"mode", "nearest"}}).voxels));
}

TEST_F(LittleMemory, ScratchFilesHaveNoName) {
  const auto written = [&] { return last_write_time(folder / "scratch"); };
  create_directory(folder / "scratch");
  last_write_time(folder / "scratch", written() - std::chrono::seconds(1));
  const auto before = written();
  output_of("TMPDIR=scratch voxscope info scan.nii.gz --memory 4K");
  EXPECT_NE(written(), before) << "the folder was used";
  EXPECT_TRUE(is_empty(folder / "scratch"));
  EXPECT_THAT(refusal_of("TMPDIR=nowhere voxscope info scan.nii.gz --memory 4K"),
              AllOf(HasSubstr("nowhere"), HasSubstr("TMPDIR")));
}

TEST_F(LittleMemory, WorkThatCannotStreamNamesTheLimitThatWouldDo) {
  output_of("for f in big.tif big.nii; do voxscope pool scan.nii $f --size 170; done");
  // Two frames of 170^3 floats take 37.5 MB, and a mean of one takes half of that.
  for (const auto& [line, limit] :
       {std::pair<std::string, std::string>{"voxscope info big.tif", " --memory 38M"},
        {"voxscope pool big.nii out.nii --size 1", " --memory 19M"}}) {
    EXPECT_THAT(refusal_of(line + " --memory 1M"), HasSubstr(limit));
    output_of(line + limit);
  }
  for (const std::string size : {"512", "lots", "-1G", "1X", "1.2.3M"})
    EXPECT_THAT(refusal_of("voxscope info scan.nii --memory=" + size), HasSubstr("such as 512M"));
}

TEST_F(CommandLine, EveryShrinkingFilterNamesTheLabelsThatItLoses) {
  put("labels.nii", row_image({2, 2, 2, 1, 2, 2}, DType::uint8));
  for (const std::string filter : {"pool", "upsample --mode nearest"}) {
    EXPECT_THAT(run("voxscope " + filter + " labels.nii out.nii --size 3 --kind labels --force --quiet").err,
                HasSubstr("1 label is lost on the new grid: 1"));
  }
}

TEST_F(CommandLine, WhatTheIndicesLoseIsSaidToo) {
  Image image = row_image({3, 1, 2});
  image.info.geometry = oblique_geometry();
  image.info.oriented = true;
  put("in.nii", image);
  EXPECT_THAT(run("voxscope kth in.nii out.nii --radius 1 -k 1 --indices at.npy").err,
              HasSubstr("at.npy: NumPy does not keep"));
}

}  // namespace
}  // namespace voxscope::testing
