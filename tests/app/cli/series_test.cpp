#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "core/base/table.h"
#include "core/base/text.h"

namespace voxscope::testing {
namespace {

TEST_F(CommandLine, WritesListsAndChoosesDicomSeries) {
  Values ramp;
  for (int i = 0; i < 60; ++i) ramp.push_back(10.25 * i - 100);
  Image scan = image_of(Tensor::of(DType::float32, {1, 1, 3, 4, 5}, ramp));
  scan.info.oriented = true;
  put("in.nii", scan);
  output_of("mkdir d && voxscope convert in.nii d/ct --format dicom --modality ct --dtype int16");
  output_of("voxscope resample in.nii d/mr --size 2 --format dicom --patient-from d/ct/000001.dcm");
  const Json members = Json::parse(output_of("voxscope info d --members --json"));
  ASSERT_EQ(members.size(), 2);
  EXPECT_EQ(members[0]["modality"], "CT");
  EXPECT_EQ(members[0]["size"], "5 x 4 x 3");
  EXPECT_EQ(members[1]["modality"], "MR");
  output_of("voxscope convert d back.nii --member " + members[0]["member"].get<std::string>());
  output_of("voxscope convert in.nii rounded.nii --dtype int16");
  EXPECT_EQ(get("back.nii").voxels.values(), get("rounded.nii").voxels.values());
  EXPECT_THAT(refusal_of("voxscope convert in.nii d/ct --format dicom"), HasSubstr("--force"));
  EXPECT_THAT(refusal_of("voxscope convert in.nii out.nii --modality CT"), HasSubstr("--format dicom"));
}

TEST_F(CommandLine, ABatchTellsTheSeriesOfOneFolderApartAndMissesNoCutSlice) {
  std::vector<Image> scans;
  output_of("mkdir all");
  for (int i = 0; i < 3; ++i) {
    scans.push_back(image_of(random_tensor(random, DType::int16, {1, 1, 4, 5, 6})));
    scans.back().info.oriented = true;
    put(text("{}.nii", i), scans.back());
    output_of(text(
        "voxscope convert {0}.nii {0} --format dicom && for f in {0}/*; do mv $f all/{0}-${{f##*/}}; done",
        i));
  }
  output_of("voxscope convert 0.nii copy.nii --save-pipeline copy.json");
  output_of("voxscope batch copy.json all/* --out-dir out");
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(get(text("out/{}-000001.nii.gz", i)).voxels.values(), scans[i].voxels.values());

  const Finished cut =
      run("truncate -s 150 all/2-000004.dcm && voxscope batch copy.json all/?-000001.dcm --out-dir cut");
  EXPECT_EQ(cut.code, 1);
  EXPECT_FALSE(exists(folder / "cut/2-000001.nii.gz"));
}

}  // namespace
}  // namespace voxscope::testing
