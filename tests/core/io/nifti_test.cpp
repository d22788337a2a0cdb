#include <nifti1_io.h>

#include <cmath>
#include <cstring>

#include "core/io/files/bytes.h"
#include "peers.h"

namespace voxscope::testing {
namespace {

// 3 x 2 x 2 voxels of 0.5 x 0.75 x 2.5 mm, whose two transforms agree.
nifti_1_header plain_header() {
  return {.sizeof_hdr = 348,
          .dim = {3, 3, 2, 2, 1, 1, 1, 1},
          .datatype = DT_INT16,
          .bitpix = 16,
          .pixdim = {1, 0.5, 0.75, 2.5},
          .vox_offset = 352,
          .qform_code = 1,
          .sform_code = 1,
          .qoffset_x = 10,
          .qoffset_y = 20,
          .qoffset_z = 30,
          .srow_x = {0.5, 0, 0, 10},
          .srow_y = {0, 0.75, 0, 20},
          .srow_z = {0, 0, 2.5, 30},
          .magic = "n+1"};
}

const Geometry plain_lps{.axes = {{{-0.5, 0, 0}, {0, -0.75, 0}, {0, 0, 2.5}}}, .origin = {-10, -20, 30}};

class Nifti : public ::testing::Test {
 protected:
  std::string header_bytes() const { return {reinterpret_cast<const char*>(&header), sizeof header}; }
  std::string bytes() const { return header_bytes() + std::string(4, '\0') + voxels; }
  Image read() const { return read_image(folder.write("a.nii", bytes())); }
  std::string error() const { return read_error(folder.write("a.nii", bytes())); }

  /// The header that we write for what we read, as nifticlib parses it.
  std::shared_ptr<nifti_image> rewritten() const {
    write_image(*array_source(read()), folder / "b.nii", Overwrite::allow);
    return {nifti_image_read((folder / "b.nii").c_str(), 0), nifti_image_free};
  }

