#include <cmath>

#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

constexpr std::uint32_t units = 0x0054'1001, correction = 0x0054'1102, weight = 0x0010'1030,
                        series_time = 0x0008'0031, tracers = 0x0054'0016, suv_type = 0x0054'1006;

// 70 MBq with a half-life of an hour, at ten o'clock.
Dicom tracer() {
  return Dicom()
      .set(0x0018'1072, "TM", "100000")
      .set(0x0018'1074, "DS", "70000000")
      .set(0x0018'1075, "DS", "3600");
}

// 1000 Bq/ml in 70 kg, so that SUV is 2 to the power of the hours since the injection.
Dicom pet() {
  return Dicom::slice(1, 0, 500)
      .set(0x0008'0060, "CS", "PT")
      .set(Dicom::slope, "DS", "2")
      .set(units, "CS", "BQML")
      .set(correction, "CS", "START")
      .set(weight, "DS", "70")
      .set(0x0010'1020, "DS", "1.75")
      .set(0x0008'0021, "DA", "20250102")
      .set(series_time, "TM", "110000")
      .set(0x0008'0032, "TM", "120000")
      .set(0x0018'1242, "IS", "3600000")
      .set(0x0054'1300, "DS", "1800000")
      .set_items(tracers, {tracer()});
}

Image as_suv(const Dicom& file) {
  const ScratchFolder folder;
  return read_image(folder.write("pet", file.file()), {.suv = true});
}

double suv(const Dicom& file) {
  return as_suv(file).voxels.values()[0];
}

TEST(DicomSuv, TheDoseDecaysToTheMomentThatTheValuesAreFor) {
  EXPECT_EQ(as_suv(pet()).info.meaning.unit, "g/ml");
  EXPECT_NEAR(suv(pet()), 2, 1e-5);
  EXPECT_NEAR(suv(pet().set(correction, "CS", "ADMIN")), 1, 1e-5);
  EXPECT_NEAR(suv(pet().set(0x0009'100d, "DT", "20250102130000")), 8, 1e-5);
  // Over a frame of one half-life, the mean activity is 1 / (2 ln 2) of the first.
  const double uncorrected = 4 * 2 * std::log(2);
  EXPECT_NEAR(suv(pet().set(correction, "CS", "NONE")), uncorrected, 1e-5);
  EXPECT_NEAR(suv(pet().set(series_time, "TM", "150000")), uncorrected / std::sqrt(2), 1e-5);
}

TEST(DicomSuv, TimesWrapAtMidnightAndDatesCount) {
  EXPECT_NEAR(suv(pet()
                      .set(series_time, "TM", "010000")
                      .set_items(tracers, {tracer().set(0x0018'1072, "TM", "2300")})),
              4, 1e-5);
  for (const char* start : {"202501021000", "202501021000+0100", "20250102100000.00-0500"})
    EXPECT_NEAR(suv(pet().set_items(tracers, {tracer().set(0x0018'1078, "DT", start)})), 2, 1e-5) << start;
  const Dicom slow = tracer().set(0x0018'1075, "DS", "86400").set(0x0018'1078, "DT", "20241231110000");
  EXPECT_NEAR(suv(pet().set_items(tracers, {slow})), 4, 1e-5);
}

TEST(DicomSuv, OtherUnitsAreConverted) {
  const Dicom counts = pet().set(units, "CS", "CNTS").set(0x7053'1009, "DS", "3");
  EXPECT_NEAR(suv(Dicom(counts).set(0x7053'1000, "DS", "0.005")), 5, 1e-5);
  EXPECT_NEAR(suv(Dicom(counts).set(0x7053'1000, "DS", "0")), 6, 1e-5);
  EXPECT_EQ(suv(pet().set(units, "CS", "GML")), 1000);
  // This man's lean mass is 56.52 kg by James, and his surface 1.848 square metres by Du Bois.
  const Dicom man = pet().set(0x0010'0040, "CS", "M").set(units, "CS", "GML");
  EXPECT_NEAR(suv(Dicom(man).set(suv_type, "CS", "LBMJAMES128")), 1000 * 70 / 56.52, 0.1);
  EXPECT_NEAR(suv(Dicom(man).set(units, "CS", "CM2ML")), 1000 * 7 / 1.848, 1);
}

TEST(DicomSuv, SlipsAreMendedWithAWarning) {
  const Image image =
      as_suv(pet().set(weight, "DS", "70000").set_items(tracers, {tracer().set(0x0018'1074, "DS", "70")}));
  EXPECT_NEAR(image.voxels.values()[0], 2, 1e-5);
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("grams"), HasSubstr("MBq")));
}

TEST(DicomSuv, WhatCannotBeConvertedIsRefusedByName) {
  const auto error = [](const Dicom& file) { return error_of([&] { suv(file); }); };
  EXPECT_THAT(error(pet().erase(weight)), HasSubstr("Patient's Weight"));
  EXPECT_THAT(error(pet().erase(tracers)), HasSubstr("Total Dose"));
  EXPECT_THAT(error(pet().set(units, "CS", "PROPCPS")), HasSubstr("PROPCPS"));
  EXPECT_THAT(error(pet().set(units, "CS", "CNTS")), HasSubstr("Philips"));
  EXPECT_THAT(error(pet().set_items(tracers, {tracer().set(0x0018'1078, "DT", "20190417100000")})),
              AllOf(HasSubstr("anonymised"), Not(HasSubstr("2019"))));
  EXPECT_THAT(error(Dicom::slice(1, 0)), HasSubstr("no DICOM PET"));
}

}  // namespace
}  // namespace voxscope::testing
