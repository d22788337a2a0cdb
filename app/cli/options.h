#pragma once

#include <vector>

#include "app/cli/command.h"
#include "app/common/open_image.h"
#include "core/pipeline/pipeline_json.h"

// Options that several commands share.
namespace voxscope::cli {

Option option_for(const Parameter& parameter);

/// --threads, --quiet and the like, which every command takes.
std::vector<Option> general_options();
int chosen_threads(const Arguments& arguments);
/// Sets the limit of the whole process, if --memory is given.
void apply_memory_limit(const Arguments& arguments);
Device chosen_device(const Arguments& arguments);

Option force_option();
Option json_option();

std::vector<Option> reading_options();
/// What was typed, or else what the recipe says.
OpenOptions chosen_reading(const Arguments& arguments, const Recipe& recipe = {});

/// Opens a file and shows its warnings.
OpenedImage open_input(const std::string& path, const OpenOptions& reading, Console& console);

/// Loads PIPELINE, and opens the images that it names.
Recipe open_recipe(const Arguments& arguments, Console& console);

}  // namespace voxscope::cli
