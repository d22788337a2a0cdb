#pragma once

#include "app/library/command.h"

namespace voxscope::cli {

enum ExitCode : int { done = 0, found_failure = 1, could_not_run = 2 };

/// The command with --threads, --quiet and the like, which every one takes.
Command with_general_options(Command command);
Command completion_command();
/// The library's, and `completion`.
std::vector<Command> program_commands();

/// Parses the command line and runs the command. Every error ends here.
int run_program(int argc, char** argv);

}  // namespace voxscope::cli
