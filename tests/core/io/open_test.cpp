// Opening without reading, and the formats that have no test file of their own.

#include <cmath>

#include "core/base/text.h"
#include "peers.h"

namespace voxscope::testing {
namespace {

class Open : public ::testing::Test {
 protected:
  std::filesystem::path put(const std::string& name, const Image& image) const {
    write_image(*array_source(image), folder / name);
    return folder / name;
  }
  void put_slice(const std::string& name, double value, Index width = 2) const {
    put(name, image_of(Tensor::of(DType::uint8, {1, 1, 1, 1, width}, Values(width, value))));
  }

  ScratchFolder folder;
};

TEST_F(Open, TheGridNeedsNoVoxels) {
  const Image image = oblique_image(DType::uint8, {1, 1, 1, 90, 110});
  for (const std::string extension : {".nii", ".nii.gz", ".nrrd", ".mha", ".mgz", ".npy", ".png", ".jpg"}) {
    const std::string whole = file_bytes(put("a" + extension, image));
    const std::string damaged = extension == ".png" ? std::string(whole).replace(3000, 4, "junk")
                                                    : whole.substr(0, whole.size() - 500);
    const ImageFile file = open_file(folder.write("b" + extension, damaged));
    EXPECT_EQ(file.header.size, image.info.size) << extension;
    EXPECT_EQ(file.holds_arrays, extension == ".npy");
    EXPECT_NE(error_of([&] { file.read({}); }), "no error") << extension;
  }
}

TEST_F(Open, NamesTheGradientsAndRefusesAFileThatChangedSince) {
  const auto path = put("a.nii", oblique_image(DType::uint8, {2, 1, 1, 2, 2}));
  const auto values = folder.write("a.bval", "0 1000");
  const auto vectors = folder.write("a.bvec", "0 1\n0 0\n0 0");
  const ImageFile file = open_file(path);
  EXPECT_THAT(file.files, ElementsAre(path, values, vectors));
  last_write_time(path, last_write_time(path) + std::chrono::seconds(1));
  EXPECT_THAT(error_of([&] { file.read({}); }), HasSubstr("changed"));
}

TEST_F(Open, MghPlacesTheCentreAndTimesTheFrames) {
  const auto big = [](const Values& values, DType dtype) {
    return bytes_of(values, dtype, std::endian::big);
  };
  // 2 x 2 x 1 voxels of 1 x 2 x 3 mm that run left, down and forward, in two frames.
  std::string bytes = big({1, 2, 2, 1, 2, 4, 0}, DType::int32) + big({1}, DType::int16) +
                      big({1, 2, 3, -1, 0, 0, 0, 0, -1, 0, 1, 0, 10, 20, 30}, DType::float32);
  bytes.resize(284);
  bytes += big(counting(8), DType::int16) + big({1500, 0, 0, 0, 0}, DType::float32);
  const Image image = read_image(folder.write("a", gzipped(bytes)));
  EXPECT_EQ(image.voxels.values(), counting(8));
  EXPECT_EQ(image.info.geometry.orientation_code(), "LIA");
  EXPECT_TRUE(near(image.info.geometry.to_world({1, 1, 0.5}), {-10, -20, 30}, 0));
  EXPECT_EQ(image.info.frame_step, 1.5);
  EXPECT_EQ(file_bytes(put("b.mgh", image)), bytes);
  EXPECT_TRUE(file_bytes(put("b.mgz", image)).starts_with("\x1f\x8b"));
  EXPECT_THAT(read_error(folder.write("c", bytes.replace(4, 8, 8, '\x7f'))), HasSubstr("truncated"));
}

TEST_F(Open, NumberedSlicesStackInNaturalOrder) {
  for (const int z : {8, 9, 10}) put_slice(text("z{}_c1.png", z), z);
  EXPECT_THAT(read_image(folder.path()).voxels.values(), ElementsAre(8, 8, 9, 9, 10, 10));
  EXPECT_THAT(texts_of(read_image(folder.path()).notices), IsEmpty());
  EXPECT_EQ(open_file(folder.path()).files.size(), 3);

  for (const int z : {8, 9}) put_slice(text("z{}_c2.png", z), 100 + z);
  EXPECT_THAT(read_error(folder.path()), AllOf(HasSubstr("--member"), HasSubstr("z#_c2.png")));
  const std::string second = list_members(folder.path()).at(1).name;
  EXPECT_THAT(read_image(folder.path(), {.member = second}).voxels.values(), ElementsAre(108, 108, 109, 109));
  put_slice("z12_c1.png", 12);
  EXPECT_THAT(texts_of(read_image(folder.path(), {.member = "z#_c1.png"}).notices),
              Contains(HasSubstr("z12_c1.png")));
  put_slice("z10_c2.png", 0, 3);
  EXPECT_THAT(read_error(folder.path(), {.member = second}), HasSubstr("z10_c2.png differs"));
}

TEST_F(Open, OtherFormatsAreRefusedByName) {
  EXPECT_THAT(read_error(folder.write("a", "CDF\1....")), AllOf(HasSubstr("MINC"), HasSubstr("mnc2nii")));
  EXPECT_THAT(read_error(folder.write("a+orig.BRIK.gz", gzipped("abc"))), HasSubstr("3dAFNItoNIFTI"));
  EXPECT_THAT(read_error(folder.write("a.REC", "abc")), AllOf(HasSubstr("PAR/REC"), HasSubstr("dcm2niix")));
}

TEST_F(Open, ASmoothPictureWithAPaletteIsAPhotographUnlessItsColoursAreUnrelated) {
  Values indices;
  for (int y = 0; y < 300; ++y) {
    for (int x = 0; x < 300; ++x)
      indices.push_back(
          std::floor(12 + 11.9 * std::sin(std::floor(x / 4.0) * 0.2) * std::sin(std::floor(y / 4.0) * 0.2)));
  }
  for (const int stride : {1, 11}) {
    Image image = image_of(Tensor::of(DType::uint8, {1, 1, 1, 300, 300}, indices));
    image.info.kind = Kind::labels;
    for (int i = 0; i < 24; ++i)
      image.info.meaning.palette.push_back({static_cast<std::uint8_t>(i * stride % 24 * 10), 50, 90, 255});
    EXPECT_EQ(read_image(put(text("{}.png", stride), image)).info.colour, stride == 1);
  }
}

}  // namespace
}  // namespace voxscope::testing
