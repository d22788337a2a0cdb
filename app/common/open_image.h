#pragma once

#include <optional>

#include "core/io/image_file.h"
#include "core/pipeline/pipeline.h"

namespace voxscope {

struct OpenOptions {
  ReadOptions read;
  /// Overrides what the file says and what its voxels look like.
  std::optional<Kind> kind;
};

/// Opens a file and decides whether it holds intensities or labels. The voxels may stay on disk, so read them
/// a slab at a time.
OpenedImage open_image(const std::filesystem::path& path, const OpenOptions& options = {},
                       const Context& context = {});

/// The images that the steps name, such as a grid to match.
std::vector<ImageArgument*> image_arguments(Pipeline& pipeline);
/// Opens every image that the steps name and that is not open yet. Returns the warnings from reading them.
std::vector<std::string> open_arguments(Pipeline& pipeline, const Context& context = {});

}  // namespace voxscope
