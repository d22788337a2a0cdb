#include <cmath>
#include <nlohmann/json.hpp>

#include "app/library/case.h"
#include "cli_fixture.h"
#include "core/base/text.h"
#include "core/data/axis_order.h"
#include "tests/filter_support/random_cases.h"

namespace voxscope::testing {
namespace {

class Cases : public CommandLine {
 public:
  /// Each scan holds 1000 times its label, and noise. The labels are stored in another order.
  void make_cases(const std::vector<std::string>& ids) {
    std::string table = "id,image,labels\n";
    for (int n = 0; const std::string& id : ids) {
      Image labels = random_labels(random, {20, 18, 16}, 3, DType::uint8);
      labels.info.oriented = true;
      Values values = labels.voxels.values();
      for (double& value : values) value = 1000 * value + uniform(random, 1, 400);
      Image scan = image_of(Tensor::of(DType::float32, labels.voxels.shape(), values));
      scan.info.oriented = true;
      put(text("scan{}.nii", n), scan);
      put(text("labels{}.nii", n),
          materialize(*reordered(array_source(labels), {{1, 2, 0}, {true, false, true}})));
      table += text("{0},scan{1}.nii,labels{1}.nii\n", id, n++);
    }
    folder.write("cases.csv", table);
  }

  std::vector<std::string> statuses(const std::string& line) const {
    std::vector<std::string> found;
    for (const auto& row : nlohmann::json::parse(run(line + " --json").out))
      found.push_back(row.at("status"));
    return found;
  }

