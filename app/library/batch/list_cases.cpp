#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

#include "app/library/batch/plan.h"
#include "app/library/case.h"
#include "app/library/text_files.h"
#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/document/case_table.h"
#include "core/io/files/input_file.h"
#include "core/io/transform_file.h"
#include "core/pipeline/parameter.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

// With its dot, if one is given.
std::string extension_in(const BatchRequest& request) {
  if (request.extension.empty()) return "";
  const std::string extension =
      request.extension.starts_with('.') ? request.extension : '.' + request.extension;
  can_store("output" + extension, DType::uint8);  // Refuses an unknown one.
  return extension;
}

std::string output_name(const fs::path& input, const std::string& extension) {
  const std::string name = input.filename();
  std::error_code unreadable;
  const std::string stem = is_directory(input, unreadable) ? name : image_stem(input);
  const auto writes = [known = lowercase(name.substr(stem.size()))](const FileType& type) {
    return type.writable && std::ranges::contains(type.extensions, known);
  };
  if (!extension.empty()) return stem + extension;
  return std::ranges::any_of(file_types(), writes) ? name : stem + ".nii.gz";
}

fs::path shared_folder(const std::vector<std::string>& inputs) {
  fs::path shared = absolute_name(inputs.front()).parent_path();
  for (const std::string& input : inputs) {
    const fs::path folder = absolute_name(input).parent_path();
    while (std::ranges::mismatch(shared, folder).in1 != shared.end()) shared = shared.parent_path();
  }
  return shared;
}

struct Input {
  fs::path typed;
  /// What its output is named after.
  fs::path namesake;
};

// The other files of an image are dropped, and a series whose slices were listed takes its folder's name.
std::vector<Input> distinct_images(const std::vector<std::string>& inputs, FolderIndex& index,
                                   const Context& context) {
  std::map<fs::path, Input> images;
  for (const std::string& input : inputs)
    images.try_emplace(absolute_name(input), input, absolute_name(input));
  std::map<fs::path, std::vector<Input*>> series_in;
  for (auto& [path, input] : images) {
    if (std::error_code unreadable; images.size() == 1 || !is_regular_file(path, unreadable)) continue;
    try {
      Index slices = 0;
      for (const fs::path& file : open_file(path, {}, context, &index).files) {
        const bool dropped = absolute_name(file) != path && images.erase(absolute_name(file)) > 0;
        slices += dropped && file.stem() != path.stem() && without_gzip(path).stem() != file.stem() ? 1 : 0;
      }
      if (slices > 0) series_in[path.parent_path()].push_back(&input);
    } catch (const Error&) {
      // Its own case will say what is wrong with it.
      context.check_stop();
    }
  }
  for (const auto& [folder, series] : series_in) {
    if (series.size() == 1) series[0]->namesake = folder;
  }
  return {std::from_range, std::views::values(images)};
}

void refuse_shared_outputs(const BatchPlan& plan, const std::string& remedy) {
  std::map<fs::path, fs::path> writer_of;
  for (const CaseFiles& one : plan.cases) {
    for (auto input = one.inputs.begin(); const fs::path& output : one.outputs) {
      if (const auto [other, is_new] = writer_of.emplace(output, *input); !is_new) {
        fail(ErrorCode::bad_argument, "{} and {} would both be written to {}; {}", other->second.string(),
             input->string(), output.string(), remedy);
      }
      ++input;
    }
  }
}

fs::path named_by(const std::string& pattern, const std::string& id, const std::string& role) {
  std::string name;
  for (std::string_view rest = pattern; !rest.empty();) {
    const bool is_id = rest.starts_with("{id}");
    const bool is_role = rest.starts_with("{role}");
    if (rest[0] == '{' && !is_id && !is_role)
      fail(ErrorCode::bad_argument, "the name {:?} has an unknown field; use {{id}} and {{role}}", pattern);
    name += is_id ? id : (is_role ? role : std::string(1, rest[0]));
    rest.remove_prefix(is_id ? 4 : (is_role ? 6 : 1));
  }
  const fs::path path(name);
  if (path.is_absolute() || std::ranges::contains(path, fs::path("..")))
    fail(ErrorCode::bad_argument, "the name {:?} leads out of the output folder; use one below it", pattern);
  can_store(path, DType::uint8);  // Refuses an unknown extension.
  return path;
}

// A table that was made on Windows has backslashes.
std::optional<fs::path> located(const fs::path& folder, std::string written) {
  std::error_code unreadable;
  if (!written.empty() && exists(folder / written, unreadable)) return normal_path(folder / written);
  std::ranges::replace(written, '\\', '/');
  if (!written.empty() && exists(folder / written, unreadable)) return normal_path(folder / written);
  return std::nullopt;
}

// A cell that starts with a folder which is there names a file too, though a missing one.
bool names_a_file(const std::string& cell, const fs::path& folder) {
  const std::size_t slash = cell.find_first_of("/\\");
  return located(folder, cell) ||
         (slash != std::string::npos && located(folder, cell.substr(0, slash + 1))) ||
         image_stem(cell) != normal_path(cell).filename();
}

// The open subject's own registration stands for each subject's.
void take_transforms_from_columns(const CaseTable& cases, const fs::path& folder, Pipeline& steps) {
  for_each_path(steps, [&](std::string& path, const Parameter& parameter) {
    if (parameter.type != ParameterType::transforms) return;
    const fs::path file = identity_of(path);
    for (const CaseTable::Row& row : cases.rows) {
      for (auto role = cases.roles.begin(); const std::string& cell : row.paths) {
        if (located(folder, cell).transform(identity_of) == file) path = '@' + *role;
        ++role;
      }
    }
  });
}

