#pragma once

#include "core/io/image_file.h"
#include "core/pipeline/pipeline.h"

// Opening gives an image with its axes, its kind, its background and the names of its labels.
//
//   const SourcePtr atlas = open_image("atlas.nii.gz").source;
//   const SourcePtr array = open_image("mask.npy", {.axes = "xyz", .kind = Kind::labels}).source;
namespace [[gnu::visibility("default")]] voxscope {

/// The voxels may stay on disk, so read them a slab at a time.
OpenedImage open_image(const std::filesystem::path& path, const ReadOptions& options = {},
                       const Context& context = {});

/// The second half of `open_image`, for voxels that were read from `path` already, or that are in no file.
OpenedImage recognised(OpenedImage stored, const std::filesystem::path& path, std::optional<Kind> stated,
                       const Context& context = {});

/// The stored voxels of a bare array, of which `read` gives any box in the array's own axes. With `is_batch`,
/// four axes are a network's N, C, H and W.
OpenedImage array_image(DType dtype, const Shape& shape, const std::string& axes, bool is_batch,
                        std::function<Tensor(const std::vector<Span>& box)> read);
/// The same for an array in memory, which is shared.
OpenedImage array_image(const Tensor& array, const std::string& axes, bool is_batch = false);

/// The letter of each axis of the image as an array, and that array's shape.
std::pair<std::string, Shape> array_form(const ImageInfo& info);

/// Reads the transform's file, inverts it if it says so, and finds where its fields fold.
TransformArgument open_transform(TransformArgument transform, const Context& context = {});

/// A matrix or a displacement field that is in no file.
TransformArgument transform_of(const std::string& name, const TransformLink& link,
                               const Context& context = {});

/// Opens every file that the steps name and that is not open yet. Of a grid, it reads only the header. A
/// role is left for its case.
Notices open_arguments(Pipeline& steps, const Context& context = {});

/// A pipeline file. The files that its steps name are not opened yet.
Recipe load_recipe(const std::filesystem::path& path);
void save_recipe(const Recipe& recipe, const std::filesystem::path& path, Overwrite overwrite);

}  // namespace voxscope
