#include "cli_fixture.h"
#include "core/base/text.h"

namespace voxscope::testing {
namespace {

using Pictures = CommandLine;

TEST_F(Pictures, ASliceGoesBackAsItCame) {
  const std::vector<Basis> directions{lps_basis, ras_basis, {{{0, 0, 1}, {-1, 0, 0}, {0, 1, 0}}}};
  for (const Basis& axes : directions) {
    for (const Shape& shape : {Shape{1, 1, 1, 4, 4}, Shape{1, 1, 3, 1, 5}, Shape{1, 1, 3, 5, 1}}) {
      Image slice = image_of(random_tensor(random, DType::uint8, shape));
      slice.info.geometry = {axes, {5, 6, 7}};
      slice.info.oriented = true;
      write_image(*array_source(slice), folder / "slice.nii", Overwrite::allow);
      // A picture is saved upright, and the others as they are stored.
      for (const char* file : {"a.png", "a.npy", "a.tif"}) {
        if (shape[z_axis] > 1 && !std::string_view(file).ends_with("png")) continue;
        output_of(
            text("voxscope convert slice.nii {0} --force && voxscope convert {0} back.nii --geometry "
                 "slice.nii --force",
                 file));
        EXPECT_TRUE(same_bits(get("back.nii").voxels, slice.voxels)) << file << describe(shape);
        EXPECT_EQ(get("back.nii").info.geometry, get("slice.nii").info.geometry);
      }
    }
  }
}

}  // namespace
}  // namespace voxscope::testing
