#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

constexpr std::uint32_t private_header = 0x0029'1110, tile_count = 0x0019'100a;

// The mosaic is centred on its first tile, whose corner is so one column and half a row further in.
constexpr Vec3 first_corner{10, 20.5, 29.625};

TEST(DicomMosaic, TilesRunAlongTheNormalOrAgainstIt) {
  const Image along = read_all({siemens_mosaic("-1")});
  EXPECT_EQ(along.voxels.values(), counting(6));
  EXPECT_TRUE(same_place(along.info.geometry,
                         {.axes = {{{0, 0.5, 0}, {0, 0, -0.75}, {-4, 0, 0}}}, .origin = first_corner}));
  const Image against = read_all({siemens_mosaic("1")});
  EXPECT_THAT(against.voxels.values(), ElementsAre(4, 5, 2, 3, 0, 1));
  EXPECT_TRUE(near(against.info.geometry.to_world({0, 0, 2}), first_corner, 1e-12));
  EXPECT_THAT(texts_of(against.notices), IsEmpty());
}

TEST(DicomMosaic, WithoutItsHeaderItNeedsTheOtherCount) {
  Dicom bare = siemens_mosaic("1").erase(private_header);
  EXPECT_THAT(error_of_all({bare}), HasSubstr("how many slices"));
  EXPECT_THAT(
      error_of_all({Dicom(bare).erase(0x0018'0088).set(Dicom::frames, "IS", "2").set_word(0x0028'0010, 1)}),
      HasSubstr("several mosaics"));
  const Image image = read_all({bare.set_word(tile_count, 3)});
  EXPECT_THAT(first_pixels(image), ElementsAre(4, 2, 0));
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("usual order")));
}

TEST(DicomMosaic, EachFileIsAFrameEvenIfItHasMoved) {
  Dicom second =
      siemens_mosaic("-1").set(0x0020'0013, "IS", "2").set_pixels(counting(8, 10), DType::int16, 2, 4);
  const Image image = read_all({second.set(Dicom::position, "DS", R"(12.5\20\30)"), siemens_mosaic("-1")});
  EXPECT_THAT(first_pixels(image), ElementsAre(0, 2, 4, 10, 12, 14));
  EXPECT_TRUE(near(image.info.geometry.origin, first_corner, 1e-12));
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("2.5 mm")));
}

TEST(DicomMosaic, AHeaderThatLiesAboutItsSizeIsRefused) {
  const auto error_with = [](const std::string& header) {
    return error_of_all({siemens_mosaic("1").set(private_header, "OB", header)});
  };
  // The counts of fields and of items, and an item's length.
  for (const int offset : {8, 92, 104}) {
    std::string header = siemens_header({{"NumberOfImagesInMosaic", {"3"}}});
    EXPECT_THAT(error_with(header.replace(offset, 4, "\xff\xff\xff\x7f")),
                HasSubstr("claims more than it holds"))
        << offset;
  }
  for (const char* count : {"2000000000", "9", "-1", "2.5"})
    EXPECT_THAT(error_with(siemens_header({{"NumberOfImagesInMosaic", {count}}})),
                HasSubstr("slices in a mosaic"));
  EXPECT_THAT(error_of_all({siemens_mosaic("1").set_word(tile_count, 4)}), HasSubstr("both 4 and 3"));
}

TEST(DicomMosaic, AUihGridPlacesEachTile) {
  const ScratchFolder folder;
  for (const std::string& bytes : {uih_grid().file(), transcoded(uih_grid().file(), "1.2.840.10008.1.2")}) {
    const Image image = read_image(folder.write("a", bytes));
    EXPECT_THAT(image.voxels.values(), ElementsAre(4, 3, 2, 1, 0));
    EXPECT_TRUE(near(image.info.geometry.to_world({0, 0, 1}), {1, 2, -9}, 1e-12));
  }
  EXPECT_THAT(error_of_all({uih_grid().set(0x0065'1050, "DS", "2000000000")}), HasSubstr("positions of 5"));
}

}  // namespace
}  // namespace voxscope::testing
