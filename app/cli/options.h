#pragma once

#include <vector>

#include "app/cli/command.h"
#include "app/common/open_image.h"

// Options that several commands share.
namespace voxscope::cli {

Option option_for(const Parameter& parameter);

/// --threads, --quiet and the like, which every command takes.
std::vector<Option> general_options();
int chosen_threads(const Arguments& arguments);

Option force_option();
Option json_option();

std::vector<Option> reading_options();
OpenOptions chosen_reading(const Arguments& arguments);

/// Opens IN as the reading options say, and shows its warnings.
Image open_input(const Arguments& arguments, Console& console);

}  // namespace voxscope::cli
