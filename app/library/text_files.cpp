#include "app/library/text_files.h"

#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/files/input_file.h"
#include "core/io/files/output_file.h"
#include "core/io/label_tables/text_rows.h"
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

std::string image_stem(const std::filesystem::path& file) {
  const std::string name = normal_path(file).filename();
  std::size_t longest = 0;
  for (const FileType& type : file_types()) {
    for (const std::string& extension : type.extensions) {
      if (lowercase(name).ends_with(extension)) longest = std::max(longest, extension.size());
    }
  }
  return name.substr(0, name.size() - longest);
}

void check_transform_output(const std::filesystem::path& path) {
  if (path.extension() != ".tfm" && path.extension() != ".txt")
    fail(ErrorCode::bad_argument, "{}: a transform is saved as text; use a name that ends in .tfm or .txt",
         path.string());
}

void save_transform(const Geometry& motion, const ImageInfo& image, const std::filesystem::path& path,
                    Overwrite overwrite) {
  check_transform_output(path);
  const int rank = image.size[2] == 1 && !image.oriented ? 2 : 3;
  const Geometry pull = inverse_of(motion);
  Numbers parameters;
  for (int cell = 0; cell < rank * rank; ++cell)
    parameters.push_back(pull.axes[cell % rank][cell / rank] + 0.0);
  for (int axis = 0; axis < rank; ++axis) parameters.push_back(pull.origin[axis] + 0.0);
  save_text(text("#Insight Transform File V1.0\n#Transform 0\nTransform: AffineTransform_double_{0}_{0}\n"
                 "Parameters: {1}\nFixedParameters: {2}\n",
                 rank, join(parameters, " "), join(Numbers(rank), " ")),
            path, overwrite);
}

namespace {

// Empty unless every row has a label and a number. A header may say where, by the titles old and new.
Words pairs_in(std::span<const TextRow> rows) {
  if (rows.empty()) return {};
  const auto& titles = rows[0].fields;
  const auto titled = [&](const Words& starts) -> std::size_t {
    return std::ranges::find_if(titles,
                                [&](const auto& title) {
                                  return std::ranges::any_of(starts, [&](const std::string& start) {
                                    return (lowercase(title.words) + ' ').starts_with(start);
                                  });
                                }) -
           titles.begin();
  };
  const bool has_header =
      std::ranges::none_of(titles, [](const auto& title) { return parse_number(title.words).has_value(); });
  std::size_t anew = has_header ? titled({"new", "to ", "target"}) : titles.size();
  std::size_t old = titled({"old", "from", "source"});
  if (titles.size() == 2) {
    anew = anew == 0 || (has_header && old == 1) ? 0 : 1;
    old = 1 - anew;
  }
  Words pairs;
  for (const TextRow& row : rows.subspan(has_header ? 1 : 0)) {
    if (row.fields.size() > titles.size() || std::max(old, anew) >= row.fields.size() ||
        !parse_number(row.fields[anew].words))
      return {};
    pairs.push_back(row.fields[old].words + '=' + row.fields[anew].words);
  }
  return pairs;
}

}  // namespace

std::string load_pairs(const std::filesystem::path& path) {
  return within(path.string(), [&] {
    const std::string bytes = InputFile(path).read_rest(max_json_bytes);
    const std::string_view table = utf8_text(bytes);
    for (const char separator : {'\t', ';', ',', '=', ' '}) {
      std::vector<TextRow> rows = text_rows(table, separator);
      for (TextRow& row : rows) {
        while (!row.fields.empty() && row.fields.back().words.empty()) row.fields.pop_back();
      }
      std::erase_if(rows, [](const TextRow& row) { return row.comment || row.fields.empty(); });
      if (const Words pairs = pairs_in(rows); !pairs.empty()) return join(pairs, ",");
    }
    fail(ErrorCode::bad_file,
         "it is no table of labels; give each line a label and its new number, such as 3,1, or call two "
         "columns old and new");
  });
}

Json load_json(const std::filesystem::path& path) {
  return within(path.string(), [&] { return parse_json(InputFile(path).read_rest(max_json_bytes)); });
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
