#include <png.h>
#include <zlib.h>

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "peers.h"

namespace voxscope::testing {
namespace {

using namespace std::string_literals;

// In OpenCV's order, BGR.
Values values_of(const cv::Mat& pixels) {
  Values values;
  for (int channel = 0; channel < pixels.channels(); ++channel) {
    cv::Mat plane;
    cv::extractChannel(pixels, plane, pixels.channels() >= 3 && channel < 3 ? 2 - channel : channel);
    plane.convertTo(plane, CV_64F);
    values.insert(values.end(), plane.ptr<double>(), plane.ptr<double>() + plane.total());
  }
  return values;
}

std::string big_endian(double value) {
  return bytes_of({value}, DType::uint32, std::endian::big);
}

std::string chunk(const std::string& name_and_data) {
  return big_endian(static_cast<double>(name_and_data.size() - 4)) + name_and_data +
         big_endian(static_cast<double>(
             crc32(0, reinterpret_cast<const Bytef*>(name_and_data.data()), name_and_data.size())));
}

// One row, as the PNG standard lays it out.
std::string png(int width, char bits, char colour_type, const std::string& row,
                const std::string& chunks = "", int height = 1) {
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR" + big_endian(width) + big_endian(height) + std::string{bits, colour_type, 0, 0, 0}) +
         chunks + chunk("IDAT" + zlib_packed('\0' + row)) + chunk("IEND");
}

std::string exif(char orientation) {
  return "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation + std::string(6, '\0');
}

class Picture : public ::testing::Test {
 protected:
  Image read(const std::string& bytes, const ReadOptions& options = {}) const {
    return read_image(folder.write("a", bytes), options);
  }

  std::string encoded(const std::string& extension, int type) const {
    cv::Mat pixels(13, 21, type);
    cv::randu(pixels, 0, CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536);
    cv::imwrite(folder / ("a" + extension), pixels);
    return file_bytes(folder / ("a" + extension));
  }

  Values seen_by_opencv(const std::string& bytes, int flags = cv::IMREAD_UNCHANGED) const {
    return values_of(cv::imread(folder.write("b", bytes), flags));
  }

