#pragma once

#include "app/library/case.h"
#include "app/library/command.h"

// What the commands that write one image have in common.
namespace voxscope {

Parameter report_option();
/// Those of the reply of `write_result`.
std::vector<ReplyKey> report_keys();

/// Refuses, before any work is done, outputs that could not be written, that name one file twice, or that
/// would replace a file that is read. The lists hold the names of parameters, given or not.
void check_outputs(const Settings& given, const Pipeline& steps, const Words& images, const Words& others);

/// Writes a role, whose file is `input`, with any extra outputs, the tables and the report, and says what was
/// done.
void write_result(const Case& subject, const std::string& role, const std::string& input,
                  const Settings& given, Console& console);

}  // namespace voxscope
