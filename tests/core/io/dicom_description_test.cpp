#include "core/base/text.h"
#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

constexpr std::uint32_t modality = 0x0008'0060, padding_value = 0x0028'0120, padding_limit = 0x0028'0121;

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

TEST(DicomDescription, ARealWorldMappingAppliesWhereThereIsNoRescale) {
  const Dicom line = Dicom()
                         .set_items(0x0040'08ea, {Dicom().set(0x0008'0100, "SH", "ms")})
                         .set_doubles(0x0040'9224, {-1})
                         .set_doubles(0x0040'9225, {0.5});
  Dicom slice = Dicom::slice(1, 0, 8).set(modality, "CS", "MR").set_items(0x0040'9096, {line});
  EXPECT_THAT(first_pixels(read_all({slice})), ElementsAre(3));
  EXPECT_EQ(info_of(slice).meaning.unit, "ms");
  EXPECT_THAT(first_pixels(read_all({Dicom(slice).set(Dicom::slope, "DS", "2")})), ElementsAre(16));
  const Dicom map =
      Dicom(slice).set(0x0008'0016, "UI", "1.2.840.10008.5.1.4.1.1.30").set(Dicom::slope, "DS", "1");
  EXPECT_THAT(first_pixels(read_all({map})), ElementsAre(3));
  const Dicom table = Dicom().set_doubles(0x0040'9212, {0.1, 0.7}).set_word(0x0040'9216, 9);
  EXPECT_THAT(read_all({slice.set_items(0x0040'9096, {table})}).voxels.values(),
              ElementsAre(0.1, 0.1, 0.7, 0.7, 0.7, 0.7));
  EXPECT_THAT(error_of_all({slice.set_items(0x0040'9096, {table, line})}), HasSubstr("several pieces"));
}

TEST(DicomDescription, PicturesHaveOtherSourcesOfSpacing) {
  const Dicom bare = Dicom::slice(1, 0).erase(Dicom::pixel_spacing);
  const auto spacing = [](const Dicom& picture) { return info_of(picture).geometry.spacing(); };
  EXPECT_TRUE(near(spacing(Dicom(bare).set(0x3002'0011, "DS", "2\\3")), {3, 2, 7}, 0));
  EXPECT_TRUE(near(spacing(Dicom(bare).set(0x0018'2010, "DS", "2\\3")), {3, 2, 7}, 0));
  EXPECT_TRUE(near(spacing(Dicom(bare).set(0x0028'0034, "IS", "3\\2")), {1, 1.5, 7}, 0));
  const auto region = [](int x_unit, double x_step) {
    return Dicom()
        .set_word(0x0018'6024, x_unit)
        .set_word(0x0018'6026, 3)
        .set_doubles(0x0018'602c, {x_step})
        .set_doubles(0x0018'602e, {0.03});
  };
  EXPECT_TRUE(near(spacing(Dicom(bare).set_items(0x0018'6011, {region(4, 9), region(3, 0.02)})),
                   {0.2, 0.3, 7}, 1e-12));
  EXPECT_TRUE(
      near(spacing(Dicom(bare).set_items(0x0018'6011, {region(3, 9), region(3, 0.02)})), {1, 1, 7}, 0));
}

// The examples of PS3.5, annexes H to K, and Python's codecs for the rest.
TEST(DicomDescription, NamesAreReadInTheirCharacterSet) {
  for (const auto& [set, bytes, name] :
       std::vector<std::array<std::string, 3>>{{"ISO_IR 144", "\xbb\xee\xda", "Люк"},
                                               {"GB18030", "\xcd\xf5^\xd0\xa1", "王^小"},
                                               {"\\ISO 2022 IR 87", "a\x1b$B;3ED\x1b(Bz", "a山田z"},
                                               {"\\ISO 2022 IR 149", "Hong\x1b$)C\xc8\xab", "Hong홍"},
                                               {"ISO_IR 192", "\xc3\xa4\xff\xc2\x9b\x1b", "ä???"},
                                               {"", "a\xe4", "a?"}}) {
    const ScratchFolder folder;
    folder.write("a", Dicom::slice(1, 0).set(0x0008'0005, "CS", set).set(0x0008'103e, "LO", bytes).file());
    EXPECT_EQ(list_members(folder.path()).at(0).description, name);
  }
}

TEST(DicomDescription, WhatIsNotReadIsRefusedByName) {
  const auto object = [](const char* suffix) {
    return Dicom::slice(1, 0).set(0x0008'0016, "UI", std::string("1.2.840.10008.5.1.4.1.1.") + suffix);
  };
  EXPECT_THAT(error_of_all({object("481.5").erase(Dicom::pixel_data)}), HasSubstr("RT Plan"));
  EXPECT_THAT(error_of_all({object("4.2").erase(Dicom::pixel_data)}), HasSubstr("spec2nii"));
  EXPECT_THAT(error_of_all({object("77.1.6")}), AllOf(HasSubstr("whole-slide"), HasSubstr("OpenSlide")));
  EXPECT_THAT(error_of_all({object("77.1.1.1").set_fragments("1.2.840.10008.1.2.4.102", {"film"})}),
              HasSubstr("ffmpeg"));
}

}  // namespace
}  // namespace voxscope::testing
