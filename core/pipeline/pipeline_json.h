#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/pipeline/json_place.h"
#include "core/pipeline/pipeline.h"

namespace voxscope {

// Paths are stored relative to `folder`, the one that holds the file, so that a study can be moved whole.
// With an empty `folder` they are absolute.

/// With every parameter spelt out, so that a later change of defaults cannot change the result.
Json to_json(const Recipe& recipe, const std::filesystem::path& folder);
Recipe recipe_from(const JsonPlace& document, const std::vector<FilterSpec>& filters,
                   const std::filesystem::path& folder);

/// What becomes of a step that still lacks a value that it needs. A workspace keeps it.
enum class Unfinished { refuse, keep };

Json to_json(const Pipeline& steps, const std::filesystem::path& folder,
             Unfinished unfinished = Unfinished::refuse);
Pipeline steps_from(const JsonPlace& list, const std::vector<FilterSpec>& filters,
                    const std::filesystem::path& folder, Unfinished unfinished = Unfinished::refuse);

/// The step by which a follower of an earlier release was resampled, or none if `method` is "auto". Its grid
/// is the first role's.
Pipeline steps_for_method(const JsonPlace& method, const std::vector<FilterSpec>& filters);

std::string stored_path(const std::filesystem::path& path, const std::filesystem::path& folder);

/// "auto", "image" or "labels".
std::string kind_choice(std::optional<Kind> kind);
std::optional<Kind> kind_from(const JsonPlace& choice);

}  // namespace voxscope
