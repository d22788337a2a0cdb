#pragma once

#include "core/io/image_file.h"
#include "core/pipeline/pipeline.h"

// The one way from a pipeline to a file, so that the window and the command line write the same bytes.
namespace voxscope {

/// A format that holds no floats gets the input's type from every step whose type was left to choose itself.
Pipeline suited_to(const std::filesystem::path& output, Pipeline pipeline);

/// Writes `result`, and returns warnings about clipped values and what the format dropped.
std::vector<std::string> save_image(const Source& result, const std::filesystem::path& path,
                                    Overwrite overwrite, Context context = {});

/// Writes a text file whole or not at all.
void save_text(std::string_view words, const std::filesystem::path& path, Overwrite overwrite);

}  // namespace voxscope
