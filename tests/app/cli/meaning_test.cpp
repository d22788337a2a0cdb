// What an image's values mean, from a file to a file.

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/data/axis_order.h"

namespace voxscope::testing {
namespace {

class Meanings : public CommandLine {
 public:
  Image scan(const Shape& shape, DType dtype = DType::float32) {
    Image image = image_of(random_tensor(random, dtype, shape));
    image.info.oriented = true;
    return image;
  }
  std::string notices_of(const std::string& line) const {
    const Finished finished = run(line);
    EXPECT_EQ(finished.code, 0) << line << '\n' << finished.err;
    return finished.err;
  }
  /// One voxel of floats.
  void put_nrrd(const std::string& file, const std::string& kind, const Values& values,
                const std::string& lines) const {
    folder.write(file,
                 text("NRRD0005\ntype: float\ndimension: 4\nsizes: {} 1 1 1\nkinds: {} space space space\n"
                      "space: right-anterior-superior\nspace directions: none (1,0,0) (0,1,0) (0,0,1)\n"
                      "encoding: ascii\n{}\n{}\n",
                      values.size(), kind, lines, join(values, " ")));
  }
  template <class T>
  T field(const std::string& file, std::size_t offset) const {
    T value{};
    file_bytes(folder / file).copy(reinterpret_cast<char*>(&value), sizeof value, offset);
    return value;
  }
};

TEST_F(Meanings, VectorsPointTheSameWayInEveryFormat) {
  Image field = image_of(Tensor::of(DType::float32, {1, 3, 1, 1, 1}, {1, 2, 3}));
  field.info.oriented = true;
  field.info.nifti.intent_code = 1006;
  put("ras.nii", field);
  put_nrrd("ras.nrrd", "vector", {1, 2, 3}, "");
  put_nrrd("framed.nrrd", "vector", {3, 1, 2}, "measurement frame: (0,0,1) (1,0,0) (0,1,0)\n");
  for (const std::string input : {"ras.nii", "ras.nrrd", "framed.nrrd"}) {
    for (const std::string output : {"out.nrrd", "out.mha", "out.nii"}) {
      EXPECT_EQ(notices_of(text("voxscope convert {} {} --force", input, output)), "");
      const Values expected = input == "ras.nii" && output == "out.nii" ? Values{1, 2, 3} : Values{-1, -2, 3};
      EXPECT_EQ(get(output).voxels.values(), expected) << input << output;
      output_of(text("voxscope compare {} {}", output, input));
    }
  }
  EXPECT_THAT(notices_of("voxscope convert ras.nii out.npy"), HasSubstr("directions of the components"));
}

TEST_F(Meanings, TensorsKeepTheirComponentsAndAreNotTurnedBlindly) {
  put_nrrd("in.nrrd", "3D-symmetric-matrix", {11, 12, 13, 22, 23, 33}, "");
  output_of(
      "voxscope convert in.nrrd same.nrrd && voxscope convert in.nrrd out.nii && voxscope convert out.nii "
      "back.nrrd");
  EXPECT_THAT(file_bytes(folder / "same.nrrd"), HasSubstr("measurement frame: (-1,0,0) (0,-1,0) (0,0,1)"));
  EXPECT_THAT(get("out.nii").voxels.values(), ElementsAre(11, 12, 22, 13, 23, 33));
  EXPECT_THAT(get("back.nrrd").voxels.values(), ElementsAre(11, 12, 13, 22, 23, 33));
  put("flipped.nii", scan({1, 1, 2, 2, 2}));
  EXPECT_THAT(refusal_of("voxscope resample out.nii turned.nii --like flipped.nii"),
              AllOf(HasSubstr("tensor"), HasSubstr("--kind image")));
  output_of("voxscope resample out.nii turned.nii --like flipped.nii --kind image");
  output_of(
      "voxscope resample in.nrrd turned.nrrd --like flipped.nii && voxscope resample out.nii same.nii "
      "--spacing 2");
}

TEST_F(Meanings, GradientsFollowTheVoxelAxes) {
  const Image series = scan({3, 1, 4, 4, 4});
  put("dwi.nii", series);
  folder.write("dwi.bval", "0\r\n1000\r\n250\r\n");
  folder.write("dwi.bvec", "0 1 0\n0\t0\t0.6\n0  0  0.8\n");
  // Flipping x changes the handedness, which FSL's rule for x makes up for.
  put("flipped.nii", materialize(*reordered(array_source(series), {.mirrored = {true, false, false}})));
  put("cycled.nii", materialize(*reordered(array_source(series), {.axes = {1, 2, 0}})));
  output_of(
      "voxscope resample dwi.nii a.nii.gz --like flipped.nii && voxscope resample dwi.nii b.nii --like "
      "cycled.nii");
  EXPECT_EQ(file_bytes(folder / "a.bval"), "0 1000 250\n");
  EXPECT_EQ(file_bytes(folder / "a.bvec"), "0 1 0\n0 0 0.6\n0 0 0.8\n");
  EXPECT_EQ(file_bytes(folder / "b.bvec"), "0 0 -0.6\n0 0 0.8\n0 -1 0\n");

  output_of("voxscope convert dwi.nii c.nrrd && voxscope normalize c.nrrd d.nii");
  EXPECT_THAT(
      file_bytes(folder / "c.nrrd"),
      AllOf(HasSubstr("DWMRI_b-value:=1000\n"), HasSubstr("0001:=-1 0 0\n"), HasSubstr("0002:=0 0.3 0.4\n")));
  for (const std::string extension : {".bval", ".bvec"})
    EXPECT_EQ(file_bytes(folder / ("d" + extension)), file_bytes(folder / ("a" + extension)));
  EXPECT_THAT(notices_of("voxscope convert dwi.nii e.mha"), HasSubstr("diffusion gradients"));
}

TEST_F(Meanings, TheInputsGradientsAreNeverReplaced) {
  const Image series = scan({2, 1, 4, 4, 4});
  put("dwi.nii", series);
  put("cycled.nii", materialize(*reordered(array_source(series), {.axes = {1, 2, 0}})));
  folder.write("dwi.bval", "0 1000");
  folder.write("dwi.bvec", "0 0 0\n1 0 0");
  EXPECT_THAT(refusal_of("voxscope resample dwi.nii dwi.nii.gz --like cycled.nii --force"),
              HasSubstr("belongs to dwi.nii"));
  output_of("voxscope convert dwi.nii dwi.nii.gz");
  EXPECT_EQ(file_bytes(folder / "dwi.bvec"), "0 0 0\n1 0 0");
  folder.write("dwi.bval", "0 1000 1000");
  EXPECT_THAT(notices_of("voxscope info dwi.nii"),
              HasSubstr("dwi.bval should have a number for each of the 2 frames"));
}

TEST_F(Meanings, SegmentsAreKeptAndPatientTextIsNot) {
  put_nrrd(
      "in.nrrd", "list", {1, 1},
      "PatientName:=Doe\nSegment0_ID:=a\nSegment0_Name:=liver\\nencoding: raw\nSegment0_Color:=0.5 0.25 1\n"
      "Segment1_ID:=b\nSegment1_Name:=tumour\nSegment1_Tags:=Owner:Doe|TerminologyEntry:x~SCT^1^Mass|\n");
  EXPECT_EQ(notices_of("voxscope resample in.nrrd out.seg.nrrd --spacing 2"), "");
  EXPECT_THAT(file_bytes(folder / "out.seg.nrrd"),
              AllOf(HasSubstr("kinds: list"), HasSubstr("Segment1_Layer:=1\n"),
                    HasSubstr("Segment0_Color:=0.5 0.25 1\n"), HasSubstr("TerminologyEntry:x~SCT^1^Mass|"),
                    Not(HasSubstr("Doe"))));
  EXPECT_EQ(get("out.seg.nrrd").info.meaning.segments.at(0).name, "liver\nencoding: raw");
  EXPECT_THAT(notices_of("voxscope convert in.nrrd out.nii"), HasSubstr("segments; .seg.nrrd would"));
}

TEST_F(Meanings, APaletteIsKeptWhileTheLabelsAre) {
  Image mask = random_labels(random, {20, 20, 1}, 2, DType::uint8);
  const std::vector<Rgba> palette{{0, 0, 0, 0}, {200, 0, 0, 255}, {0, 200, 0, 255}};
  mask.info.meaning.palette = palette;
  put("in.png", mask);
  output_of("voxscope resample in.png out.png --scale 2 && voxscope convert in.png out.tif");
  EXPECT_EQ(get("out.png").info.meaning.palette, palette);
  EXPECT_EQ(get("out.tif").info.meaning.palette.at(2), palette[2]);
  EXPECT_EQ(get("out.tif").voxels.values(), mask.voxels.values());
  EXPECT_THAT(notices_of("voxscope convert in.png out.nii"), HasSubstr("palette"));
  output_of("voxscope resample in.png blended.png --scale 2 --method linear");
  EXPECT_THAT(file_bytes(folder / "blended.png"), Not(HasSubstr("PLTE")));
}

TEST_F(Meanings, SliceTimingLastsAsLongAsTheSlices) {
  constexpr std::size_t dim_info = 39, slice_code = 122;
  Image series = scan({3, 1, 4, 6, 6});
  series.info.nifti = {.dim_info = 57, .slice_code = 3, .slice_end = 3, .slice_duration = 0.5};
  put("in.nii", series);
  for (const std::string change :
       {"convert", "resample --spacing 2,2,1", "crop --start 1,1,0", "normalize"}) {
    EXPECT_EQ(notices_of("voxscope " + change + " in.nii out.nii --force"), "");
    EXPECT_EQ(field<char>("out.nii", dim_info), 57) << change;
    EXPECT_EQ(field<char>("out.nii", slice_code), 3) << change;
  }
  for (const std::string change : {"resample --spacing 2", "crop --start 0,0,1", "crop --size 6,6,3"}) {
    EXPECT_THAT(notices_of("voxscope " + change + " in.nii out.nii --force"), HasSubstr("slice timing"));
    EXPECT_EQ(field<char>("out.nii", slice_code), 0) << change;
  }
}

TEST_F(Meanings, RoundingIsNoShearButATiltIs) {
  Image image = scan({1, 1, 200, 4, 4});
  image.info.geometry.axes[2][1] = 0.0005;
  put("in.nrrd", image);
  EXPECT_EQ(notices_of("voxscope convert in.nrrd out.nii"), "");
  const Geometry written = get("out.nii").info.geometry;
  EXPECT_NEAR(dot(written.axes[1], written.axes[2]), 0, 1e-6);
  output_of("voxscope compare out.nii in.nrrd");
  image.info.geometry.axes[2][1] = 0.2;
  put("tilted.nrrd", image);
  EXPECT_THAT(notices_of("voxscope convert tilted.nrrd tilted.nii"), HasSubstr("--straighten"));
  EXPECT_NEAR(get("tilted.nii").info.geometry.axes[2][1], 0.2, 1e-6);
}

TEST_F(Meanings, AnArrayNeedsAGeometryToMeetAScan) {
  Image image = scan({1, 1, 4, 6, 8});
  image.info.geometry = oblique_geometry();
  image.info.nifti.sform_code = image.info.nifti.qform_code = 4;
  put("scan.nii", image);
  put("array.npy", image);
  put("row.npy", image_of(Tensor::of(DType::uint8, {1, 1, 1, 2, 2}, {0, 1, 0, 1})));
  put("wide.npy", scan({1, 1, 1, 2, 6}));
  EXPECT_THAT(refusal_of("voxscope resample array.npy out.nii --like scan.nii"),
              HasSubstr("convert --geometry"));
  EXPECT_THAT(refusal_of("voxscope convert row.npy out.nii --geometry scan.nii"), HasSubstr("8 x 6 x 4"));
  output_of(
      "voxscope convert array.npy placed.nii --geometry scan.nii && voxscope compare placed.nii scan.nii");
  output_of("voxscope resample row.npy out.npy --like wide.npy --kind labels");
  EXPECT_THAT(get("out.npy").voxels.values(), ElementsAre(0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1));
  put("native.nii", scan({1, 1, 4, 4, 4}));
  output_of("voxscope resample native.nii out.nii --like scan.nii");
  EXPECT_EQ(get("out.nii").info.nifti.sform_code, 4);
  EXPECT_EQ(get("out.nii").info.nifti.qform_code, 4);
}

TEST_F(Meanings, LongLabelsAreNarrowedForNiftiOnlyIfTheyFitAndNoTypeIsAskedFor) {
  const Image labels = random_labels(random, {12, 12, 12}, 3, DType::int64);
  put("in.nrrd", labels);
  output_of("voxscope convert in.nrrd a.nii && voxscope convert in.nrrd b.nii --dtype same");
  EXPECT_EQ(get("a.nii").info.dtype, DType::int32);
  EXPECT_EQ(get("a.nii").voxels.values(), labels.voxels.values());
  EXPECT_EQ(get("b.nii").info.dtype, DType::int64);
  labels.voxels.data<Index>()[0] = Index{1} << 31;
  put("large.nrrd", labels);
  output_of("voxscope convert large.nrrd c.nii --kind labels");
  EXPECT_EQ(get("c.nii").info.dtype, DType::int64);
}

TEST_F(Meanings, ComparingMatchesVoxelsByPositionAndNamesTheOrder) {
  Image labels = random_labels(random, {12, 10, 8}, 3, DType::uint8);
  labels.info.oriented = true;
  put("a.nii", labels);
  put("b.nii", materialize(*reordered(array_source(labels), {{2, 0, 1}, {true, false, true}})));
  const Finished finished = run("voxscope compare b.nii a.nii --json");
  EXPECT_EQ(Json::parse(finished.out).at("mismatches"), 0);
  EXPECT_THAT(finished.out, HasSubstr("another order, ILA against LPS"));
}

}  // namespace
}  // namespace voxscope::testing
