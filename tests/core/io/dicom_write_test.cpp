#include <gdcmImageReader.h>

#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/io/dicom/write.h"
#include "dicom_fixture.h"
#include "tests/support/program.h"

namespace voxscope::testing {
namespace {

using dicom::Modality;

class DicomWrite : public ::testing::Test {
 protected:
  std::vector<std::string> write(const Image& image, const dicom::WriteOptions& options = {},
                                 Overwrite overwrite = Overwrite::allow) const {
    return texts_of(dicom::write_series(*array_source(image), out, options, overwrite));
  }

  static Image row(const Values& values, DType dtype) {
    Image image = row_image(values, dtype);
    image.info.oriented = true;
    return image;
  }

  /// As GDCM reads it.
  std::string element(std::uint32_t tag, const char* file = "000001.dcm") const {
    gdcm::Reader reader;
    reader.SetFileName((out / file).c_str());
    EXPECT_TRUE(reader.Read());
    const gdcm::ByteValue* value =
        reader.GetFile().GetDataSet().GetDataElement(gdcm::Tag(tag)).GetByteValue();
    return value == nullptr ? ""
                            : std::string(trim(std::string_view(
                                  value->GetPointer(), strnlen(value->GetPointer(), value->GetLength()))));
  }

  bool has_program(const std::string& name) const {
    return run_shell(folder.path(), "type " + name).code == 0;
  }