  ScratchFolder folder;
};

TEST_F(Picture, ReadsWhatOpenCvWrites) {
  const std::vector<std::pair<std::string, std::vector<int>>> cases{
      {".png", {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3}},
      {".jpg", {CV_8UC1, CV_8UC3}},
      {".bmp", {CV_8UC1, CV_8UC3, CV_8UC4}},
      {".tif", {CV_8UC3, CV_16UC1}}};
  for (const auto& [extension, types] : cases) {
    for (const int type : types) {
      const std::string bytes = encoded(extension, type);
      const Image image = read(bytes);
      EXPECT_EQ(image.voxels.values(), seen_by_opencv(bytes)) << extension << type;
      EXPECT_EQ(image.info.colour, CV_MAT_CN(type) > 1);
      EXPECT_EQ(image.info.kind_reason, "");
      EXPECT_EQ(image.info.geometry, Geometry{});
    }
  }
}

// Any bytes are the filtered rows of some picture.
TEST_F(Picture, EveryRowFilterGivesWhatOpenCvSees) {
  Random random(5);
  for (const auto& [colour_type, channels] :
       {std::pair{PNG_COLOR_TYPE_GRAY, 1}, {PNG_COLOR_TYPE_RGB, 3}, {PNG_COLOR_TYPE_RGBA, 4}}) {
    for (const char bits : {8, 16}) {
      const int width = 301;
      const int height = channels == 3 ? 700 : 40;
      std::string rows;
      for (int y = 0; y < height; ++y) {
        if (y > 0) rows += static_cast<char>(pick(random, 0, 4));
        for (int i = 0; i < width * channels * bits / 8; ++i) rows += static_cast<char>(random() % 7 - 3);
      }
      const auto file = [&, type = static_cast<char>(colour_type)] {
        return png(width, bits, type, rows, "", height);
      };
      EXPECT_TRUE(read(file()).voxels.values() == seen_by_opencv(file())) << channels << " of " << int{bits};
      rows[width * channels * bits / 8] = 5;
      EXPECT_THAT(error_of([&] { read(file()); }), HasSubstr("corrupt"));
    }
  }
}

TEST_F(Picture, OpenCvReadsWhatWeWrite) {
  for (const Index channels : {1, 3}) {
    for (const auto& [file_name, dtype, tolerance] : {std::tuple{"a.png", DType::uint16, 0},
                                                      {"a.png", DType::uint8, 0},
                                                      {"a.tif", DType::uint16, 0},
                                                      {"a.jpg", DType::uint8, 20}}) {
      Image image = oblique_image(dtype, {1, channels, 1, 9, 11});
      image.info.colour = channels == 3;
      write_image(*array_source(image), folder / file_name, Overwrite::allow);
      EXPECT_TRUE(near(seen_by_opencv(file_bytes(folder / file_name)), image.voxels.values(), tolerance))
          << file_name;
    }
  }
}

TEST_F(Picture, GreyWithAlphaStaysTwoChannels) {
  const Image image = read(png(2, 8, PNG_COLOR_TYPE_GRAY_ALPHA, "\1\2\3\4"));
  EXPECT_THAT(image.voxels.values(), ElementsAre(1, 3, 2, 4));
  for (const char* file_name : {"a.png", "a.tif"}) {
    EXPECT_TRUE(same_bits(round_trip(image, file_name).voxels, image.voxels));
    EXPECT_TRUE(round_trip(image, file_name).info.colour);
  }
}

TEST_F(Picture, DeepGreyWithAlphaKeepsItsByteOrder) {
  const Image image = read(png(1, 16, PNG_COLOR_TYPE_GRAY_ALPHA, "\1\2\3\4"));
  EXPECT_THAT(image.voxels.values(), ElementsAre(0x102, 0x304));
  EXPECT_TRUE(same_bits(round_trip(image, "a.png").voxels, image.voxels));
}

TEST_F(Picture, TwoChannelsOfBooleansKeepTheirValues) {
  const Values values{1, 0, 0, 0, 1, 1, 0, 1, 1, 1, 0, 1};
  EXPECT_EQ(
      round_trip(image_of(Tensor::of(DType::boolean, {1, 2, 1, 2, 3}, values)), "a.png").voxels.values(),
      values);
}

TEST_F(Picture, BmpMasksSayWhereEachColourIs) {
  const auto bmp = [](double bits, const Values& masks_and_rows) {
    return "BM" + bytes_of({0, 0, 54 + 12, 40, 1, 2, bits * 0x10000 + 1, 3, 0, 0, 0, 0, 0}, DType::uint32) +
           bytes_of(masks_and_rows, DType::uint32);
  };
  EXPECT_THAT(read(bmp(16, {0xf800, 0x7e0, 0x1f, 0xffff, 0xf800})).voxels.values(),
              ElementsAre(255, 255, 0, 255, 0, 255));
  EXPECT_THAT(read(bmp(32, {0xff, 0xff00, 0xff0000, 0x030201, 0x060504})).voxels.values(),
              ElementsAre(4, 1, 5, 2, 6, 3));
}

TEST_F(Picture, FewBitsGiveTheStoredNumbers) {
  EXPECT_THAT(read(png(4, 1, PNG_COLOR_TYPE_GRAY, "\xb0")).voxels.values(), ElementsAre(1, 0, 1, 1));
  EXPECT_THAT(read(png(4, 2, PNG_COLOR_TYPE_GRAY, "\xb1")).voxels.values(), ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(read(png(2, 4, PNG_COLOR_TYPE_GRAY, "\xb1")).voxels.values(), ElementsAre(11, 1));
}

TEST_F(Picture, FewBitsLookTheSameWhenSavedAgain) {
  for (const char bits : {1, 2, 4}) {
    const std::string stored = png(8 / bits, bits, PNG_COLOR_TYPE_GRAY, "\xb1");
    for (const ReadOptions& options : {ReadOptions{}, ReadOptions{.kind = Kind::image}}) {
      write_image(*array_source(read(stored, options)), folder / "c.png", Overwrite::allow);
      EXPECT_EQ(seen_by_opencv(file_bytes(folder / "c.png"), cv::IMREAD_COLOR),
                seen_by_opencv(stored, cv::IMREAD_COLOR));
    }
  }
}

TEST_F(Picture, AClearColourBecomesAlpha) {
  EXPECT_THAT(read(png(2, 8, PNG_COLOR_TYPE_RGB, "\1\2\3\1\2\4", chunk("tRNS\0\1\0\2\0\3"s))).voxels.values(),
              ElementsAre(1, 1, 2, 2, 3, 4, 0, 255));
  EXPECT_THAT(read(png(2, 16, PNG_COLOR_TYPE_GRAY, "\1\2\2\1", chunk("tRNS\2\1"))).voxels.values(),
              ElementsAre(0x102, 0x201, 65535, 0));
  const std::string grey = png(2, 8, PNG_COLOR_TYPE_GRAY, "\5\6", chunk("tRNS\0\5"s));
  EXPECT_THAT(read(grey, {.kind = Kind::image}).voxels.values(), ElementsAre(5, 6, 0, 255));
  // A mask keeps its numbers, and has the alpha in its palette.
  EXPECT_THAT(read(grey).voxels.values(), ElementsAre(5, 6));
  EXPECT_EQ(round_trip(read(grey), "c.png").info.meaning.palette[5], (Rgba{5, 5, 5, 0}));
}

TEST_F(Picture, DeepIntensitiesAreSentToRescaleAndLabelsToAnotherType) {
  Image deep = row_image({0, 4000}, DType::uint16);
  const auto write = [&] { write_image(*array_source(deep), folder / "a.jpg"); };
  EXPECT_THAT(error_of(write), AllOf(HasSubstr("rescale"), Not(HasSubstr("--dtype"))));
  deep.info.kind = Kind::labels;
  EXPECT_THAT(error_of(write), HasSubstr("--dtype"));
}

TEST_F(Picture, APaletteMaskGivesLabelsAndAPalettePhotographGivesColours) {
  std::string palette = "PLTE";
  for (char i = 0; i < 60; ++i) palette += {i, static_cast<char>(100 - i), 7};
  std::string regions;
  std::string specks;
  std::string strays;
  for (int i = 0; i < 1200; ++i) {
    regions += static_cast<char>(i / 3 % 40);
    specks += static_cast<char>(std::abs(i * 3 % 118 - 59));
    strays += static_cast<char>(i * 23 % 60);
  }
  const std::string mask = png(1200, 8, PNG_COLOR_TYPE_PALETTE, regions, chunk(palette));
  const std::string photograph = png(1200, 8, PNG_COLOR_TYPE_PALETTE, specks, chunk(palette));
  EXPECT_EQ(bytes_of(read(mask).voxels.values(), DType::uint8), regions);
  EXPECT_EQ(read(mask).info.kind, Kind::labels);
  EXPECT_THAT(read(mask).info.kind_reason, HasSubstr("palette"));
  EXPECT_TRUE(read(mask).info.kind_certain);
  const Image speckled = read(png(1200, 8, PNG_COLOR_TYPE_PALETTE, strays, chunk(palette)));
  EXPECT_EQ(bytes_of(speckled.voxels.values(), DType::uint8), strays);
  EXPECT_FALSE(speckled.info.kind_certain);
  EXPECT_EQ(read(photograph).voxels.values(), seen_by_opencv(photograph));
  EXPECT_EQ(read(mask, {.kind = Kind::image}).voxels.values(), seen_by_opencv(mask));
  EXPECT_EQ(bytes_of(read(photograph, {.kind = Kind::labels}).voxels.values(), DType::uint8), specks);
}

TEST_F(Picture, EachExifOrientationIsAppliedOnce) {
  const std::string plain = encoded(".jpg", CV_8UC3);
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string turned =
        plain.substr(0, 2) + "\xff\xe1\0\x22"s + "Exif\0\0"s + exif(orientation) + plain.substr(2);
    const Image image = read(turned);
    EXPECT_EQ(image.info.size[0], orientation < 5 ? 21 : 13);
    EXPECT_EQ(image.voxels.values(), seen_by_opencv(turned, cv::IMREAD_COLOR)) << int{orientation};
    EXPECT_EQ(round_trip(image, "a.jpg").info.size, image.info.size);
  }
  EXPECT_THAT(read(png(2, 8, PNG_COLOR_TYPE_GRAY, "\1\2", chunk("eXIf" + exif(2)))).voxels.values(),
              ElementsAre(2, 1));
}

TEST_F(Picture, ADeepJpegIsMeasuredBeforeItIsDecoded) {
  // Lossless, of 16 bits. Its one code is the bit 0, for no change from the standard's starting value, 2^15.
  const auto square = [&](double side, std::size_t data_bytes) {
    return folder.write("a", "\xff\xd8\xff\xc3\0\x0b\x10"s +
                                 bytes_of({side, side}, DType::uint16, std::endian::big) +
                                 "\1\1\x11\0\xff\xc4\0\x14\0\1"s + std::string(16, '\0') +
                                 "\xff\xda\0\x08\1\1\0\1\0\0"s + std::string(data_bytes, '\0') + "\xff\xd9");
  };
  EXPECT_EQ(read_image(square(8, 8)).voxels.values(), Values(64, 32768));
  EXPECT_THAT(error_of([&] { read_image(square(9000, 1 << 18), {}, in_tiny_memory()); }),
              HasSubstr("--memory"));
  EXPECT_THAT(read_error(square(40000, 1 << 22)), HasSubstr("at most 2^30"));
}

TEST_F(Picture, RunLengthBmpGivesIndicesFromTheBottomUp) {
  const std::string header =
      "BM" + bytes_of({0, 0, 54 + 12, 40, 4, 2, 0x80001, 1, 0, 0, 0, 3, 0}, DType::uint32) + "abc.def.ghi.";
  const std::string runs = "\3\1\1\2\0\0"s + "\0\3\2\0\1\0\0\1"s;
  EXPECT_THAT(read(header + runs).voxels.values(), ElementsAre(2, 0, 1, 0, 1, 1, 1, 2));
  EXPECT_THAT(read_error(folder.write("a", header + runs.substr(0, 9))), HasSubstr("truncated"));
}

TEST_F(Picture, BmpOfFewBitsHasTheHighBitsFirstAndItsRunsMaySkipPixels) {
  const auto bmp = [](double bits, double compression, const std::string& data) {
    return "BM" +
           bytes_of({0, 0, 54 + 12, 40, 5, 2, bits * 0x10000 + 1, compression, 0, 0, 0, 3, 0},
                    DType::uint32) +
           "abc.def.ghi." + data;
  };
  EXPECT_THAT(read(bmp(1, 0, "\xb0...\x48...")).voxels.values(), ElementsAre(0, 1, 0, 0, 1, 1, 0, 1, 1, 0));
  EXPECT_THAT(read(bmp(4, 0, "\x12\x01\x20.\x21\x11\x10.")).voxels.values(),
              ElementsAre(2, 1, 1, 1, 1, 1, 2, 0, 1, 2));
  // A run of 1, 2, 1; a jump to the next row; then 2 and 2.
  EXPECT_THAT(read(bmp(4, 2, "\3\x12\0\2\0\1\2\x22\0\1"s)).voxels.values(),
              ElementsAre(0, 0, 0, 2, 2, 1, 2, 1, 0, 0));
  EXPECT_THAT(read_error(folder.write("a", bmp(8, 5, "...."))), HasSubstr("compression 5 is not supported"));
}

TEST_F(Picture, DamageIsRefusedInSilence) {
  ::testing::internal::CaptureStderr();
  std::string jpeg = encoded(".jpg", CV_8UC3);
  jpeg.erase(jpeg.size() - 100, 98);
  EXPECT_THAT(read_error(folder.write("a", jpeg)), HasSubstr("corrupt"));
  std::string damaged = encoded(".png", CV_8UC3);
  damaged[100] ^= 1;
  EXPECT_THAT(read_error(folder.write("a", damaged)), HasSubstr("corrupt"));
  EXPECT_THAT(read_error(folder.write("a", encoded(".bmp", CV_8UC3).substr(0, 500))), HasSubstr("truncated"));
  EXPECT_THAT(read_error(folder.write("a", png(900000, 8, 0, "a", "", 900000))), HasSubstr("at most 2^30"));
  EXPECT_THAT(read_error(folder.write("a", png(30000, 8, 0, "a", "", 30000))), HasSubstr("truncated"));
  // A bad colour profile is common, and harms no pixel.
  EXPECT_THAT(read(png(1, 8, 0, "a", chunk("iCCPnonsense"))).voxels.values(), ElementsAre('a'));
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace voxscope::testing