  ScratchFolder folder;
  nifti_1_header header = plain_header();
  std::string voxels = bytes_of(counting(12), DType::int16);
};

TEST_F(Nifti, ConvertsRasToLpsInEitherByteOrder) {
  for (int swaps = 0; swaps < 2; ++swaps) {
    const Image image = read();
    EXPECT_TRUE(same_place(image.info.geometry, plain_lps));
    EXPECT_EQ(image.voxels.values(), counting(12));
    EXPECT_THAT(texts_of(image.notices), IsEmpty());
    swap_nifti_header(&header, 1);
    voxels = bytes_of(counting(12), DType::int16, std::endian::big);
  }
}

TEST_F(Nifti, OpensExactlyTheNamedFileAndKnowsGzipByContent) {
  const std::string first = bytes();
  voxels = bytes_of(counting(12, 100), DType::int16);
  const auto plain = folder.write("a.nii", gzipped(first.substr(0, 360)) + gzipped(first.substr(360)));
  const auto packed = folder.write("a.nii.gz", bytes());
  EXPECT_EQ(read_image(plain).voxels.values(), counting(12));
  EXPECT_EQ(read_image(packed).voxels.values(), counting(12, 100));
}

TEST_F(Nifti, SkipsExtensionsOfAnyLength) {
  for (const int length : {16, 1600, 160000}) {
    header.vox_offset = static_cast<float>(352 + length);
    voxels = std::string(length, 'x') + bytes_of(counting(12), DType::int16);
    EXPECT_EQ(read().voxels.values(), counting(12));
    EXPECT_EQ(read_image(folder.write("a.nii.gz", gzipped(bytes()))).voxels.values(), counting(12));
  }
}

TEST_F(Nifti, RefusesTruncationAndDamage) {
  std::string packed = gzipped(bytes());
  EXPECT_THAT(read_error(folder.write("a.nii.gz", packed.substr(0, packed.size() - 8))),
              HasSubstr("truncated"));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(read_error(folder.write("a.nii.gz", packed)), HasSubstr("wrong checksum"));
  voxels.pop_back();
  EXPECT_THAT(error(), HasSubstr("376 bytes expected, 375 found"));
  header.dim[1] = header.dim[2] = header.dim[3] = 30000;
  EXPECT_THAT(error(), HasSubstr("truncated"));
  EXPECT_THAT(read_error(folder.write("a.nii.gz", gzipped(bytes()))), HasSubstr("truncated"));
}

TEST_F(Nifti, TheSformWinsWhateverItsCode) {
  header.qoffset_x += 100;
  for (const short code : {1, 2, 4}) {
    header.sform_code = code;
    EXPECT_TRUE(same_place(read().info.geometry, plain_lps));
    EXPECT_THAT(texts_of(read().notices), ElementsAre(HasSubstr("disagree by up to 100 mm")));
  }
}

TEST_F(Nifti, AQformAloneRotatesAndMirrors) {
  header.sform_code = 0;
  header.quatern_d = std::sqrt(0.5F);  // A quarter turn about z, from R to A.
  header.pixdim[0] = -1;
  const Geometry expected{.axes = {{{0, -0.5, 0}, {0.75, 0, 0}, {0, 0, -2.5}}}, .origin = {-10, -20, 30}};
  EXPECT_TRUE(same_place(read().info.geometry, expected, 1e-6));
  const auto written = rewritten();
  EXPECT_EQ(written->sform_code, 0);
  EXPECT_NEAR(written->qto_xyz.m[1][0], 0.5, 1e-6);
  EXPECT_NEAR(written->qto_xyz.m[2][2], -2.5, 1e-6);
}

TEST_F(Nifti, ShearIsKeptInTheSformAlone) {
  header.srow_y[2] = 1;
  EXPECT_TRUE(near(read().info.geometry.axes[2], {0, -1, 2.5}, 0));
  EXPECT_EQ(rewritten()->sto_xyz.m[1][2], 1);
  EXPECT_EQ(rewritten()->qform_code, 0);
}

TEST_F(Nifti, AnEmptySformAndAnUnusedAxisOfLengthZeroAreNoFaults) {
  for (float* row : {header.srow_x, header.srow_y, header.srow_z}) std::fill_n(row, 4, 0);
  header.dim[0] = 4;
  header.dim[4] = 0;
  EXPECT_TRUE(same_place(read().info.geometry, plain_lps));
  EXPECT_EQ(read().voxels.values(), counting(12));
}

TEST_F(Nifti, AFourthAxisInHertzIsNoTime) {
  header.pixdim[4] = 2;
  header.xyzt_units = NIFTI_UNITS_MM | NIFTI_UNITS_HZ;
  EXPECT_EQ(read().info.frame_step, 0);
  EXPECT_EQ(rewritten()->pixdim[4], 2);
}

TEST_F(Nifti, ABadPixdimNeedsAnSform) {
  for (const float spacing : {0.0F, NAN, -0.75F}) {
    header = plain_header();
    header.pixdim[2] = spacing;
    EXPECT_TRUE(same_place(read().info.geometry, plain_lps));
    header.sform_code = 0;
    EXPECT_THAT(error(), HasSubstr("spacing along y"));
  }
}

TEST_F(Nifti, NoTransformMeansNoOrientationInOrOut) {
  header.sform_code = header.qform_code = 0;
  Image image = read();
  EXPECT_TRUE(same_place(image.info.geometry, Geometry{}.sampled({}, {0.5, 0.75, 2.5})));
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("no orientation")));
  EXPECT_EQ(rewritten()->sform_code + rewritten()->qform_code, 0);
  image.info.geometry.origin = {1, 2, 3};
  const Image moved = round_trip(image, "a.nii");
  EXPECT_TRUE(same_place(moved.info.geometry, image.info.geometry));
  EXPECT_FALSE(moved.info.oriented);
}

TEST_F(Nifti, ScalesEveryComponentUnlessTheSlopeIsZeroOrNan) {
  header.dim[0] = 5;
  header.dim[1] = 1;
  header.dim[5] = 3;
  header.scl_inter = 7;
  for (const float slope : {0.0F, NAN, 1.0F}) {
    header.scl_slope = slope;
    EXPECT_EQ(read().info.channels, 3);
    EXPECT_EQ(read().voxels.values(), counting(12, slope == 1 ? 7 : 0));
  }
  header.datatype = DT_INT32;
  voxels = bytes_of(counting(12, 1 << 24), DType::int32);
  EXPECT_EQ(read().voxels.values(), counting(12, (1 << 24) + 7));
}