  const std::string batch = "voxscope batch p.json --cases cases.csv --out-dir out";
};

TEST_F(Cases, LabelsStayOnTheirScanThroughEveryStep) {
  make_cases({"007", "b"});
  write_pipeline(
      "p.json",
      R"({"filter": "crop", "parameters": {"start": [3, 0, 5], "size": [9, 11, 10]}}, {"filter": "reorient"},
                 {"filter": "pad", "parameters": {"multiple": 8}})");
  output_of(batch + " --name 'labels=labelsTr/{id}.nii'");
  Values expected = get("out/007/image.nii.gz").voxels.values();
  for (double& value : expected) value = std::floor(value / 1000);
  EXPECT_EQ(get("out/labelsTr/007.nii").voxels.values(), expected);
  EXPECT_EQ(get("out/labelsTr/007.nii").info.geometry, get("out/007/image.nii.gz").info.geometry);
}

TEST_F(Cases, TheBatchAndRunGiveTheLibrarysBytesForAnyPipeline) {
  for (int trial = 0; trial < 8; ++trial) {
    output_of("rm -rf ./*");
    const std::string pipeline = random_pipeline(random);
    SCOPED_TRACE(pipeline);
    Case subject{.steps = load_recipe(folder.write("p.json", pipeline)).steps};
    for (const auto& [role, image] : random_subject(random)) {
      put(role + ".nii", image);
      subject.roles.emplace_back(role, open_image(folder / (role + ".nii")).source);
    }
    folder.write("cases.csv", "id,image,twin,other,labels\na,image.nii,twin.nii,other.nii,labels.nii\n");
    output_of(batch + " --extension .nii");
    for (const Role& role : subject.roles) {
      voxscope::run(subject, role.name, {folder / "library.nii", Overwrite::allow});
      output_of(text(
          "voxscope run p.json image.nii run.nii --with twin=twin.nii --with other=other.nii --with "
          "labels=labels.nii --role {0} --force && cmp library.nii run.nii && cmp library.nii out/a/{0}.nii",
          role.name));
    }
  }
}

TEST_F(Cases, EachSubjectBringsItsOwnTransform) {
  make_cases({"a", "b"});
  const auto shift = [](int x) {
    return text(
        "#Insight Transform File V1.0\nTransform: AffineTransform_double_3_3\nParameters: 1 0 0 0 1 0 0 0 1 "
        "{} 0 0\nFixedParameters: 0 0 0\n",
        x);
  };
  folder.write("a.tfm", shift(2));
  folder.write("b.tfm", shift(5));
  folder.write("cases.csv",
               "id,image,labels,affine\na,scan0.nii,labels0.nii,a.tfm\nb,scan0.nii,labels0.nii,b.tfm\n");
  write_pipeline("p.json",
                 R"({"filter": "resample", "parameters": {"like": "scan0.nii", "transform": ["@affine"]}})");
  output_of(batch);
  const Values scan = get("scan0.nii").voxels.values();
  for (const auto& [id, x] : {std::pair{"a", 2}, {"b", 5}}) {
    EXPECT_NEAR(get(text("out/{}/image.nii.gz", id)).voxels.values()[0], scan[x], 1e-2);
    EXPECT_EQ(get(text("out/{}/labels.nii.gz", id)).voxels.values()[0], std::floor(scan[x] / 1000));
  }
}

TEST_F(Cases, AFixedLevelIsRefusedForRolesOfDifferentQuantities) {
  make_cases({"a"});
  output_of("voxscope pad scan0.nii air.nii --multiple 32 --fill -1000");
  folder.write("cases.csv", "id,ct,pet\na,air.nii,scan0.nii\n");
  write_pipeline("p.json", R"({"filter": "normalize", "parameters": {"clip": [-160, 240]}})");
  EXPECT_THAT(refusal_of(batch), HasSubstr("name the roles"));
  write_pipeline("p.json",
                 R"({"filter": "normalize", "roles": ["ct"], "parameters": {"clip": [-160, 240]}})");
  output_of(batch);
  EXPECT_GT(std::ranges::max(get("out/a/pet.nii.gz").voxels.values()), 1000);
}

TEST_F(Cases, ColumnsOfFactsAreLeftOutButMissingFilesAreNot) {
  make_cases({"a", "b"});
  write_pipeline("p.json", R"({"filter": "reorient"})");
  folder.write("cases.csv", "id,age,image,site\na,n/a,scan0.nii,Dr.Lee\nb,40,scan1.nii,Basel\n");
  EXPECT_THAT(run(batch).err, AllOf(HasSubstr("column age names no files"), HasSubstr("column site")));
  EXPECT_TRUE(exists(folder / "out/b/image.nii.gz"));
  folder.write("cases.csv", "id,image,labels\na,scan0.nii,lost0.nii\nb,scan1.nii,lost1.nii\n");
  EXPECT_THAT(refusal_of(batch), HasSubstr("2 of its files are missing"));
}

TEST_F(Cases, AStepMayNameARoleAndAnotherScanTakesTheStepsOnValues) {
  make_cases({"a"});
  folder.write("cases.csv", "id,image,labels,second\na,scan0.nii,labels0.nii,scan0.nii\n");
  folder.write("labels0.txt", "1 liver\n2 spleen\n");
  write_pipeline(
      "p.json",
      R"({"filter": "resample", "parameters": {"spacing": 2}}, {"filter": "normalize", "parameters": {"mask": "@labels"}},
                 {"filter": "stats", "parameters": {"labels": "@labels"}})");
  output_of(batch);
  EXPECT_TRUE(
      near(get("out/a/second.nii.gz").voxels.values(), get("out/a/image.nii.gz").voxels.values(), 1e-5));
  EXPECT_THAT(file_bytes(folder / "out/stats.csv"),
              AllOf(HasSubstr("id,role,label,name,count"), HasSubstr(R"("a","second",2,"spleen")")));
  EXPECT_THAT(refusal_of("voxscope run p.json scan0.nii x.nii"), HasSubstr("--cases"));

  write_pipeline("p.json", R"({"filter": "normalize"})",
                 R"(, "followers": [{"kind": "image", "steps": []}])");
  output_of(batch + " --force");
  EXPECT_TRUE(same_bits(get("out/a/second.nii.gz").voxels, get("scan0.nii").voxels));
}

TEST_F(Cases, ProblemsOfTheTableAreFoundBeforeAnyWork) {
  make_cases({"a", "b"});
  write_pipeline("p.json", R"({"filter": "convert"})");
  EXPECT_THAT(refusal_of(batch + " --name 'image=../{id}.nii'"), HasSubstr("leads out"));
  EXPECT_THAT(refusal_of(batch + " --name 'image=one.nii'"), HasSubstr("would both be written"));
  EXPECT_THAT(refusal_of(batch + " --kind lables=labels"), HasSubstr("no column"));
  std::filesystem::remove(folder / "labels1.nii");
  EXPECT_THAT(refusal_of(batch), HasSubstr("line 3, labels: \"labels1.nii\""));
}

TEST_F(Cases, ACaseIsWrittenWholeOrNotAtAllAndTheRestGoOn) {
  make_cases({"a", "b", "c", "d", "e"});
  write_pipeline("p.json", R"({"filter": "convert"})");
  Image unplaced = get("labels1.nii");
  unplaced.info.geometry = {};
  unplaced.info.oriented = false;
  std::filesystem::remove(folder / "labels1.nii");
  put("labels1.nii", unplaced);
  EXPECT_EQ(run(batch).code, 1);
  EXPECT_EQ(output_of("cd out; echo */*.gz .voxscope/*.part"),
            "a/image.nii.gz a/labels.nii.gz c/image.nii.gz c/labels.nii.gz d/image.nii.gz d/labels.nii.gz "
            "e/image.nii.gz "
            "e/labels.nii.gz .voxscope/*.part\n");
}

TEST_F(Cases, ARerunGoesByContentAndSaysAllThatItSaidBefore) {
  make_cases({"a", "b", "c"});
  write_pipeline("p.json", R"({"filter": "crop", "parameters": {"size": 2}})");
  output_of(batch + " --summary s.csv && cp -r out copy && touch scan0.nii && " + batch + " --summary s.csv");
  EXPECT_THAT(file_bytes(folder / "s.csv"), AllOf(HasSubstr("skipped"), HasSubstr("lost on the new grid")));

  std::string changed = file_bytes(folder / "scan1.nii");
  changed[1000] ^= 1;
  const auto date = last_write_time(folder / "scan1.nii");
  last_write_time(folder.write("scan1.nii", changed), date);
  std::filesystem::remove(folder / "copy/c/labels.nii.gz");
  EXPECT_THAT(statuses("voxscope batch p.json --cases cases.csv --out-dir copy"),
              ElementsAre("skipped", "skipped", "failed", "failed", "done", "done"));
  std::filesystem::remove_all(folder / "out/.voxscope");
  EXPECT_THAT(run(batch).err, HasSubstr("no batch has a record"));
}

TEST_F(Cases, ThePageHasTheWorstFirstAndTextStaysText) {
  make_cases({"fine", "b", "c", "d", "<b>&bright", "broken"});
  output_of("voxscope rescale scan4.nii scan4.nii --to 50000,60000 --force");
  folder.write("labels5.nii", "cut");
  write_pipeline("p.json", R"({"filter": "convert"})");
  run(batch + " --qc");
  const std::string page = file_bytes(folder / "out/qc.html");
  EXPECT_LT(page.find("<h2>broken"), page.find("<h2>&#60;b&#62;&#38;bright"));
  EXPECT_LT(page.find("Unusual mean value"), page.find("<h2>fine"));
  EXPECT_THAT(page, AllOf(HasSubstr("data:image/jpeg;base64,/9j/"), Not(HasSubstr("<b>"))));
}

TEST_F(Cases, RunKeepsItsTableAndPrintsJson) {
  put("a.npy", row_image({1.5, 2.5, 11.5, 33.5}));
  write_pipeline("p.json", R"({"filter": "stats"}, {"filter": "resample", "parameters": {"scale": 2}})");
  const auto result = nlohmann::json::parse(output_of("voxscope run p.json a.npy b.npy --json"));
  EXPECT_EQ(result.at("steps").at(0).at("table").at(0).at("mean"), 12.25);
  EXPECT_EQ(result.at("after").at("size").at(0), 8);
  EXPECT_THAT(file_bytes(folder / "b_stats.csv"), HasSubstr("12.25"));
}

// One bright voxel at the patient's left, back and top, in an image that is stored in any order.
TEST_F(Cases, ProjectionsAndSnapshotsAreUpright) {
  Image scan = image_of(Tensor(DType::int16, {1, 1, 3, 3, 3}));
  scan.info.oriented = true;
  fill_with(scan.voxels, 0);
  scan.voxels.data<std::int16_t>()[26] = 900;
  put("scan.nii", materialize(*reordered(array_source(scan), {{2, 0, 1}, {true, true, false}})));
  for (const auto& [axis, bright] : {std::pair{"x", 8}, {"y", 2}, {"z", 2}}) {
    output_of(
        text("voxscope kth scan.nii mip.nii --axis {} --percentile 100 --force && voxscope rescale mip.nii "
             "mip.png --kind image --force",
             axis));
    EXPECT_EQ(get("mip.png").voxels.values().at(bright), 255) << axis;
  }
  output_of("voxscope snapshot scan.nii shot.png --kind image --labels scan.nii --window 0,900");
  const Image shot = get("shot.png");
  const auto green = [&](Index x, Index y) {
    return shot.voxels.values().at((shot.info.size[1] + y) * shot.info.size[0] + x);
  };
  // The panels are 400 pixels a side, with margins of 20.
  EXPECT_GT(green(390, 390), 200);
  EXPECT_EQ(green(50, 390), 0);
  EXPECT_GT(green(830, 50), 200);
  EXPECT_GT(green(1270, 50), 200);
}

}  // namespace
}  // namespace voxscope::testing
