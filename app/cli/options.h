#pragma once

#include <vector>

#include "app/cli/command.h"
#include "app/library/open.h"
#include "core/pipeline/pipeline_json.h"

// Options that several commands share.
namespace voxscope::cli {

Option option_for(const Parameter& parameter);

/// --threads, --quiet and the like, which every command takes.
std::vector<Option> general_options();
Limits chosen_limits(const Arguments& arguments);
Device chosen_device(const Arguments& arguments);

Option force_option();
Option json_option();

/// Those of the input, or with `of` those of another image: --like-axes for "like".
std::vector<Option> reading_options(const std::string& of = "");
/// What was typed for that image, or else `otherwise`.
ReadOptions chosen_reading(const Arguments& arguments, const ReadOptions& otherwise = {},
                           const std::string& of = "");

/// Opens a file and shows its warnings. With `steps`, it must be given to `run` with them, and to nothing
/// else.
OpenedImage open_input(const std::string& path, const ReadOptions& reading, Console& console,
                       const Pipeline& steps = {});

/// PIPELINE, on the chosen device.
Recipe chosen_recipe(const Arguments& arguments);

}  // namespace voxscope::cli
