#include "core/io/image_file.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

Image round_trip(const Image& image, const std::string& file_name) {
  const ScratchFolder folder;
  write_image(*array_source(image), folder / file_name);
  return read_image(folder / file_name);
}

TEST(RoundTrip, VolumeFormatsKeepEveryDtypeAndAxis) {
  Random random(2);
  for (const std::string file_name : {"a.nii", "a.NII.GZ", "a.npy"}) {
    for (const DType dtype : number_dtypes()) {
      const Shape shape{pick(random, 1, 3), pick(random, 1, 3), pick(random, 1, 4), 5, 7};
      const Image image = image_of(scattered(random, random_tensor(random, dtype, shape)));
      const Image back = round_trip(image, file_name);
      EXPECT_EQ(back.voxels.shape(), shape) << file_name;
      EXPECT_EQ(back.voxels.values(), image.voxels.values()) << file_name << ' ' << name(dtype);
      EXPECT_TRUE(back.info.dtype == dtype || (size_of(dtype) == 2 && back.info.dtype == DType::float32));
    }
  }
}

TEST(RoundTrip, PngKeepsDepthAndChannels) {
  Random random(3);
  for (const DType dtype : {DType::uint8, DType::uint16}) {
    for (const Index channels : {1, 3, 4}) {
      const Image image = image_of(random_tensor(random, dtype, {1, channels, 1, 5, 7}));
      EXPECT_TRUE(same_bits(round_trip(image, "a.png").voxels, image.voxels));
    }
  }
}

}  // namespace
}  // namespace voxscope::testing
