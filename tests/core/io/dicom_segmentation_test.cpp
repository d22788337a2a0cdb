#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

using std::string_literals::operator""s;

// The diagonal, and then the first two pixels, as pydicom packs them.
const std::string two_frames = "\x11\x07\0\0"s;
const Values diagonal{1, 0, 0, 0, 1, 0, 0, 0, 1};
const Values nothing(9, 0);

Values joined(const std::vector<Values>& planes) {
  return planes | std::views::join | std::ranges::to<Values>();
}

Values pair_of(double label) {
  return {label, label, 0, 0, 0, 0, 0, 0, 0};
}

TEST(DicomSegmentation, SegmentsThatDoNotOverlapAreOneLabelMapWithItsEmptySlices) {
  const Image image = read_all({segmentation("BINARY", {{6, 1}, {2, 2}}, two_frames)});
  EXPECT_EQ(image.voxels.values(), joined({pair_of(2), nothing, diagonal}));
  EXPECT_TRUE(near(image.info.geometry.to_world({0, 0, 2}), {0, 0, 6}, 0));
  EXPECT_EQ(image.info.kind, Kind::labels);
  EXPECT_THAT(texts_of(image.notices), IsEmpty());
  const Segment& liver = *image.info.meaning.segment(1, 0);
  EXPECT_EQ(liver.name, "liver");
  EXPECT_TRUE(near(*liver.colour, {1, 0, 0}, 0.005));
  EXPECT_THAT(liver.terminology, HasSubstr("~SCT^85756007^Tissue~SCT^10200004^Liver~^^~"));
  EXPECT_EQ(image.info.meaning.segment(2, 0)->name, "tumour");
}

TEST(DicomSegmentation, OverlappingSegmentsHaveAChannelEachInAnyMemory) {
  const ScratchFolder folder;
  const auto path = folder.write("a", segmentation("BINARY", {{0, 2}, {0, 1}}, two_frames).file());
  EXPECT_EQ(read_image(path).voxels.values(), joined({pair_of(1), diagonal}));
  const Image image = read_image(path, {}, in_tiny_memory());
  EXPECT_EQ(image.voxels.values(), joined({pair_of(1), diagonal}));
  EXPECT_EQ(image.info.meaning.segment(1, 1)->name, "tumour");
}

TEST(DicomSegmentation, PaddedFramesAreKnownByTheirLength) {
  EXPECT_EQ(
      read_all({segmentation("BINARY", {{0, 1}, {2, 1}, {4, 1}}, "\x11\x01\x03\0\x11\x01"s)}).voxels.values(),
      joined({diagonal, pair_of(1), diagonal}));
  EXPECT_THAT(error_of_all({segmentation("BINARY", {{0, 1}, {2, 1}}, std::string(8, '\0'))}),
              HasSubstr("inconsistent"));
}

TEST(DicomSegmentation, CompressedBitsMayBePackedOrNot) {
  const std::string table = bytes_of({1, 64}, DType::uint32) + std::string(56, '\0');
  const std::string wrapped = zlib_packed("\x11\x01");
  for (const auto& [syntax, fragment] : std::vector<std::pair<std::string, std::string>>{
           {"5", table + "\1\x11\1"},
           {"5", table + "\x08" + bytes_of(diagonal, DType::uint8)},
           {"8.1", wrapped.substr(2, wrapped.size() - 6)},
           {"1.98", "\x11\x01"}}) {
    const Dicom file =
        segmentation("BINARY", {{0, 1}}, "").set_fragments("1.2.840.10008.1.2." + syntax, {fragment});
    EXPECT_EQ(read_all({file}).voxels.values(), diagonal) << syntax;
  }
}

TEST(DicomSegmentation, FractionsAreAnImage) {
  const Image image =
      read_all({segmentation("FRACTIONAL", {{0, 2}}, std::string(9, '\x32')).set_word(0x0062'000e, 200)});
  EXPECT_EQ(image.voxels.values(), joined({nothing, Values(9, 0.25)}));
  EXPECT_EQ(image.info.kind, Kind::image);
}

TEST(DicomSegmentation, ALabelMapKeepsItsNumbersAndTakesColoursFromItsPalette) {
  Dicom file =
      segmentation("LABELMAP", {{0, 0}, {4, 0}}, bytes_of(joined({diagonal, pair_of(2)}), DType::uint8));
  file.set(Dicom::photometric, "CS", "PALETTE COLOR")
      .set(0x0028'1101, "US", bytes_of({3, 0, 16}, DType::uint16));
  for (int channel = 0; channel < 3; ++channel)
    file.set(0x0028'1201 + channel, "OW", bytes_of({0, 0, channel == 1 ? 65535.0 : 0}, DType::uint16));
  const Image image = read_all({file});
  EXPECT_EQ(image.voxels.values(), joined({diagonal, nothing, pair_of(2)}));
  EXPECT_TRUE(near(*image.info.meaning.segment(2, 0)->colour, {0, 1, 0}, 1e-12));
  EXPECT_THAT(first_pixels(read_all({file.set_word(0x0028'0120, 7)})), ElementsAre(1, 7, 2));
}

TEST(DicomSegmentation, FramesThatCannotBePlacedAreRefused) {
  const auto error_with = [](const std::vector<std::pair<double, int>>& frames) {
    return error_of_all({segmentation("BINARY", frames, two_frames)});
  };
  EXPECT_THAT(error_with({{0, 1}, {2e8, 1}}), HasSubstr("span"));
  EXPECT_THAT(error_with({{0, 1}, {2, 3}}), HasSubstr("frame 2 does not name"));
  EXPECT_THAT(error_with({{0, 1}, {0, 1}}), HasSubstr("repeats"));
  EXPECT_THAT(error_with({{0, 1}, {2, 1}, {5, 1}}), HasSubstr("no even grid"));
}

}  // namespace
}  // namespace voxscope::testing
