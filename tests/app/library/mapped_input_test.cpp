#include <fstream>

#include "app/library/open.h"
#include "app/library/run.h"
#include "core/base/platform/process.h"
#include "ops/filters/filters.h"
#include "tests/filter_support/filters.h"
#include "tests/support/files.h"

namespace voxscope::testing {
namespace {

namespace fs = std::filesystem;

class MappedInput : public ::testing::Test {
 public:
  MappedInput() { write_image(*array_source(scan), path); }

  SourcePtr open() const { return open_image(path, {}, {.passes = Passes::few}).source; }

  ScratchFolder folder;
  fs::path path = folder / "scan.nii";
  Random random{26};
  Image scan = image_of(random_tensor(random, DType::int16, {1, 1, 70, 128, 128}));
};

TEST_F(MappedInput, GivesTheStoredVoxelsAlthoughItsFileIsReplaced) {
  const SourcePtr input = open();
  fs::remove(path);
  folder.write("scan.nii", "something else");
  const Region row{{{0, 1}, {0, 1}, {7, 8}, {3, 5}, {2, 90}}};
  EXPECT_TRUE(same_bits(input->read(row, {}), scan.voxels.crop(row)));
  EXPECT_TRUE(same_bits(input->read(scan.info.region(), {}), scan.voxels));
}

TEST_F(MappedInput, AnInputThatIsKeptIsLoadedAndOutlivesACut) {
  const SourcePtr input = open_image(path).source;
  fs::resize_file(path, 400);
  EXPECT_TRUE(same_bits(input->read(scan.info.region(), {}), scan.voxels));
}

TEST_F(MappedInput, AChangeDuringTheLastReadLeavesNoOutput) {
  const SourcePtr input = open();
  FilterSpec spoiler = filter_named("convert");
  spoiler.apply = [this](const SourcePtr& image, const Settings&, const Context&) {
    return Outcome{computed_source(
        image->info(), [this, image](const Region& region, const Tensor& voxels, const Context& context) {
          image->fill(region, voxels, context);
          std::fstream(path).seekp(9000) << "changed";
          fs::last_write_time(path, fs::last_write_time(path) + std::chrono::seconds(1));
        })};
  };
  EXPECT_THAT(
      error_of([&] { run({{{.filter = &spoiler, .device = Device::cpu}}, input, folder / "out.nii"}); }),
      AllOf(HasSubstr("scan.nii"), HasSubstr("changed while it was being read")));
  EXPECT_THAT(folder.names(), ElementsAre("scan.nii"));
}

TEST_F(MappedInput, ACutIsAMessageAndNoCrash) {
  const Tensor voxels = open()->read(scan.info.region(), {});
  fs::resize_file(path, 400);
  const auto read_last = [&] {
    platform::exit_if_mapped_file_is_cut("it was cut", 2);
    std::_Exit(
        *static_cast<volatile std::int16_t*>(voxels.data<std::int16_t>() + voxels.count() - 1) == 0 ? 0 : 1);
  };
  EXPECT_EXIT(read_last(), ::testing::ExitedWithCode(2), "it was cut");
}

}  // namespace
}  // namespace voxscope::testing
