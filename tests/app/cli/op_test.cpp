#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "core/base/text.h"
#include "core/io/arrays/npy.h"

namespace voxscope::testing {
namespace {

class Op : public CommandLine {
 public:
  void save(const std::string& file, const Shape& shape, const Values& values) const {
    const Tensor array = Tensor::of(DType::float32, shape, values);
    folder.write(file, npy_header(array.dtype(), shape) + std::string(array.data<char>(), array.byte_size()));
  }

  Tensor load(const std::string& file) const {
    InputFile input(folder / file);
    return read_npy(input);
  }

  void SetUp() override {
    save("2d.npy", {1, 1, 1, 5}, {1, 2, 3, 4, 5});
    save("3d.npy", {1, 1, 1, 1, 5}, {1, 2, 3, 4, 5});
    save("one.npy", {}, {1});
    save("grid.npy", {1, 1, 1, 2, 3}, {0.25, 0, 0, 3, 0, 0});
  }
};

TEST_F(Op, EveryOperatorIsReachedWithItsFlags) {
  const std::vector<std::pair<std::string, Values>> cases{
      {"upsample_nearest2d --in 2d.npy --output-size 1,3", {1, 2, 4}},
      {"upsample_nearest2d --in 2d.npy --output-size 1,1 --layout NHWC", {1, 2, 3, 4, 5}},
      {"upsample_nearest3d --in 3d.npy --output-size 1,1,2 --scales 1,1,0.55", {1, 2}},
      {"upsample_nearest_exact2d --in 2d.npy --output-size 1,3", {1, 3, 5}},
      {"upsample_nearest_exact3d --in 3d.npy --output-size 1,1,1", {3}},
      {"upsample_bilinear2d --in 2d.npy --output-size 1,2 --align-corners", {1, 5}},
      {"upsample_trilinear3d --in 3d.npy --output-size 1,1,2 --dtype bfloat16", {1.75, 4.25}},
      {"upsample_nearest2d_backward --in 2d.npy --output-size 1,5 --input-size 1,1,1,2", {6, 9}},
      {"upsample_nearest3d_backward --in 3d.npy --output-size 1,1,5 --input-size 1,1,1,1,1", {15}},
      {"upsample_trilinear3d_backward --in 3d.npy --output-size 1,1,5 --input-size 1,1,1,1,2 --align-corners",
       {5, 10}},
      {"adaptive_avg_pool2d --in 2d.npy --output-size 1,2", {2, 4}},
      {"adaptive_avg_pool3d --in 2d.npy --output-size 1,1,1", {3}},
      {"adaptive_max_pool2d --in 2d.npy --output-size 1,2", {3, 5}},
      {"adaptive_max_pool3d --in 3d.npy --output-size 1,1,1 --dtype int8", {5}},
      {"grid_sampler3d --in 3d.npy --in grid.npy --align-corners --padding border", {3.5, 5}},
      {"var --in 2d.npy", {2.5}},
      {"var --in 2d.npy --dim -1,0 --correction -5 --keepdim", {1}},
      {"kthvalue --in 2d.npy -k 2", {2}},
      {"isin_tensor_scalar --in 2d.npy --value 2 --invert", {1, 0, 1, 1, 1}},
      {"isin_scalar_tensor --in 2d.npy --value 2+1e-3j", {0}},
      {"kl_div --in 2d.npy --in one.npy", {-3}},
      {"kl_div --in one.npy --in one.npy --reduction none --log-target", {0}},
      {"kl_div_backward --in one.npy --in one.npy --in 2d.npy --reduction sum", {-15}},
      {"linspace --start -5 --end 5 --steps 4 --dtype int32", {-5, -1, 1, 5}},
  };
  for (const auto& [arguments, expected] : cases) {
    output_of("voxscope op " + arguments + " --out out.npy --force");
    EXPECT_TRUE(near(load("out.npy").values(), expected, 1e-6)) << arguments;
  }
}

TEST_F(Op, IndicesAndTimesAreReported) {
  const nlohmann::json report = nlohmann::json::parse(
      output_of("voxscope op kthvalue --in 2d.npy --out v.npy --out i.npy -k 4 --keepdim --repeat 3 --json"));
  EXPECT_EQ(report.at("device"), "cpu");
  EXPECT_TRUE(report.at("best_ms").is_number());
  EXPECT_TRUE(same_bits(load("i.npy"), Tensor::of(DType::int64, {1, 1, 1, 1}, {3})));
}

TEST_F(Op, RefusalsNameTheirStatusAndWriteNothing) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"kthvalue --in 2d.npy -k 0 --out i.npy", "status 161002: k is 0"},
      {"upsample_bilinear2d --in 2d.npy", "status 161001: output_size is missing"},
      {"upsample_bilinear2d --in 3d.npy --output-size 2,2", "status 161002: self has shape (1, 1, 1, 1, 5)"},
      {"upsample_bilinear2d --in 2d.npy --output-size 2,2.5", "161002: output-size is 2,2.5"},
      {"upsample_bilinear2d --in 2d.npy --output-size 2000000000,2000000000", "too large"},
      {"kl_div --in 2d.npy", "161001: the number of --in files is 1; give 2"},
      {"var --in 2d.npy -k 2", "161002: -k does not apply"},
      {"kthvalue --in 2d.npy -k 1 --out ./out.npy", "two outputs"},
      {"kthvalue --in 2d.npy -k 1 --out one.npy", "--force"},
      {"kthvalue --in 2d.npy -k 1 --out i.nii", ".npy"},
      {"vra --in 2d.npy", "the nearest is var"},
  };
  for (const auto& [arguments, cause] : cases) {
    EXPECT_THAT(refusal_of("voxscope op " + arguments + " --out out.npy"), HasSubstr(cause));
  }
}

TEST_F(CommandLine, FiltersWithSecondImagesAndOutputsRunEndToEnd) {
  output_of(
      "voxscope pattern ramp.nii --type ramp --size 4,2 --start 1 --end 4 && "
      "voxscope select ramp.nii mask.nii --values 1,2 && "
      "voxscope kth ramp.nii top.nii --axis x --percentile 100 --indices where.nii && "
      "voxscope divergence mask.nii ramp.nii kl.nii");
  EXPECT_THAT(get("where.nii").voxels.values(), ElementsAre(3, 3));
  EXPECT_NEAR(get("kl.nii").voxels.values()[0], 0.25 * std::log(5), 1e-6);
  const nlohmann::json rows =
      nlohmann::json::parse(output_of("voxscope stats ramp.nii --labels mask.nii --json --csv table.csv"));
  EXPECT_EQ(rows.at(1).at("mean"), 1.5);
  EXPECT_THAT(file_bytes(folder / "table.csv"), HasSubstr("\n0,4,0,4,3.5,"));
  EXPECT_THAT(refusal_of("voxscope stats ramp.nii --labels top.nii"), HasSubstr("1 x 2 voxels"));
}

}  // namespace
}  // namespace voxscope::testing
