#include <charls/charls.h>
#include <turbojpeg.h>

#include <ctime>

#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

// Grey, of 16 x 16 pixels.
std::string deep_jpeg(const Values& values, int bits, bool lossless) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> handle(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  for (const auto& [setting, value] : std::map<int, int>{{TJPARAM_LOSSLESS, lossless},
                                                         {TJPARAM_PRECISION, bits},
                                                         {TJPARAM_QUALITY, 100},
                                                         {TJPARAM_SUBSAMP, TJSAMP_GRAY}})
    tj3Set(handle.get(), setting, value);
  const Tensor pixels = Tensor::of(DType::uint16, {256}, values);
  unsigned char* bytes = nullptr;
  std::size_t size = 0;
  EXPECT_EQ(
      bits > 12
          ? tj3Compress16(handle.get(), pixels.data<std::uint16_t>(), 16, 0, 16, TJPF_GRAY, &bytes, &size)
          : tj3Compress12(handle.get(), pixels.data<std::int16_t>(), 16, 0, 16, TJPF_GRAY, &bytes, &size),
      0);
  const std::unique_ptr<void, decltype(&tj3Free)> owner(bytes, tj3Free);
  return {reinterpret_cast<const char*>(bytes), size};
}

Dicom holding(const std::string& syntax, const std::vector<std::string>& fragments,
              DType dtype = DType::uint16) {
  return Dicom::slice(1, 0)
      .set_pixels({0}, dtype, 16, 16)
      .set_fragments("1.2.840.10008.1.2." + syntax, fragments);
}

TEST(DicomCodecs, DeepJpegIsReadInAFileOrAlone) {
  const ScratchFolder folder;
  const Values values = counting(256, 700);
  for (const int bits : {10, 12, 16}) {
    const std::string stream = deep_jpeg(values, bits, true);
    EXPECT_EQ(read_all({holding("4.70", {stream.substr(0, 40), stream.substr(40)})}).voxels.values(), values);
    EXPECT_EQ(read_image(folder.write("a", stream)).voxels.values(), values);
  }
  EXPECT_TRUE(near(read_all({holding("4.51", {deep_jpeg(values, 12, false)})}).voxels.values(), values, 1));
}

TEST(DicomCodecs, HarmlessFaultsOfAJpegAreReadAndHideNoDamage) {
  const std::string sound = deep_jpeg(counting(256, 700), 12, false);
  const auto file = [](const std::string& stream) { return std::vector{holding("4.51", {stream})}; };
  const auto before_end = [&](const std::string& extra) {
    return std::string(sound).insert(sound.size() - 2, extra);
  };
  const Values values = read_all(file(sound)).voxels.values();
  EXPECT_EQ(read_all(file(before_end(std::string(32, '\0')))).voxels.values(), values);
  EXPECT_THAT(error_of_all(file(before_end("the rest of a scan that damage cut short"))),
              HasSubstr("corrupt"));
  std::string stray = std::string(sound).insert(sound.find("\xff\xda"), "stray");
  EXPECT_EQ(read_all(file(stray)).voxels.values(), values);
  EXPECT_THAT(error_of_all(file(stray.erase(stray.size() - 22, 20))), HasSubstr("corrupt"));
}

TEST(DicomCodecs, JpegLsMayHaveSevenBits) {
  Values values = counting(128);
  values.append_range(counting(128));
  const auto plain = values | std::ranges::to<std::vector<char>>();
  const auto stream = charls::jpegls_encoder::encode(plain, {16, 16, 7, 1}) | std::ranges::to<std::string>();
  EXPECT_EQ(read_all({holding("4.80", {stream}, DType::uint8).set_word(0x0028'0101, 7)}).voxels.values(),
            values);
}

TEST(DicomCodecs, AJpeg2000StreamThatLacksDataIsRefused) {
  const Values values = counting(256, 700);
  const std::string file = transcoded(Dicom::slice(1, 0).set_pixels(values, DType::uint16, 16, 16).file(),
                                      "1.2.840.10008.1.2.4.90");
  const std::size_t begin = file.find("\xff\x4f\xff\x51");
  std::string stream = file.substr(begin, file.rfind("\xff\xd9") + 2 - begin);
  EXPECT_EQ(read_all({holding("4.90", {stream})}).voxels.values(), values);
  EXPECT_THAT(error_of_all({holding("4.90", {stream.erase(stream.size() - 12, 10)})}), HasSubstr("corrupt"));
}

TEST(DicomCodecs, ASegmentedPaletteIsExpanded) {
  Dicom file = Dicom::slice(1, 0).set(Dicom::photometric, "CS", "PALETTE COLOR");
  file.set(0x0028'1101, "US", bytes_of({6, 0, 16}, DType::uint16));
  // Two entries, a ramp of two to 1000, and the first segment again.
  for (int channel = 0; channel < 3; ++channel)
    file.set(0x0028'1221 + channel, "OW", bytes_of({0, 2, 5, 400, 1, 2, 1000, 2, 1, 0, 0}, DType::uint16));
  EXPECT_THAT(read_all({file}).voxels.slice(channel_axis, {2, 3}).values(),
              ElementsAre(5, 400, 700, 1000, 5, 400));
}

// Inflating from the start for each frame would take a thousand times as long as inflating once.
TEST(DicomCodecs, ADeflatedFilmIsInflatedOnce) {
  Random random{1};
  const Tensor voxels = random_tensor(random, DType::uint8, {2000, 1, 1, 32, 32});
  const Dicom film =
      Dicom::slice(1, 0).set(Dicom::frames, "IS", "2000").set_pixels(voxels.values(), DType::uint8, 32, 32);
  const ScratchFolder folder;
  const auto seconds_for = [&](const std::string& bytes) {
    const auto path = write_anew(folder, "a", bytes);
    const std::clock_t start = std::clock();
    EXPECT_TRUE(same_bits(read_image(path).voxels, voxels));
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  const std::string deflated = transcoded(film.file(), "1.2.840.10008.1.2.1.99");
  EXPECT_LT(seconds_for(deflated), 0.5 + 10 * seconds_for(film.file()));
  const auto small = folder.write("b", gzipped(Dicom(film)
                                                   .erase(Dicom::series)
                                                   .set(Dicom::frames, "IS", "2")
                                                   .set_pixels(counting(4), DType::uint8, 1, 2)
                                                   .file()));
  EXPECT_EQ(read_image(small, {}, in_tiny_memory()).voxels.values(), counting(4));
}

TEST(DicomCodecs, AnEndlessFrameTableIsRefused) {
  const ScratchFolder folder;
  const Dicom file = Dicom::slice(1, 0).set_items(0x5200'9230, std::vector<Dicom>(200'001), false);
  EXPECT_THAT(read_error(folder.write("a", gzipped(file.file()))), HasSubstr("too many items"));
}

}  // namespace
}  // namespace voxscope::testing
