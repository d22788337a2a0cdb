#include "core/data/error.h"
#include "peers.h"

namespace voxscope::testing {
namespace {

std::string npy(std::string_view descr, std::string_view shape, std::string_view data, bool fortran = false,
                char version = 1) {
  const std::string dictionary = text("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", descr,
                                      fortran ? "True" : "False", shape);
  return "\x93NUMPY" + std::string{version, 0} +
         bytes_of({static_cast<double>(dictionary.size())}, version == 1 ? DType::uint16 : DType::uint32) +
         dictionary + std::string(data);
}

TEST(Npy, ReadsEachOrderAndVersion) {
  const ScratchFolder folder;
  const auto values = [&](const std::string& bytes) {
    return read_image(folder.write("a.npy", bytes)).voxels.values();
  };
  EXPECT_THAT(values(npy("<f2", "(2, 3)", bytes_of(counting(6), DType::float16), true)),
              ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_EQ(values(npy(">i8", "(2, 3)", bytes_of(counting(6), DType::int64, std::endian::big), false, 2)),
            counting(6));
  EXPECT_THAT(values(npy("|b1", "(3,)", bytes_of({0, 1, 255}, DType::uint8))), ElementsAre(0, 1, 1));
}

TEST(Npy, TheLastAxisIsXUnlessAxesSayOtherwise) {
  const ScratchFolder folder;
  const auto path = folder.write("a.npy", npy("|u1", "(4, 2, 3)", std::string(24, 'a')));
  EXPECT_THAT(read_image(path).voxels.shape(), ElementsAre(1, 1, 4, 2, 3));
  EXPECT_THAT(read_image(path, {.axes = "yxc"}).voxels.shape(), ElementsAre(1, 3, 1, 4, 2));
  EXPECT_THAT(read_error(path, {.axes = "yx"}), HasSubstr("--axes"));
}

TEST(Npy, RefusesWhatIsNotAnArrayOfNumbers) {
  const ScratchFolder folder;
  const auto error = [&](const std::string& bytes) { return read_error(folder.write("a.npy", bytes)); };
  EXPECT_THAT(error(npy("|O", "(1,)", "pickle")), HasSubstr("pickled"));
  EXPECT_THAT(error(npy("<f4", "(0, 3)", "")), HasSubstr("empty"));
  EXPECT_THAT(error(npy("<f4", "(0, 4000000000, 4000000000)", "")), HasSubstr("empty"));
  EXPECT_THAT(error(npy("<f4", "(30000, 30000, 30000)", "abcd")), HasSubstr("truncated"));
  EXPECT_THAT(error(npy("<c8", "(1,)", "abcdefgh")), HasSubstr("complex64"));
}

TEST(Headerless, ReadsTheGivenShapeAndDtype) {
  const ScratchFolder folder;
  for (const DType dtype : number_dtypes()) {
    const auto path = folder.write("a.bin", bytes_of(counting(6), dtype));
    const Image image = read_image(path, {.axes = "xy", .raw_shape = {2, 3}, .raw_dtype = dtype});
    EXPECT_EQ(image.info.dtype, dtype);
    EXPECT_THAT(image.voxels.values(), ElementsAre(0, 3, 1, 4, 2, 5));
  }
  const auto like_gzip = folder.write("a.bin", "\x1f\x8b\x08");
  EXPECT_THAT(read_image(like_gzip, {.raw_shape = {3}, .raw_dtype = DType::uint8}).voxels.values(),
              ElementsAre(31, 139, 8));
}

TEST(Headerless, TheSizeMustMatchExactly) {
  const ScratchFolder folder;
  const auto path = folder.write("a.bin", std::string(24, 'a'));
  EXPECT_THAT(read_error(path), HasSubstr("--raw-shape"));
  EXPECT_THAT(read_error(path, {.raw_shape = {24}}), HasSubstr("needs both"));
  EXPECT_THAT(read_error(path, {.raw_shape = {2, 3}, .raw_dtype = DType::float16}),
              HasSubstr("takes 12 bytes, and the file has 24"));
  EXPECT_THAT(read_error(path, {.raw_shape = {-4, -6}, .raw_dtype = DType::uint8}), HasSubstr("at least 1"));
}

}  // namespace
}  // namespace voxscope::testing
