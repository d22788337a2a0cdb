#pragma once

#include "app/library/command.h"

namespace voxscope::cli {

/// Every command, under its topic.
std::string program_help(const std::vector<Command>& commands);

/// Unless `in_full`, the flags that have a heading are only named.
std::string command_help(const Command& command, bool in_full);

/// "--spacing X[,Y,Z]", or "IN".
std::string usage_of(const Parameter& parameter);

}  // namespace voxscope::cli
