#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "core/pipeline/json.h"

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

}  // namespace
}  // namespace voxscope::testing
