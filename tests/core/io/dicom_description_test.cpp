#include "core/base/text.h"
#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

constexpr std::uint32_t modality = 0x0008'0060, padding_value = 0x0028'0120, padding_limit = 0x0028'0121;

Image read_all(const std::vector<Dicom>& slices) {
  const ScratchFolder folder;
  for (int number = 0; const Dicom& slice : slices) folder.write(text("{}", number++), slice.file());
  return read_image(folder.path());
}

ImageInfo info_of(const Dicom& slice) {
  return read_all({slice}).info;
}

Dicom padded(int number, double z, const Values& pixels) {
  return Dicom::slice(number, z)
      .set_pixels(pixels, DType::int16, 1, static_cast<int>(pixels.size()))
      .set(padding_value, "SS", bytes_of({-2000}, DType::int16));
}

TEST(DicomDescription, TheModalityGivesKindUnitAndBackground) {
  const auto of = [](const char* name) { return Dicom::slice(1, 0).set(modality, "CS", name); };
  const ImageInfo ct = info_of(of("CT"));
  EXPECT_THAT(ct.kind_reason, HasSubstr("CT"));
  EXPECT_EQ(ct.meaning.unit, "HU");
  EXPECT_THAT(ct.meaning.background, IsEmpty());
  EXPECT_THAT(info_of(of("MR")).meaning.background, ElementsAre(0));
  EXPECT_EQ(info_of(of("PT").set(0x0054'1001, "CS", "BQML")).meaning.unit, "Bq/ml");
  EXPECT_EQ(info_of(of("RTDOSE").set(0x3004'0002, "CS", "GY")).meaning.unit, "Gy");
  EXPECT_EQ(info_of(of("CT").set(0x0028'1054, "LO", "Doe")).meaning.unit, "");
  EXPECT_EQ(info_of(of("OT")).kind_reason, "");
  const ImageInfo capture = info_of(of("CT").set(0x0008'0016, "UI", "1.2.840.10008.5.1.4.1.1.7"));
  EXPECT_EQ(capture.kind_reason + capture.meaning.unit, "");
}

TEST(DicomDescription, PaddingGoesThroughTheRescaleWhateverItsType) {
  for (const char* type : {"SS", "US"}) {
    const Padding padding = *info_of(Dicom::slice(1, 0)
                                         .set(padding_value, type, bytes_of({-2000}, DType::int16))
                                         .set(padding_limit, type, bytes_of({-2010}, DType::int16))
                                         .set(Dicom::intercept, "DS", "-1024"))
                                 .meaning.padding;
    EXPECT_EQ(std::tuple(padding.value, padding.low, padding.high), std::tuple(-3024, -3034, -3024));
  }
  EXPECT_EQ(info_of(padded(1, 0, {0}).set_word(0x0028'0103, 0)).meaning.padding->value, 63536);
  EXPECT_FALSE(info_of(Dicom::slice(1, 0)).meaning.padding);
}

TEST(DicomDescription, PaddingIsOneValueThoughSlopesDiffer) {
  const Image image =
      read_all({padded(1, 0, {-2000, 5}), padded(2, 1, {-2000, 5}).set(Dicom::slope, "DS", "2")});
  EXPECT_THAT(image.voxels.values(), ElementsAre(-4000, 5, -4000, 10));
  EXPECT_EQ(image.info.meaning.padding->value, -4000);
}

TEST(DicomDescription, UnevenSlicesDoNotBlendPaddingWithData) {
  const Image image = read_all({padded(1, 0, {0, 0}), padded(2, 1, {-2000, 0}), padded(3, 4, {9, 30})});
  EXPECT_THAT(image.voxels.values(), ElementsAre(0, 0, -2000, 0, -2000, 10, 9, 20, 9, 30));
}

}  // namespace
}  // namespace voxscope::testing
