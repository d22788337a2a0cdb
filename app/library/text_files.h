#pragma once

#include <filesystem>
#include <string>

#include "app/library/open.h"
#include "core/base/paths.h"
#include "core/io/format.h"
#include "core/io/transform_file.h"
#include "core/pipeline/pipeline_json.h"

// Small files that people read or write. Errors name the file.
namespace voxscope {

/// Writes whole or not at all.
void save_text(std::string_view words, const std::filesystem::path& path, Overwrite overwrite);

/// The real folder of a file, which paths inside it are relative to.
std::filesystem::path folder_of(const std::filesystem::path& file);

/// Its name without the extension of an image format.
std::string image_stem(const std::filesystem::path& file);

/// Refuses a name that ITK would not read as text.
void check_transform_output(const std::filesystem::path& path);
/// The file with which ITK moves an image as `motion` moves its points. It is 2D for a picture.
void save_transform(const Geometry& motion, const ImageInfo& image, const std::filesystem::path& path,
                    Overwrite overwrite);

/// A table of two columns as "OLD=NEW,OLD=NEW". A first row whose second cell is no number is its heading.
std::string load_pairs(const std::filesystem::path& path);

Json load_json(const std::filesystem::path& path);

}  // namespace voxscope
