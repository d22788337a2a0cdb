#pragma once

#include "app/cli/command.h"
#include "app/library/run.h"

// What the commands that write one image have in common.
namespace voxscope::cli {

Option report_option();
/// Those that make OUT a folder with a DICOM series.
std::vector<Option> dicom_options();

/// Refuses, before any work is done, outputs that could not be written, that name one file twice, or that
/// would replace a file that is read. The lists hold option names, given or not.
void check_outputs(const Arguments& arguments, const Pipeline& steps, const std::vector<std::string>& images,
                   const std::vector<std::string>& others);

/// Writes OUT, any extra outputs, the tables and the --report, and says what was done.
void write_result(const Pipeline& steps, const SourcePtr& input, const Arguments& arguments,
                  Console& console);

}  // namespace voxscope::cli
