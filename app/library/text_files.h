#pragma once

#include <filesystem>
#include <string>

#include "app/library/open.h"
#include "core/base/paths.h"
#include "core/io/format.h"
#include "core/io/transform_file.h"
#include "core/pipeline/pipeline_json.h"
#include "ops/lessons/lesson.h"

// Small files that people read or write. Errors name the file.
namespace voxscope {

/// Writes whole or not at all.
void save_text(std::string_view words, const std::filesystem::path& path, Overwrite overwrite);

/// The real folder of a file, which paths inside it are relative to.
std::filesystem::path folder_of(const std::filesystem::path& file);

Json load_json(const std::filesystem::path& path);

/// With its pictures.
Lesson load_lesson(const std::filesystem::path& path);
void save_lesson(const Lesson& lesson, const std::filesystem::path& path, Overwrite overwrite);

}  // namespace voxscope