  ScratchFolder folder;
  std::filesystem::path out = folder / "out";
  Image scan = oblique_image(DType::int16, {1, 1, 4, 5, 6});
};

TEST_F(DicomWrite, GdcmFindsEachSliceInItsPlace) {
  EXPECT_THAT(write(scan), IsEmpty());
  for (Index z = 0; z < 4; ++z) {
    gdcm::ImageReader reader;
    reader.SetFileName((out / text("{:06}.dcm", z + 1)).c_str());
    ASSERT_TRUE(reader.Read());
    const gdcm::Image& slice = reader.GetImage();
    const Tensor pixels(DType::int16, {1, 1, 1, 5, 6});
    ASSERT_EQ(slice.GetBufferLength(), pixels.byte_size());
    slice.GetBuffer(pixels.data<char>());
    EXPECT_TRUE(same_bits(pixels, scan.voxels.slice(z_axis, {z, z + 1})));
    Vec3 corner{};
    for (int axis = 0; axis < 3; ++axis) {
      corner[axis] = slice.GetOrigin(axis) + 5 * slice.GetSpacing(0) * slice.GetDirectionCosines(axis) +
                     4 * slice.GetSpacing(1) * slice.GetDirectionCosines(3 + axis);
    }
    EXPECT_TRUE(near(corner, scan.info.geometry.to_world({5, 4, static_cast<double>(z)}), 1e-9));
  }
}

TEST_F(DicomWrite, FramesAndTheirStepComeBack) {
  Image series = oblique_image(DType::uint16, {3, 1, 2, 2, 3});
  series.info.frame_step = 1.5;
  write(series);
  EXPECT_TRUE(same_bits(read_image(out).voxels, series.voxels));
  EXPECT_EQ(read_image(out).info.frame_step, 1.5);
  EXPECT_THAT(write(series, {.modality = Modality::ct}), ElementsAre(HasSubstr("time step")));
  EXPECT_TRUE(same_bits(read_image(out).voxels, series.voxels));
}

TEST_F(DicomWrite, TheUnitChoosesTheModalityAndPaddingIsKept) {
  write(scan);
  EXPECT_EQ(element(0x0008'0060), "MR");
  scan.info.meaning = {.unit = "HU", .padding = Padding{-2000}};
  write(scan);
  EXPECT_EQ(element(0x0008'0060), "CT");
  EXPECT_EQ(read_image(out).info.meaning.padding->value, -2000);
}

TEST_F(DicomWrite, APetStaysOneWithItsUnitAndADoseIsRefused) {
  Image pet = row({0.5, 900.25, 70000}, DType::float32);
  pet.info.modality = "PT";
  pet.info.meaning.unit = "Bq/ml";
  write(pet);
  EXPECT_EQ(std::tuple(element(0x0008'0060), element(0x0054'1001), element(Dicom::intercept)),
            std::tuple("PT", "BQML", "0"));
  EXPECT_TRUE(near(read_image(out).voxels.values(), pet.voxels.values(), 0.51 * 70000 / 65535));
  pet.info.modality = "RTDOSE";
  EXPECT_THAT(error_of([&] { write(pet); }), AllOf(HasSubstr("RTDOSE"), HasSubstr("--modality")));
}

TEST_F(DicomWrite, TheWindowIsTheSourcesOrSpansTheData) {
  const auto window = [&] { return std::array{element(0x0028'1050), element(0x0028'1051)}; };
  Image image = row({-2000, 100, 300}, DType::int16);
  image.info.meaning.padding = Padding{-2000};
  write(image);
  EXPECT_THAT(window(), ElementsAre("200", "200"));
  write(read_image(folder.write(
      "in", Dicom::slice(1, 0).set(0x0028'1050, "DS", "-600\\9").set(0x0028'1051, "DS", "1500\\9").file())));
  EXPECT_THAT(window(), ElementsAre("-600", "1500"));
}

TEST_F(DicomWrite, WholeNumbersWithinSixteenBitsAreExact) {
  for (const Values& values :
       std::vector<Values>{{-32768, 32767}, {0, 65535}, {-1024, 64511}, {1e6, 1e6 + 9}}) {
    EXPECT_THAT(write(row(values, DType::float32)), IsEmpty());
    EXPECT_EQ(read_image(out).voxels.values(), values);
  }
}

TEST_F(DicomWrite, OtherValuesAreScaledAndTheLargestErrorIsSaid) {
  const Values values{-0.731, 0, 0.25, 1.0 / 3, 2.9};
  const std::vector<std::string> notices = write(row(values, DType::float64));
  ASSERT_THAT(notices, ElementsAre(HasSubstr("largest error is ")));
  const double slope = *parse_number(element(0x0028'1053));
  const double intercept = *parse_number(element(0x0028'1052));
  const std::string file = file_bytes(out / "000001.dcm");
  double largest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint16_t stored = 0;
    file.copy(reinterpret_cast<char*>(&stored), 2, file.size() - 2 * (values.size() - i));
    largest = std::max(largest, std::abs(stored * slope + intercept - values[i]));
  }
  EXPECT_NEAR(*parse_number(split(notices[0], ' ').back()), largest, 1e-4 * largest);
  EXPECT_LE(largest, 0.501 * (2.9 + 0.731) / 65535);
  EXPECT_NEAR(read_image(out).voxels.values()[1], 0, 1e-12);
}

TEST_F(DicomWrite, NanBecomesPadding) {
  EXPECT_THAT(write(row({NAN, 3, 8}, DType::float32)), ElementsAre(HasSubstr("NaN")));
  const Image image = read_image(out);
  EXPECT_THAT(image.voxels.values(), ElementsAre(image.info.meaning.padding->value, 3, 8));
  EXPECT_LT(image.info.meaning.padding->high, 3);
}

TEST_F(DicomWrite, WhatDicomCannotHoldIsRefused) {
  const auto error = [&](const Image& image) { return error_of([&] { write(image); }); };
  Image labels = row({0, 70000}, DType::int32);
  labels.info.kind = Kind::labels;
  EXPECT_THAT(error(labels), HasSubstr("labels"));
  EXPECT_THAT(error(row({0, INFINITY}, DType::float32)), HasSubstr("infinite"));
  EXPECT_THAT(error(row_image({1, 2})), HasSubstr("no orientation"));
  EXPECT_THAT(error(oblique_image(DType::uint8, {1, 3, 1, 2, 2})), HasSubstr("3 channels"));
  scan.info.geometry.axes[2] = scan.info.geometry.axes[2] + 0.3 * scan.info.geometry.axes[1];
  EXPECT_THAT(error(scan), HasSubstr("--straighten"));
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST_F(DicomWrite, ThePatientIsCopiedOnlyOnRequestAndUidsAreNew) {
  const auto source = folder.write(
      "in",
      Dicom::slice(1, 0).set(0x0008'0080, "LO", "St Elsewhere").set(0x0020'000d, "UI", "1.2.77").file());
  write(read_image(source));
  for (const char* detail : {"Doe", "ID4711", "19610523", "20190417", "1.2.77", "1.2.3"})
    EXPECT_THAT(file_bytes(out / "000001.dcm"), Not(HasSubstr(detail)));
  const std::string earlier = element(Dicom::series);
  write(scan, {.patient_from = source});
  EXPECT_EQ(std::tuple(element(0x0010'0010), element(0x0010'0020), element(0x0020'000d)),
            std::tuple("Doe^Jane", "ID4711", "1.2.77"));
  EXPECT_THAT(file_bytes(out / "000001.dcm"), Not(HasSubstr("Elsewhere")));
  EXPECT_EQ(
      std::set({earlier, element(Dicom::series), element(0x0008'0018), element(0x0008'0018, "000002.dcm")})
          .size(),
      4);
  EXPECT_THAT(error_of([&] { write(scan, {.patient_from = folder.write("note", "no image")}); }),
              HasSubstr("note: is not DICOM"));
}

TEST_F(DicomWrite, OnlyAnEarlierSeriesOfOursIsReplaced) {
  create_directory(out);
  write(scan, {}, Overwrite::refuse);
  EXPECT_THAT(error_of([&] { write(scan, {}, Overwrite::refuse); }), HasSubstr("--force"));
  write(row({7}, DType::uint8));
  EXPECT_THAT(read_image(out).voxels.values(), ElementsAre(7));
  for (const std::string& foreign : {std::string("a note"), Dicom::slice(1, 0).file()}) {
    folder.write("out/000002.dcm", foreign);
    EXPECT_THAT(error_of([&] { write(scan); }), HasSubstr("never replaced"));
    EXPECT_EQ(file_bytes(out / "000002.dcm"), foreign);
  }
  EXPECT_THAT(folder.names(), ElementsAre("out"));
}

TEST_F(DicomWrite, AFailureOrAStopLeavesTheEarlierSeries) {
  write(row({7}, DType::uint8));
  std::stop_source stop;
  const Context context{.stop = stop.get_token(), .progress = [&](double) { stop.request_stop(); }};
  EXPECT_NE(error_of([&] { dicom::write_series(*array_source(scan), out, {}, Overwrite::allow, context); }),
            "no error");
  const std::string message = error_of([&] {
    const FullDisk full(200);
    write(scan);
  });
  EXPECT_THAT(message, HasSubstr("nothing was changed"));
  EXPECT_THAT(read_image(out).voxels.values(), ElementsAre(7));
  EXPECT_THAT(folder.names(), ElementsAre("out"));
}

TEST_F(DicomWrite, TheValidatorFindsNoError) {
  if (!has_program("dciodvfy")) GTEST_SKIP() << "dciodvfy, of dicom3tools, is not installed";
  for (const auto& [modality, object] :
       {std::pair(Modality::ct, "CTImage"), {Modality::mr, "MRImage"}, {Modality::pt, "PETImage"}}) {
    for (const Image& image :
         {scan, oblique_image(DType::float32, {2, 1, 2, 3, 3}), row({NAN, 0.5, 2}, DType::float32)}) {
      write(image, {.modality = modality});
      EXPECT_THAT(run_shell(out, "dciodvfy 000001.dcm").err,
                  AllOf(HasSubstr(object), Not(HasSubstr("Error"))));
    }
  }
}

TEST_F(DicomWrite, Dcm2niixReadsTheSameVoxelsInTheSamePlace) {
  if (!has_program("dcm2niix")) GTEST_SKIP() << "dcm2niix is not installed";
  Image floats = oblique_image(DType::float32, {2, 1, 4, 5, 6});
  floats.info.geometry.axes[0] = -1 * floats.info.geometry.axes[0];
  for (const auto& [image, modality] : {std::pair(scan, Modality::ct),
                                        {scan, Modality::mr},
                                        {floats, Modality::ct},
                                        {floats, Modality::mr}}) {
    write(image, {.modality = modality});
    ASSERT_EQ(run_shell(folder.path(), "dcm2niix -w 1 -z n -b n -f back -o . out").code, 0);
    const Image back = read_image(folder / "back.nii");
    ASSERT_EQ(back.voxels.shape(), image.voxels.shape());
    const Values expected = image.voxels.values();
    const Values found = back.voxels.values();
    for (Index i = 0; i < std::ssize(found); ++i) {
      const Vec3 world = back.info.geometry.to_world(to_vec3({i % 6, i / 6 % 5, i / 30 % 4}));
      const Vec3 index = image.info.geometry.to_index(world);
      const Index3 voxel{std::lround(index[0]), std::lround(index[1]), std::lround(index[2])};
      ASSERT_TRUE(near(index, to_vec3(voxel), 1e-3));
      ASSERT_NEAR(found[i], expected.at(i / 120 * 120 + voxel[2] * 30 + voxel[1] * 6 + voxel[0]), 0.002);
    }
  }
}

}  // namespace
}  // namespace voxscope::testing
