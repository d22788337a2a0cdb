#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "core/base/text.h"
#include "core/io/arrays/npy.h"

namespace voxscope::testing {
namespace {

class Dumps : public CommandLine {
 public:
  void SetUp() override { copy(project_folder() / "tests/fixtures/tensors", folder.path()); }

  Image read(const std::string& file, const ReadOptions& options) const {
    return read_image(folder / file, options);
  }
  nlohmann::json found(const std::string& arguments) const {
    const Finished finished = run("voxscope compare --json " + arguments);
    const auto json = nlohmann::json::parse(finished.out);
    EXPECT_EQ(finished.code, json["match"] ? 0 : 1);
    return json;
  }

  static std::string bytes_of(const Tensor& tensor) {
    const Tensor dense = tensor.contiguous();
    return {dense.data<char>(), static_cast<std::size_t>(dense.byte_size())};
  }
  void put_array(const std::string& file, const Tensor& tensor) const {
    create_directories((folder / file).parent_path());
    folder.write(file, npy_header(tensor.dtype(), tensor.shape()) + bytes_of(tensor));
  }
  static Tensor counting(const Shape& shape) {
    Values values(element_count(shape));
    std::ranges::iota(values, 0);
    return Tensor::of(DType::float32, shape, values);
  }
  void put_dump(const std::string& run, const std::vector<std::pair<std::string, Tensor>>& layers) const {
    std::vector<std::string> entries;
    for (const auto& [name, tensor] : layers) {
      put_array(text("{}/dump_tensor_data/{}.npy", run, name), tensor);
      entries.push_back(
          text(R"("{0}": {{"output": [[{{"Max": NaN, "Min": -Infinity, "data_name": "{0}.npy"}}]]}})", name));
    }
    folder.write(run + "/dump.json", R"({"task": "tensor", "data": {)" + join(entries, ",") + "}}");
  }
};

TEST_F(Dumps, EachFormatGivesWhatItsOwnLibraryWrote) {
  for (const std::string file : {"all.pt", "all.safetensors", "all.npz"}) {
    const Image view = read(file, {.member = "view"});
    EXPECT_EQ(view.info.dtype, DType::bfloat16) << file;
    EXPECT_THAT(view.voxels.values(), ElementsAre(5, 9, 6, 10)) << file;
    EXPECT_THAT(read(file, {.member = "expanded"}).voxels.values(), ElementsAre(0, 1, 2, 0, 1, 2));
    EXPECT_THAT(read(file, {.member = "scalar"}).voxels.values(), ElementsAre(2.5));
    EXPECT_EQ(read(file, {.member = "uint16"}).voxels.values(), counting({12}).values());
    const Image batch = read(file, {.member = "nchw"});
    EXPECT_THAT(batch.info.shape(), ElementsAre(2, 1, 3, 4, 5));
    EXPECT_TRUE(batch.info.array_axes.in_doubt);
    EXPECT_EQ(batch.voxels.values(), counting({120}).values());
    EXPECT_THAT(refusal_of("voxscope info " + file), AllOf(HasSubstr("--member"), HasSubstr("nchw")));
    EXPECT_EQ(found("all.pt " + file)["verdict"], "Match: all 7 pairs of tensors match.");
  }
  const Image lost = read("bfloat16.npy", {});
  EXPECT_THAT(lost.voxels.values(), ElementsAre(5, 9, 6, 10));
  EXPECT_THAT(texts_of(lost.notices), ElementsAre(HasSubstr("read as bfloat16")));
  EXPECT_EQ(read("nested.pt", {.member = "layer.0"}).voxels.values(), counting({12}).values());
  EXPECT_THAT(read("nested.pt", {.member = "state.weight"}).info.size, ElementsAre(2, 1, 1));
}

TEST_F(Dumps, CodeAndDamageAreRefused) {
  EXPECT_THAT(refusal_of("voxscope info module.pt"), HasSubstr("torch.nn.modules.activation.ReLU"));
  for (const std::string file : {"all.pt", "all.safetensors", "all.npz"}) {
    const std::string bytes = file_bytes(folder / file);
    folder.write("cut-" + file, bytes.substr(0, bytes.size() - 100));
    EXPECT_NE(run(text("voxscope compare cut-{0} {0}", file)).code, 0) << file;
  }
  std::string bytes = file_bytes(folder / "nested.pt");
  bytes[bytes.find(bytes_of(counting({12}))) + 9] ^= 1;
  folder.write("flipped.pt", bytes);
  EXPECT_THAT(refusal_of("voxscope info flipped.pt --member layer.0"), HasSubstr("CRC"));
}

TEST_F(Dumps, BlockedLayoutsLoseTheirPadding) {
  put_array("nz.npy", counting({3, 2, 16, 16}));
  EXPECT_EQ(
      read("nz.npy", {.stored_layout = "FRACTAL_NZ", .true_shape = {20, 40}}).voxels.values()[17 * 40 + 18],
      786);
  // Channel 17 is the second of the second block.
  put_array("3d.npy", counting({1, 2, 2, 1, 3, 16}));
  const Image volume = read("3d.npy", {.stored_layout = "NDC1HWC0", .true_shape = {1, 20, 2, 1, 3}});
  EXPECT_THAT(volume.voxels.slice(channel_axis, {17, 18}).values(), ElementsAre(49, 65, 81, 145, 161, 177));
  folder.write(
      "5hd.bin",
      "$Version=1.0\n$Object.Count=1\nformat=3\ndtype=0\ndims=1,2,1,3,16\n$Object.data=0,384\n$End=1\n" +
          bytes_of(counting({96})));
  EXPECT_THAT(read("5hd.bin", {.true_shape = {1, 20, 1, 3}}).voxels.slice(channel_axis, {17, 18}).values(),
              ElementsAre(49, 65, 81));
  EXPECT_THAT(refusal_of("voxscope info 5hd.bin"), HasSubstr("--true-shape 1,32,1,3"));
  EXPECT_THAT(refusal_of("voxscope info 5hd.bin --true-shape 1,16,1,3"), HasSubstr("(1, 32, 1, 3)"));
}

TEST_F(Dumps, EachFileIsReadInItsOwnWay) {
  const Tensor batch = counting({2, 3, 4, 5});
  put_array("nchw.npy", batch);
  put_array("keepdim.npy", batch.insert_axis(1));
  put_array("leading.npy", batch.insert_axis(0));
  put_array("nhwc.npy", batch.permute({0, 2, 3, 1}));
  put_array("bits.npy", Tensor::of(DType::uint16, {2, 2}, {0x40a0, 0x4110, 0x40c0, 0x4120}));
  folder.write("bare.bin", bytes_of(batch));
  folder.write("atb.bin",
               "format=1\ndtype=0\ndims=2,4,5,3\n$End=1\n" + bytes_of(batch.permute({0, 2, 3, 1})));
  for (const std::string pair : {"nchw.npy all.pt --member nchw", "leading.npy nchw.npy", "atb.bin nchw.npy",
                                 "nchw.npy nhwc.npy --reference-axes tyxc",
                                 "bits.npy all.pt --bits-of bfloat16 --reference-member view",
                                 "bare.bin nchw.npy --raw-shape 2,3,4,5 --raw-dtype float32"})
    EXPECT_TRUE(found(pair)["match"]) << pair;
  EXPECT_THAT(found("keepdim.npy nchw.npy")["evidence"].dump(), HasSubstr("(2, 1, 3, 4, 5)"));
  EXPECT_THAT(refusal_of("voxscope compare nchw.npy all.pt"), HasSubstr("--reference-member"));
}

TEST_F(Dumps, TheFirstLayerToDifferIsTheFirstToRun) {
  const Tensor right = random_tensor(random, DType::float32, {1, 4, 6, 6});
  const Tensor wrong = right.permute({0, 1, 3, 2});
  put_dump("npu/step0/proc17", {{"relu", right}, {"upsample", wrong}, {"add", wrong}, {"cast", right}});
  put_dump("cpu/step0/proc4", {{"relu", right}, {"upsample", right}, {"add", right}, {"loss", right}});
  const auto json = found("npu cpu");
  EXPECT_EQ(json["first_mismatch"], "upsample");
  EXPECT_EQ(json["tensors"][1]["causes"][0], "axis-swap");
  EXPECT_EQ(json["only_in_result"][0], "cast");
  EXPECT_EQ(json["only_in_reference"][0], "loss");
  EXPECT_TRUE(found("npu cpu --member relu")["match"]);
  EXPECT_TRUE(found("cpu cpu")["match"]);

  remove(folder / "cpu/step0/proc4/dump_tensor_data/relu.npy");
  EXPECT_THAT(found("cpu cpu")["skipped"]["relu"].dump(), HasSubstr("not saved"));
  folder.write("cpu/step0/proc4/dump_tensor_data/relu.npy", "cut short");
  EXPECT_THAT(found("cpu cpu")["tensors"][0]["verdict"].dump(), HasSubstr("Not compared"));
  folder.write("cpu/step0/proc4/dump.json", R"({"data": {"a": {"data_name": "../../../../bfloat16.npy")");
  EXPECT_THAT(refusal_of("voxscope compare npu cpu"), HasSubstr("outside dump_tensor_data"));
  create_directory(folder / "statistics");
  folder.write("statistics/dump.json", R"({"task": "statistics", "data": {}})");
  EXPECT_THAT(refusal_of("voxscope compare npu statistics"), HasSubstr(R"("task": "tensor")"));
}

TEST_F(Dumps, AnInputTellsWhatEachSideComputed) {
  put_array("x.npy", random_tensor(random, DType::float32, {2, 9, 3, 4, 5}));
  output_of("voxscope variance x.npy population.npy --axis channels --correction 0");
  output_of("voxscope variance x.npy sample.npy --axis channels");
  EXPECT_THAT(run("voxscope compare population.npy sample.npy --input x.npy").out,
              HasSubstr("The result is variance over dim 1 with correction 0, and the reference with 1."));
  output_of("voxscope kth x.npy third.npy --axis channels -k 3");
  EXPECT_THAT(output_of("voxscope identify x.npy third.npy"),
              HasSubstr("kthvalue over dim 1 with k = 3 of 9"));
  for (const auto& [method, id] :
       {std::pair{"cubic", "cubic-antialias"}, {"lanczos", "lanczos"}, {"bspline", "bspline"}}) {
    output_of(text("voxscope resample x.npy y.npy --size 3,9,7 --method {} --force", method));
    EXPECT_EQ(nlohmann::json::parse(output_of("voxscope identify x.npy y.npy --json"))["convention"], id);
  }
}

}  // namespace
}  // namespace voxscope::testing
