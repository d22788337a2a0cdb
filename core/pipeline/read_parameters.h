#pragma once

#include "core/pipeline/parameter.h"

// ReadOptions as parameters, from which the flags and the JSON keys for reading any image come.
namespace voxscope {

const std::vector<Parameter>& read_parameters();

/// `options`, but with those that are among the checked `settings`.
ReadOptions read_options_from(const Settings& settings, ReadOptions options = {});
/// Those that are set.
Settings settings_of(const ReadOptions& options);

/// `message`, which is about the image of the parameter `name`, with the options for reading that image in
/// place of those for the input: like-axes for axes.
std::string with_read_options_of(const std::string& name, const std::string& message);

/// Runs `work`, which reads the image of the parameter `name`, and advises that image's options in its
/// errors.
template <class Work>
auto as_image_of(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.code(), name.empty() ? error.what() : with_read_options_of(name, error.what()));
  }
}

}  // namespace voxscope
