#include <csignal>

#include "cli_fixture.h"
#include "core/base/text.h"
#include "core/io/image_file.h"

namespace voxscope::testing {
namespace {

/// A command that replaces `file`. Any other file that it writes first is smaller.
struct Output {
  std::string file;
  std::string arguments;
};

std::vector<Output> every_output() {
  std::vector<Output> outputs{
      {"report.json", "resample in.npy small.npy --scale 1 --report report.json"},
      {"pipeline.json", "resample in.npy small.npy --scale 1 --save-pipeline pipeline.json"},
      {"indices.nii", "kth in.npy small.npy --axis x -k 1 --indices indices.nii"},
      {"table.csv", "stats in.npy --csv table.csv"},
      {"summary.json", "batch pipeline.json in.npy --out-dir batch --summary summary.json"},
      {"ramp.npy", "op linspace --start 0 --end 1 --steps 9 --out ramp.npy"}};
  for (const FileType& type : file_types()) {
    if (!type.writable) continue;
    for (const std::string& extension : type.extensions)
      outputs.push_back({"out" + extension, "convert in.npy out" + extension});
  }
  return outputs;
}

// The size limit stops the output one byte short of whole, as an error or as SIGKILL.
TEST_F(CommandLine, AFullDiskOrAKillLeavesEveryKindOfOldOutputWhole) {
  const Image image = image_of(Tensor::of(DType::uint8, {1, 1, 1, 2, 2}, {10, 80, 150, 220}));
  put("in.npy", image);
  for (const auto& [file, arguments] : every_output()) {
    SCOPED_TRACE(file);
    const std::string command = "voxscope " + arguments + " --force";
    output_of(command);
    const std::string whole = file_bytes(folder / file);
    const std::vector<std::string> names = folder.names();
    // A summary holds a time, so its length varies.
    const std::size_t room = whole.size() - (file == "summary.json" ? 24 : 1);
    const auto run_short_of_room = [&](const std::string& preload) {
      folder.write(file, "precious");
      // The limit does not apply to a pipe.
      const Finished finished = run(text(
          "set -o pipefail; prlimit --fsize={} env LD_PRELOAD='{}' {} 2>&1 | cat", room, preload, command));
      EXPECT_EQ(file_bytes(folder / file), "precious");
      EXPECT_EQ(folder.names(), names);
      return finished;
    };

    const Finished full = run_short_of_room("");
    EXPECT_EQ(full.code, 2);
    EXPECT_THAT(full.out, HasSubstr(file + ": cannot be written"));
    EXPECT_EQ(run_short_of_room(KILL_AT_LIMIT).code, 128 + SIGKILL);
    folder.write(file, whole);
  }
}

TEST_F(CommandLine, TheNextWriteRemovesWhatAKilledSeriesLeft) {
  const std::string command = "voxscope convert in.nii series --format dicom";
  output_of("voxscope pattern in.nii --size 64,64,4");
  EXPECT_EQ(run(text("prlimit --fsize=4000 env LD_PRELOAD='{}' {}; exit", KILL_AT_LIMIT, command)).code,
            128 + SIGKILL);
  EXPECT_GT(folder.names().size(), 1U);
  output_of(command);
  EXPECT_THAT(folder.names(), ElementsAre("in.nii", "series"));
}

}  // namespace
}  // namespace voxscope::testing
