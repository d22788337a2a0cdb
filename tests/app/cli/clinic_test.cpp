#include <numeric>

#include "cli_fixture.h"
#include "core/io/dicom/write.h"

namespace voxscope::testing {
namespace {

// A CT of 2 mm voxels, and a ring of labels on it as rs.dcm.
class Clinic : public CommandLine {
 public:
  Clinic() {
    Values scan;
    Values ring;
    for (int i = 0; i < 4 * 144; ++i) {
      const int from_middle = std::max(std::abs(i % 12 - 5), std::abs(i / 12 % 12 - 6));
      scan.push_back(from_middle < 5 ? i % 97 : -1000);
      ring.push_back(i / 144 == 1 && from_middle > 0 && from_middle < 3 ? 1 : 0);
    }
    for (const auto& [name, values] : {std::pair("ct.nii", scan), {"ring.nii", ring}}) {
      Image image = image_of(Tensor::of(DType::int16, {1, 1, 4, 12, 12}, values));
      image.info.oriented = true;
      image.info.geometry = Geometry{}.sampled({}, {2, 2, 2});
      put(name, image);
    }
    output_of(
        "voxscope convert ct.nii ct --format dicom && voxscope convert ring.nii rs.dcm --format rtstruct "
        "--patient-from ct");
    folder.write("shift.txt", "1 0 0 0\n0 1 0 0\n0 0 1 2\n0 0 0 1\n");
  }

  std::string frame_of(const std::string& name) const {
    return open_file(folder / name).header.frame_of_reference.uid;
  }
  double sum_of(const std::string& name) const {
    const Values values = get(name).voxels.values();
    return std::reduce(values.begin(), values.end());
  }
};

TEST_F(Clinic, ASeriesKeepsItsFrameOnlyOnRequestAndUntilTheAnatomyMoves) {
  EXPECT_EQ(get("ct").info.modality, "CT");
  output_of("voxscope resample ct fine --spacing 1 --format dicom --patient-from ct");
  output_of("voxscope convert ct.nii twin --format dicom --patient-from ct");
  output_of("voxscope resample ct moved --transform ras:shift.txt --format dicom --patient-from ct");
  output_of("voxscope convert ct unnamed --format dicom");
  EXPECT_EQ(frame_of("fine"), frame_of("ct"));
  EXPECT_EQ(frame_of("twin"), frame_of("ct"));
  EXPECT_NE(frame_of("moved"), frame_of("ct"));
  EXPECT_NE(frame_of("unnamed"), frame_of("ct"));
  EXPECT_EQ(list_members(folder / "fine").at(0).name, "1001");
}

TEST_F(Clinic, StructuresFollowAnyGridButNoOtherFrame) {
  output_of("voxscope resample rs.dcm fine.nii --spacing 0.5");
  EXPECT_EQ(sum_of("fine.nii"), 24 * 64);
  output_of("voxscope convert ct other --format dicom");
  EXPECT_THAT(refusal_of("voxscope resample rs.dcm out.nii --like other"), HasSubstr("frame of reference"));
  EXPECT_THAT(refusal_of("voxscope stats other --labels rs.dcm"), HasSubstr("frame of reference"));
  output_of("voxscope resample rs.dcm moved.nii --like other --transform ras:shift.txt");
  output_of("voxscope resample ring.nii expected.nii --like other --transform ras:shift.txt");
  EXPECT_EQ(sum_of("moved.nii"), 24);
  EXPECT_EQ(get("moved.nii").voxels.values(), get("expected.nii").voxels.values());
}

TEST_F(Clinic, LabelsNeedTheirScanAndSuvNeedsAPet) {
  EXPECT_THAT(refusal_of("voxscope convert ring.nii seg.dcm --format dicom-seg"),
              HasSubstr("--patient-from"));
  EXPECT_THAT(refusal_of("voxscope convert ring.nii rs.dcm --format rtstruct --patient-from ct"),
              HasSubstr("--force"));
  EXPECT_THAT(refusal_of("voxscope convert ct.nii suv.nii --suv"), HasSubstr("no DICOM PET"));
}

TEST_F(Clinic, APipelineKeepsTheChoiceOfSuv) {
  Image pet = get("ring.nii");
  pet.info.meaning.unit = "g/ml";
  dicom::write_series(*array_source(pet), folder / "pet");
  output_of("voxscope convert pet suv.nii --suv --save-pipeline p.json && voxscope run p.json pet again.nii");
  EXPECT_THAT(refusal_of("voxscope run p.json ct out.nii"), HasSubstr("no DICOM PET"));
  EXPECT_THAT(run("voxscope batch p.json ct --out-dir out").err, HasSubstr("no DICOM PET"));
}

TEST_F(Clinic, PlastimatchReadsTheSameVoxels) {
  if (run("type plastimatch").code != 0) GTEST_SKIP() << "plastimatch is not installed";
  output_of("plastimatch convert --input rs.dcm --fixed ct.nii --output-labelmap theirs.nii");
  EXPECT_EQ(get("theirs.nii").voxels.values(), get("ring.nii").voxels.values());
}

}  // namespace
}  // namespace voxscope::testing
