#pragma once

#include "app/cli/command.h"
#include "app/common/process.h"

// What the commands that write one image have in common.
namespace voxscope::cli {

Option report_option();

/// Refuses, before any work is done, outputs that could not be written or that name one file twice.
/// The lists hold option names, given or not.
void check_outputs(const Arguments& arguments, const std::vector<std::string>& images,
                   const std::vector<std::string>& others);

/// "on emulator" or "on the CPU, because ...". Empty if the CPU was all that there was.
std::string describe_device(const Outcome& outcome);

/// Writes OUT, any extra outputs and the --report, and says what was done.
void write_result(const Pipeline& steps, const SourcePtr& input, const Arguments& arguments,
                  Console& console);

}  // namespace voxscope::cli
