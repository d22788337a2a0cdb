#pragma once

#include "core/io/image_file.h"
#include "core/pipeline/pipeline.h"

// `open_file` reads only a header. The functions here go on to the voxels.
namespace voxscope {

/// `stored` with its kind and its background decided.
SourcePtr recognised(const SourcePtr& stored, std::optional<Kind> stated, const Context& context = {});

/// Reads the transform's file, inverts it if it says so, and finds where its fields fold.
TransformArgument opened(TransformArgument transform, const Context& context = {});

/// The path of every file that the steps name: images and transforms.
std::vector<std::string*> paths_in(Pipeline& pipeline);

/// Reads a file and recognises what it holds. The voxels may stay on disk, so read them a slab at a time.
OpenedImage open_image(const std::filesystem::path& path, const ReadOptions& options = {},
                       const Context& context = {});

/// A label map without names of its own gets those of the table beside its file, if there is one.
OpenedImage with_names_beside(OpenedImage image, const std::filesystem::path& path);

/// The images that the steps name, such as a grid to match.
std::vector<ImageArgument*> image_arguments(Pipeline& pipeline);
/// Opens every image that the steps name and that is not open yet. Of a grid, it reads only the header.
/// Returns the warnings from reading them. With `has_roles`, one that names an image of each case is left for
/// later.
std::vector<std::string> open_arguments(Pipeline& pipeline, const Context& context = {},
                                        bool has_roles = false);

}  // namespace voxscope
