#pragma once

#include "app/library/open.h"
#include "tests/filter_support/filters.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace voxscope::testing {

/// Runs the real program in a folder of its own.
class CommandLine : public ::testing::Test {
 public:
  Finished run(const std::string& line) const { return run_shell(folder.path(), line); }
  void put(const std::string& file, const Image& image) const {
    write_image(*array_source(image), folder / file);
  }
  Image get(const std::string& file) const { return materialize(*open_image(folder / file).source); }

  /// `more` follows the list of steps.
  void write_pipeline(const std::string& file, const std::string& steps, const std::string& more = "") const {
    folder.write(file,
                 R"({"format": "voxscope-pipeline", "version": 1, "steps": [)" + steps + "]" + more + "}");
  }

  /// The standard output of a line that must succeed.
  std::string output_of(const std::string& line) const {
    const Finished finished = run(line);
    EXPECT_EQ(finished.code, 0) << line << '\n' << finished.err;
    return finished.out;
  }

  /// The message of a line that must exit 2 and leave no new file.
  std::string refusal_of(const std::string& line) const {
    const std::vector<std::string> before = folder.names();
    const Finished finished = run(line);
    EXPECT_EQ(finished.code, 2) << line;
    EXPECT_EQ(finished.out, "") << line;
    EXPECT_EQ(folder.names(), before) << line;
    return finished.err;
  }

  ScratchFolder folder;
  Random random{14};
};

}  // namespace voxscope::testing
