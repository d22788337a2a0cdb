#include "app/library/text_files.h"

#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/files/input_file.h"
#include "core/io/files/output_file.h"
#include "ops/filters/filters.h"

namespace voxscope {

void save_text(std::string_view words, const std::filesystem::path& path, Overwrite overwrite) {
  within(path.string(), [&] {
    OutputFile file(path, overwrite);
    file.write_text(words);
    file.commit();
  });
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return identity_of(file).parent_path();
}

Json load_json(const std::filesystem::path& path) {
  return within(path.string(), [&] { return parse_json(InputFile(path).read_rest(max_json_bytes)); });
}

Lesson load_lesson(const std::filesystem::path& path) {
  const Json document = load_json(path);
  const auto open = [](const std::filesystem::path& file) { return read_file(file).source; };
  return within(path, [&] { return parse_lesson(JsonPlace(document), folder_of(path), open); });
}

void save_lesson(const Lesson& lesson, const std::filesystem::path& path, Overwrite overwrite) {
  const std::string words = within(path, [&] { return to_text(to_json(lesson, folder_of(path))); });
  if (std::ssize(words) > max_json_bytes) {
    fail(ErrorCode::too_large, "{}: the lesson takes {}, and at most {} can be opened; split it in two",
         path.string(), byte_count(words.size()), byte_count(max_json_bytes));
  }
  save_text(words, path, overwrite);
}

Recipe load_recipe(const std::filesystem::path& path) {
  const Json document = load_json(path);
  return within(path.string(),
                [&] { return recipe_from(JsonPlace(document), all_filters(), folder_of(path)); });
}

void save_recipe(const Recipe& recipe, const std::filesystem::path& path, Overwrite overwrite) {
  save_text(to_text(to_json(recipe, folder_of(path))), path, overwrite);
}

}  // namespace voxscope