enum class Column { image, transform, unused };

Column use_of(const CaseTable& cases, std::size_t column, BatchPlan& plan) {
  const std::string& role = cases.roles[column];
  const fs::path folder = plan.request.table.parent_path();
  if (std::ranges::contains(transform_roles(plan.request.recipe.steps), role)) return Column::transform;
  const auto file = std::ranges::find_if(
      cases.rows, [&](const auto& row) { return names_a_file(row.paths[column], folder); });
  const std::optional<fs::path> path =
      file == cases.rows.end() ? std::nullopt : located(folder, file->paths[column]);
  if (file != cases.rows.end() && !(path && is_transform_file(*path))) return Column::image;
  plan.notices.emplace_back(NoticeCode::left_out,
                            text("{}: the column {} names {}, so it is left out", plan.request.table.string(),
                                 role, path ? "transforms that no step takes" : "no files"));
  return Column::unused;
}

std::vector<std::string> patterns_for(const std::vector<std::string>& roles, const BatchRequest& request) {
  for (const auto& [role, pattern] : request.names) {
    if (!role.empty() && !std::ranges::contains(roles, role))
      fail(ErrorCode::bad_argument, "a name is given for {:?}, which is no column of the table; use {}", role,
           either(roles));
  }
  std::vector<std::string> patterns;
  for (const std::string& role : roles) {
    const auto given = request.names.find(request.names.contains(role) ? role : "");
    patterns.push_back(given != request.names.end()
                           ? given->second
                           : "{id}/{role}" + (request.extension.empty() ? ".nii.gz" : extension_in(request)));
  }
  return patterns;
}

void list_images(BatchPlan& plan, const Context& context) {
  const BatchRequest& request = plan.request;
  const std::vector<Input> images = distinct_images(request.images, *plan.index, context);
  std::vector<std::string> namesakes;
  for (const Input& image : images) namesakes.push_back(image.namesake);
  const fs::path shared = shared_folder(namesakes);
  for (const auto& [typed, namesake] : images) {
    const fs::path below = request.keep_folders ? namesake.parent_path().lexically_relative(shared) : "";
    plan.cases.push_back(
        {typed,
         {typed},
         {normal_path(request.folder / below / output_name(namesake, extension_in(request)))}});
  }
  refuse_shared_outputs(
      plan, request.keep_folders ? "rename one" : "use " + option("keep-folders") + " to keep them apart");
}

void list_rows(BatchPlan& plan) {
  const fs::path& table = plan.request.table;
  const CaseTable cases = within(
      table.string(), [&] { return parse_case_table(InputFile(table).read_rest(max_case_table_bytes)); });
  plan.notices = about(table, cases.notices);
  if (plan.request.made_on)
    take_transforms_from_columns(cases, table.parent_path(), plan.request.recipe.steps);
  std::vector<Column> uses;
  plan.roles.clear();
  for (const std::string& role : cases.roles) {
    uses.push_back(use_of(cases, uses.size(), plan));
    if (uses.back() == Column::image) plan.roles.push_back(role);
  }
  if (plan.roles.empty())
    fail(ErrorCode::bad_file, "{}: no column names an image; paths are counted from the table's folder",
         table.string());
  const Words patterns = patterns_for(plan.roles, plan.request);
  Words missing;
  for (const CaseTable::Row& row : cases.rows) {
    CaseFiles& added = plan.cases.emplace_back(row.id);
    for (std::size_t i = 0; i < uses.size(); ++i) {
      if (uses[i] == Column::unused) continue;
      const fs::path input = located(table.parent_path(), row.paths[i]).value_or("");
      if (input.empty())
        missing.push_back(
            text("\n  line {}, {}: {:?}", row.line, cases.roles[i], row.paths[i].substr(0, 200)));
      if (uses[i] == Column::transform) {
        added.transforms[cases.roles[i]] = input;
        continue;
      }
      added.outputs.push_back(
          normal_path(plan.request.folder / named_by(patterns[added.inputs.size()], row.id, cases.roles[i])));
      added.inputs.push_back(input);
    }
  }
  if (!missing.empty()) {
    constexpr std::size_t most_named = 20;
    fail(ErrorCode::system, "{}: {} of its files {} missing; paths are counted from the table's folder:{}{}",
         table.string(), missing.size(), missing.size() == 1 ? "is" : "are",
         join(missing | std::views::take(most_named), ""), missing.size() > most_named ? "\n  and more" : "");
  }
  refuse_shared_outputs(plan, "put {id} in each name, and give each role its own");
}

}  // namespace

void list_cases(BatchPlan& plan, const Context& context) {
  const BatchRequest& request = plan.request;
  if (request.folder.empty())
    fail(ErrorCode::missing_argument, "{} is needed: the folder for the outputs", option("out-dir"));
  if (plan.has_table() != request.images.empty())
    fail(ErrorCode::bad_argument, "give either the images to read, or a table of them with {}",
         option("cases"));
  if (plan.has_table() ? request.keep_folders : !request.names.empty()) {
    fail(ErrorCode::bad_argument, "{} is for a batch {} a table of cases",
         option(plan.has_table() ? "keep-folders" : "name"), plan.has_table() ? "without" : "with");
  }
  plan.has_table() ? list_rows(plan) : list_images(plan, context);
}

}  // namespace voxscope
