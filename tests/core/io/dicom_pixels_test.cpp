#include <opencv2/imgcodecs.hpp>

#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

// Implicit, deflated, big-endian, RLE, lossless JPEG, JPEG-LS and JPEG 2000.
constexpr std::array lossless_syntaxes{
    "1.2.840.10008.1.2",      "1.2.840.10008.1.2.1.99", "1.2.840.10008.1.2.2",   "1.2.840.10008.1.2.5",
    "1.2.840.10008.1.2.4.70", "1.2.840.10008.1.2.4.80", "1.2.840.10008.1.2.4.90"};
constexpr const char* lossy_jpeg = "1.2.840.10008.1.2.4.50";

class DicomPixels : public ::testing::Test {
 protected:
  Image read(const std::string& bytes) const { return read_image(folder.write("a", bytes)); }

  /// A film of two frames.
  static Dicom holding(const Tensor& voxels) {
    return Dicom::slice(1, 0)
        .set(Dicom::frames, "IS", "2")
        .set_pixels(voxels.permute({0, 2, 3, 4, 1}).values(), voxels.dtype(),
                    static_cast<int>(voxels.extent(y_axis)), static_cast<int>(voxels.extent(x_axis)),
                    static_cast<int>(voxels.extent(channel_axis)));
  }

  ScratchFolder folder;
  Random random{4};
};

TEST_F(DicomPixels, EveryLosslessSyntaxGivesTheSameValues) {
  for (const auto& [dtype, channels] :
       {std::pair{DType::int16, 1}, {DType::uint16, 1}, {DType::uint8, 1}, {DType::uint8, 3}}) {
    const Tensor voxels = random_tensor(random, dtype, {2, channels, 1, 33, 35});
    for (const char* syntax : lossless_syntaxes) {
      SCOPED_TRACE(name(dtype) + " " + syntax);
      EXPECT_EQ(error_of([&] {
                  EXPECT_TRUE(same_bits(read(transcoded(holding(voxels).file(), syntax)).voxels, voxels));
                }),
                "no error");
    }
  }
}

TEST_F(DicomPixels, TheShortestRunsAreRead) {
  EXPECT_EQ(read(transcoded(Dicom::slice(1, 0).file(), "1.2.840.10008.1.2.5")).voxels.values(), counting(6));
}

TEST_F(DicomPixels, AFileMayLackItsPreambleOrBeGzipped) {
  EXPECT_EQ(read(Dicom::slice(1, 0).elements()).voxels.values(), counting(6));
  EXPECT_EQ(read(gzipped(Dicom::slice(1, 0).file())).voxels.values(), counting(6));
}

