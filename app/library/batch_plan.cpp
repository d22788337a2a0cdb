#include "app/library/batch_plan.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/document/case_table.h"
#include "core/io/files/input_file.h"
#include "core/io/image_file.h"
#include "core/pipeline/parameter.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

// With its dot, if one is given.
std::string extension_in(const BatchLayout& layout) {
  if (layout.extension.empty()) return "";
  const std::string extension = layout.extension.starts_with('.') ? layout.extension : '.' + layout.extension;
  can_store("output" + extension, DType::uint8);  // Refuses an unknown one.
  return extension;
}

std::string output_name(const fs::path& input, const std::string& extension) {
  const std::string file_name = input.filename();
  const std::string fallback = extension.empty() ? ".nii.gz" : extension;
  if (std::error_code unreadable; fs::is_directory(input, unreadable)) return file_name + fallback;
  for (const FileType& type : file_types()) {
    for (const std::string& known : type.extensions) {
      if (!lowercase(file_name).ends_with(known)) continue;
      return type.writable && extension.empty()
                 ? file_name
                 : file_name.substr(0, file_name.size() - known.size()) + fallback;
    }
  }
  return file_name + fallback;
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
      for (const fs::path& file : index.open(path, {}, context).files) {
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
  for (const Case& one : plan.cases) {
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

// Such as an age, a site or remarks. A word of its own in each row could be the name of a file that is
// missing.
bool holds_facts(const CaseTable& cases, std::size_t column, const fs::path& folder) {
  std::set<std::string> words;
  bool unlike_names = false;
  for (const CaseTable::Row& row : cases.rows) {
    const std::string& cell = row.paths[column];
    const bool is_number = parse_number(cell).has_value();
    const bool is_path =
        cell.find_first_of("/\\") != std::string::npos || fs::path(cell).extension().string().size() > 1;
    if ((is_path && !is_number) || located(folder, cell)) return false;
    unlike_names |= !cell.empty() && (is_number || cell.contains(' ') || !words.insert(cell).second);
  }
  return unlike_names;
}

CaseTable without_facts(CaseTable cases, const fs::path& folder) {
  for (std::size_t column = cases.roles.size(); column-- > 0 && cases.roles.size() > 1;) {
    if (!holds_facts(cases, column, folder)) continue;
    cases.warnings.push_back(text("the column {} names no files, so it is left out", cases.roles[column]));
    cases.roles.erase(cases.roles.begin() + column);
    for (CaseTable::Row& row : cases.rows) row.paths.erase(row.paths.begin() + column);
  }
  return cases;
}

std::vector<std::string> patterns_for(const std::vector<std::string>& roles, const BatchLayout& layout) {
  for (const auto& [role, pattern] : layout.names) {
    if (!role.empty() && !std::ranges::contains(roles, role))
      fail(ErrorCode::bad_argument, "a name is given for {:?}, which is no column of the table; use {}", role,
           either(roles));
  }
  std::vector<std::string> patterns;
  for (const std::string& role : roles) {
    const auto given = layout.names.find(layout.names.contains(role) ? role : "");
    patterns.push_back(given != layout.names.end()
                           ? given->second
                           : "{id}/{role}" + (layout.extension.empty() ? ".nii.gz" : extension_in(layout)));
  }
  return patterns;
}

}  // namespace

BatchPlan plan_files(const std::vector<std::string>& inputs, const BatchLayout& layout,
                     const Context& context) {
  BatchPlan plan{layout.folder};
  const std::vector<Input> images = distinct_images(inputs, *plan.index, context);
  std::vector<std::string> namesakes;
  for (const Input& image : images) namesakes.push_back(image.namesake);
  const fs::path shared = shared_folder(namesakes);
  for (const auto& [typed, namesake] : images) {
    const fs::path below = layout.keep_folders ? namesake.parent_path().lexically_relative(shared) : "";
    plan.cases.push_back(
        {typed, {typed}, {normal_path(layout.folder / below / output_name(namesake, extension_in(layout)))}});
  }
  refuse_shared_outputs(
      plan, layout.keep_folders ? "rename one" : "use " + option("keep-folders") + " to keep them apart");
  return plan;
}

BatchPlan plan_cases(const fs::path& table, const BatchLayout& layout) {
  const CaseTable cases = within(table.string(), [&] {
    return without_facts(parse_case_table(InputFile(table).read_rest(max_case_table_bytes)),
                         table.parent_path());
  });
  const std::vector<std::string> patterns = patterns_for(cases.roles, layout);
  BatchPlan plan{.folder = layout.folder, .roles = cases.roles};
  plan.files.reads(table);
  for (const std::string& warning : cases.warnings) plan.warnings.push_back(table.string() + ": " + warning);
  std::vector<std::string> missing;
  for (const CaseTable::Row& row : cases.rows) {
    Case& added = plan.cases.emplace_back(row.id);
    for (std::size_t i = 0; i < cases.roles.size(); ++i) {
      const std::optional<fs::path> input = located(table.parent_path(), row.paths[i]);
      if (!input)
        missing.push_back(
            text("\n  line {}, {}: {:?}", row.line, cases.roles[i], row.paths[i].substr(0, 200)));
      added.inputs.push_back(input.value_or(""));
      added.outputs.push_back(normal_path(layout.folder / named_by(patterns[i], row.id, cases.roles[i])));
    }
  }
  if (!missing.empty()) {
    constexpr std::size_t most_named = 20;
    fail(ErrorCode::system,
         "{}: {} of its files {} missing; every column but id holds paths, counted from the table's "
         "folder:{}{}",
         table.string(), missing.size(), missing.size() == 1 ? "is" : "are",
         join(missing | std::views::take(most_named), ""), missing.size() > most_named ? "\n  and more" : "");
  }
  refuse_shared_outputs(plan, "put {id} in each name, and give each role its own");
  return plan;
}

std::vector<Case> shard_of(const std::vector<Case>& cases, const std::string& shard) {
  const std::vector<std::string_view> parts = split(shard, '/');
  const double count = parts.size() == 2 ? parse_number(parts[1]).value_or(0) : 0;
  const double number = parts.size() == 2 ? parse_number(parts[0]).value_or(-1) : -1;
  if (!Range::counting(1, 1e9).contains(count) || !Range::counting(0, count).contains(number)) {
    fail(ErrorCode::bad_argument, "shard is {}; use I/N with I from 1 to N, such as 3/10", shard);
  }
  const auto step = static_cast<std::size_t>(count);
  std::vector<Case> mine;
  for (std::size_t i = (static_cast<std::size_t>(number) + step - 1) % step; i < cases.size(); i += step)
    mine.push_back(cases[i]);
  return mine;
}

}  // namespace voxscope