TEST_F(Nifti, KeepsCodesUnitsTimeAndIntentButNoText) {
  header.dim[0] = 5;
  header.dim[1] = header.dim[2] = 1;
  header.dim[4] = 2;
  header.dim[5] = 3;
  header.sform_code = NIFTI_XFORM_MNI_152;
  header.xyzt_units = NIFTI_UNITS_MICRON | NIFTI_UNITS_MSEC;
  header.pixdim[4] = 2000;
  header.toffset = 50;
  header.intent_code = NIFTI_INTENT_DISPVECT;
  header.intent_p1 = 3;
  std::strcpy(header.descrip, "Doe^Jane");
  const Image image = read();
  EXPECT_TRUE(near(image.info.geometry.origin, {-0.01, -0.02, 0.03}, 1e-12));
  EXPECT_EQ(image.info.frame_step, 2);
  EXPECT_THAT(image.voxels.values(), ElementsAre(0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10, 11));

  const auto out = rewritten();
  EXPECT_THAT(
      (std::vector{out->sform_code, out->qform_code, out->xyz_units, out->time_units, out->intent_code}),
      ElementsAre(4, 1, NIFTI_UNITS_MICRON, NIFTI_UNITS_MSEC, NIFTI_INTENT_DISPVECT));
  EXPECT_THAT((Values{out->dx, out->dt, out->toffset, out->intent_p1, out->sto_xyz.m[1][3]}),
              ElementsAre(0.5, 2000, 50, 3, 20));
  EXPECT_EQ(file_bytes(folder / "b.nii").substr(352), voxels);
  EXPECT_THAT(file_bytes(folder / "b.nii"), Not(HasSubstr("Doe")));
}

TEST_F(Nifti, Rgb24IsThreeChannelsAndALabelIntentIsAKind) {
  header.intent_code = NIFTI_INTENT_LABEL;
  EXPECT_EQ(read().info.kind, Kind::labels);
  header.intent_code = 0;
  header.datatype = DT_RGB24;
  header.dim[1] = header.dim[2] = 1;
  voxels = bytes_of(counting(6), DType::uint8);
  EXPECT_THAT(read().voxels.values(), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_EQ(rewritten()->datatype, DT_RGB24);
}

TEST_F(Nifti, ALongAxisIsWrittenAsNifti2) {
  Image image = row_image(counting(40000));
  image.info.geometry = plain_lps;
  write_image(*array_source(image), folder / "a.nii");
  // The offsets are those of the NIfTI-2 standard.
  const std::string written = file_bytes(folder / "a.nii");
  EXPECT_EQ(written.substr(4, 3), "n+2");
  EXPECT_EQ(integer_at<std::int64_t>(written, 24), 40000);
  EXPECT_EQ(written.substr(400, 32), bytes_of({0.5, 0, 0, 10}, DType::float64));
  EXPECT_EQ(written.substr(integer_at<std::int64_t>(written, 168)),
            bytes_of(counting(40000), DType::float32));
  EXPECT_TRUE(same_bits(read_image(folder / "a.nii").voxels, image.voxels));
}

TEST_F(Nifti, TheLargestCodesOfNifti2StillGiveAnOrientation) {
  Image image = oblique_image(DType::uint8, {1, 1, 2, 2, 2});
  image.info.nifti = {.version = 2, .sform_code = INT32_MAX, .qform_code = INT32_MAX};
  EXPECT_TRUE(round_trip(image, "a.nii").info.oriented);
}

TEST_F(Nifti, EitherHalfOfAPairOpensIt) {
  std::strcpy(header.magic, "ni1");
  header.vox_offset = 0;
  voxels.replace(0, 4, "\x1f\x8b\x08\x01");  // Bare voxels may start as gzip does.
  EXPECT_THAT(read_error(folder.write("a.hdr", header_bytes())), HasSubstr(".img is missing"));
  for (const auto& path :
       {folder / "a.hdr", folder.write("a.img", voxels), folder.write("B.HDR.GZ", gzipped(header_bytes())),
        folder.write("B.IMG.GZ", gzipped(voxels)), folder.write("c.hdr", header_bytes()),
        folder.write("c.img.gz", gzipped(voxels))}) {
    const Image image = read_image(path);
    EXPECT_EQ(bytes_of(image.voxels.values(), DType::int16), voxels) << path;
    EXPECT_TRUE(same_place(image.info.geometry, plain_lps));
  }
}

TEST_F(Nifti, AnalyzeHasSpacingAndNothingElse) {
  std::memset(header.magic, 0, 4);
  header.vox_offset = 0;
  header.pixdim[1] = -0.5;
  header.scl_slope = 3;
  folder.write("a.img", voxels);
  const Image image = read_image(folder.write("a.hdr", header_bytes()));
  EXPECT_EQ(image.voxels.values(), counting(12));
  EXPECT_TRUE(same_place(image.info.geometry, Geometry{}.sampled({}, {0.5, 0.75, 2.5})));
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("SPM"), HasSubstr("no orientation")));
}

}  // namespace
}  // namespace voxscope::testing