TEST_F(DicomPixels, OnlyTheStoredBitsCount) {
  Dicom slice =
      Dicom::slice(1, 0).set_pixels({0x0fff, 0x7001, 0x0800}, DType::int16, 1, 3).set_word(0x0028'0101, 12);
  EXPECT_THAT(read(slice.set_word(0x0028'0102, 11).file()).voxels.values(), ElementsAre(-1, 1, -2048));
  EXPECT_THAT(read(slice.set_word(0x0028'0103, 0).file()).voxels.values(), ElementsAre(4095, 1, 2048));
  EXPECT_THAT(read(slice.set_word(0x0028'0102, 15).file()).voxels.values(), ElementsAre(0xff, 0x700, 0x80));
}

TEST_F(DicomPixels, Monochrome1IsInvertedOnlyForDisplay) {
  const Image image = read(Dicom::slice(1, 0).set(Dicom::photometric, "CS", "MONOCHROME1").file());
  EXPECT_EQ(image.voxels.values(), counting(6));
  EXPECT_TRUE(image.info.inverted);
}

TEST_F(DicomPixels, EveryColourModelBecomesRgb) {
  const auto colours = [&](const Values& values, const char* model, int planar = 0) {
    const Image image = read(Dicom::slice(1, 0)
                                 .set_pixels(values, DType::uint8, 1, 2, 3)
                                 .set(Dicom::photometric, "CS", model)
                                 .set_word(0x0028'0006, planar)
                                 .file());
    EXPECT_TRUE(image.info.colour);
    return image.voxels.values();
  };
  EXPECT_THAT(colours(counting(6), "RGB"), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_EQ(colours(counting(6), "RGB", 1), counting(6));
  // Pure red and pure blue, by the standard's forward equations.
  EXPECT_TRUE(near(colours({76, 85, 255, 29, 255, 107}, "YBR_FULL"), {255, 0, 0, 0, 0, 255}, 1));
  EXPECT_TRUE(near(colours({76, 86, 85, 255}, "YBR_FULL_422"), {255, 255, 0, 10, 0, 10}, 1));

  Dicom indexed = Dicom::slice(1, 0)
                      .set_pixels({4, 5, 6, 9}, DType::uint8, 1, 4)
                      .set(Dicom::photometric, "CS", "PALETTE COLOR");
  indexed.set(0x0028'1101, "US", bytes_of({2, 5, 16}, DType::uint16));
  for (int channel = 0; channel < 3; ++channel)
    indexed.set(0x0028'1201 + channel, "OW", bytes_of(counting(2, 1000 * channel), DType::uint16));
  EXPECT_THAT(read(indexed.file()).voxels.values(),
              ElementsAre(0, 0, 1, 1, 1000, 1000, 1001, 1001, 2000, 2000, 2001, 2001));
}

TEST_F(DicomPixels, AModalityLutTakesThePlaceOfTheSlope) {
  const auto with_table = [](const Values& table) {
    return Dicom::slice(1, 0, -3)
        .set(Dicom::slope, "DS", "2")
        .set_items(0x0028'3000, {Dicom()
                                     .set(0x0028'3002, "SS", bytes_of({3, -2, 16}, DType::int16))
                                     .set(0x0028'3006, "OW", bytes_of(table, DType::uint16))})
        .file();
  };
  const Image image = read(with_table({7, 300, 60000}));
  EXPECT_THAT(image.voxels.values(), ElementsAre(7, 7, 300, 60000, 60000, 60000));
  EXPECT_THAT(texts_of(image.notices), IsEmpty());
  EXPECT_THAT(read_error(folder.write("a", with_table({7, 300}))), HasSubstr("Modality LUT"));
}

TEST_F(DicomPixels, JpegMarkersOverruleTheHeadersColoursAndDamageIsRefused) {
  const auto holding_jpeg = [](std::string jpeg, const char* model) {
    jpeg.resize(jpeg.size() + jpeg.size() % 2);
    const auto item = [](double tag, double length) { return bytes_of({tag, length}, DType::uint32); };
    std::string file = Dicom::slice(1, 0)
                           .set_pixels({0}, DType::uint8, 64, 64, 3)
                           .set(Dicom::photometric, "CS", model)
                           .erase(Dicom::pixel_data)
                           .elements();
    return Dicom().set(0x0002'0010, "UI", lossy_jpeg).elements() + file +
           bytes_of({0x0010'7fe0, 0x424f, 0xffff'ffff}, DType::uint32) + item(0xe000'fffe, 0) +
           item(0xe000'fffe, static_cast<double>(jpeg.size())) + jpeg + item(0xe0dd'fffe, 0);
  };
  std::vector<uchar> encoded;
  cv::imencode(".jpg", cv::Mat(64, 64, CV_8UC3, {90, 40, 200}), encoded);
  std::string jpeg(encoded.begin(), encoded.end());
  for (const char* model : {"YBR_FULL_422", "RGB"}) {
    const Tensor corner = read(holding_jpeg(jpeg, model)).voxels.slice(y_axis, {0, 1}).slice(x_axis, {0, 1});
    EXPECT_TRUE(near(corner.values(), {200, 40, 90}, 2)) << model;
  }
  jpeg.erase(jpeg.size() - 22, 20);
  EXPECT_THAT(read_error(folder.write("a", holding_jpeg(jpeg, "RGB"))), HasSubstr("corrupt"));
}

TEST_F(DicomPixels, LossyJpegComesClose) {
  const Tensor flat = Tensor::of(DType::uint8, {3}, {200, 40, 90}).view({2, 3, 1, 16, 16}, {0, 1, 0, 0, 0});
  EXPECT_TRUE(near(read(transcoded(holding(flat).file(), lossy_jpeg)).voxels.values(), flat.values(), 2));
}

TEST_F(DicomPixels, AStreamOfAnotherSizeThanTheHeaderIsRefused) {
  const std::string plain = holding(random_tensor(random, DType::uint8, {2, 1, 1, 33, 35})).file();
  const std::string rows = Dicom().set_word(0x0028'0010, 33).elements();
  for (const char* syntax : std::span(lossless_syntaxes).subspan(3)) {
    for (const int claimed : {20, 30000}) {
      std::string bytes = transcoded(plain, syntax);
      bytes.replace(bytes.find(rows), rows.size(), Dicom().set_word(0x0028'0010, claimed).elements());
      EXPECT_THAT(read_error(folder.write("a", bytes)), HasSubstr("corrupt")) << syntax;
    }
  }
}

// Most of these syntaxes have no checksum, so damage may pass. It must not crash, print or name the patient.
TEST_F(DicomPixels, CutsAreRefusedAndDamageIsHarmless) {
  const std::string plain = holding(random_tensor(random, DType::uint8, {2, 1, 1, 33, 35})).file();
  std::vector<std::string> files{plain, transcoded(plain, lossy_jpeg)};
  for (const char* syntax : lossless_syntaxes) files.push_back(transcoded(plain, syntax));
  ::testing::internal::CaptureStderr();
  for (const std::string& whole : files) {
    const Index first_stream = std::min<Index>(std::ssize(whole), 1100);
    for (int trial = 0; trial < 150; ++trial) {
      // A deflated file ends with a few bytes that hold no data.
      EXPECT_NE(read_error(write_anew(folder, "a", whole.substr(0, pick(random, 0, std::ssize(whole) - 16)))),
                "no error");
      std::string damaged = whole;
      damaged[pick(random, 128, (trial % 2 == 0 ? first_stream : std::ssize(whole)) - 1)] =
          static_cast<char>(pick(random, 0, 255));
      EXPECT_THAT(read_error(write_anew(folder, "a", damaged)),
                  AllOf(Not(HasSubstr("Doe")), Not(HasSubstr("20190417"))));
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace voxscope::testing
