// What a batch may touch.

#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "core/base/text.h"

namespace voxscope::testing {
namespace {

namespace fs = std::filesystem;

class BatchFiles : public CommandLine {
 public:
  BatchFiles() {
    Image series = image_of(random_tensor(random, DType::int16, {4, 1, 5, 5, 5}));
    series.info.oriented = true;
    series.info.meaning.gradients = {{0, {}}, {1000, {1, 0, 0}}, {1000, {0, 1, 0}}, {1000, {0, 0, 1}}};
    put("dwi.nii.gz", series);
    write_pipeline("flip.json", R"({"filter": "reorient", "parameters": {"to": "ASR"}})");
    write_pipeline("stats.json", R"({"filter": "stats"})");
  }
};

TEST_F(BatchFiles, NoInputIsReplacedEvenByForce) {
  const std::string vectors = file_bytes(folder / "dwi.bvec");
  EXPECT_EQ(run("voxscope batch flip.json dwi.nii.gz --out-dir . --extension .nii --force").code, 1);
  EXPECT_EQ(file_bytes(folder / "dwi.bvec"), vectors);
  EXPECT_FALSE(exists(folder / "dwi.nii"));

  folder.write("stats.csv", "id,image\na,dwi.nii.gz\n");
  for (const char* line : {"batch stats.json --cases stats.csv --out-dir .",
                           "batch flip.json --cases stats.csv --out-dir out --summary stats.csv",
                           "batch flip.json dwi.nii.gz --out-dir out --summary flip.json",
                           "resample dwi.nii.gz out.nii --scale 1 --report dwi.bval"})
    EXPECT_THAT(refusal_of(text("voxscope {} --force", line)), HasSubstr("is one of the inputs"));
}

TEST_F(BatchFiles, OtherPeoplesFilesTakeForceAndKeepTheirPermissions) {
  const std::string batch = "voxscope batch stats.json dwi.nii.gz --out-dir out --qc --summary out/s.csv";
  for (const std::string name : {"stats.csv", "qc.html", "s.csv", "dwi.bvec", "dwi.nii.gz"}) {
    output_of("rm -rf out && mkdir out");
    const fs::path mine = folder.write("out/" + name, "mine");
    permissions(mine, fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_THAT(run(batch).err, AllOf(HasSubstr(name), HasSubstr("--force")));
    EXPECT_EQ(file_bytes(mine), "mine");
    output_of(text("{0} --force && {0}", batch));
    EXPECT_NE(file_bytes(mine), "mine");
    EXPECT_EQ(status(mine).permissions(), fs::perms::owner_read | fs::perms::owner_write) << name;
  }
}

TEST_F(BatchFiles, NoRowsOfAnEarlierTableAreDropped) {
  folder.write("a.csv", "id,image\na,dwi.nii.gz\n");
  folder.write("b.csv", "id,image\nb,dwi.nii.gz\n");
  folder.write("both.csv", "id,image\nb,dwi.nii.gz\na,dwi.nii.gz\n");
  const std::string batch = "voxscope batch stats.json --out-dir out --cases ";
  output_of(batch + "a.csv");
  EXPECT_THAT(refusal_of(batch + "b.csv"), HasSubstr("stats.csv: has cases that are not in this batch"));
  output_of(batch + "both.csv");
  EXPECT_THAT(file_bytes(folder / "out/stats.csv"), AllOf(HasSubstr("\"a\""), HasSubstr("\"b\"")));
}

TEST_F(BatchFiles, ARerunSeesSideFiles) {
  const std::string batch = "voxscope batch flip.json dwi.nii.gz --out-dir out";
  output_of(batch + " && " + batch + " --force && mv out/dwi.bvec first && " + batch +
            " && cmp first out/dwi.bvec");
  folder.write("dwi.txt", "1 left\n");
  EXPECT_THAT(run(batch).err, HasSubstr("another pipeline or input"));
}

TEST_F(BatchFiles, TwoBatchesAtOnceNeverShareACase) {
  put("scan.nii", image_of(random_tensor(random, DType::int16, {1, 1, 30, 30, 30})));
  std::string table = "id,one,two\n";
  for (int i = 0; i < 30; ++i) table += text("c{},scan.nii,scan.nii\n", i);
  folder.write("cases.csv", table);
  for (const int size : {40, 41})
    write_pipeline(text("{}.json", size),
                   text(R"({{"filter": "resample", "parameters": {{"size": {}}}}})", size));
  run("for n in 40 41; do voxscope batch $n.json --cases cases.csv --out-dir out --json >$n.out & done; "
      "wait");
  int done = 0;
  for (const int size : {40, 41}) {
    for (const auto& row : nlohmann::json::parse(file_bytes(folder / text("{}.out", size)))) {
      if (row.at("status") == "failed") continue;
      EXPECT_EQ(get(row.at("output")).info.size[0], size);
      ++done;
    }
  }
  EXPECT_EQ(done, 60);
}

}  // namespace
}  // namespace voxscope::testing
