#include "core/document/label_names.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/data/error.h"
#include "core/io/input_file.h"

namespace voxscope {
namespace {

using Fields = std::vector<std::string>;

// Quoted text stays whole. Runs of spaces are one separator.
Fields fields_of(std::string_view line, char separator) {
  Fields fields(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = separator == ' ' && line[i] == '\t' ? ' ' : line[i];
    if (letter == '"' && (quoted || trim(fields.back()).empty())) {
      const bool doubled = quoted && line.substr(i).starts_with("\"\"");
      if (doubled) fields.back() += line[i++];
      quoted = doubled || !quoted;
    } else if (letter != separator || quoted) {
      fields.back() += letter;
    } else if (separator != ' ' || !fields.back().empty()) {
      fields.emplace_back();
    }
  }
  for (std::string& field : fields) field = std::string(trim(field));
  return fields;
}

// The first that splits most lines, since a name may hold the later ones.
char separator_of(const std::vector<std::string_view>& lines) {
  for (const char separator : {'\t', ';', ','}) {
    const auto split_lines = std::ranges::count_if(
        lines, [&](std::string_view line) { return fields_of(line, separator).size() > 1; });
    if (2 * split_lines > std::ssize(lines)) return separator;
  }
  return ' ';
}

bool is_label(const std::string& field) {
  const std::optional<double> number = parse_number(field);
  return number && std::isfinite(*number) && *number == std::floor(*number);
}

bool is_words(const std::string& field) {
  return !field.empty() && !parse_number(field);
}

// The column that a header calls by one of `titles`, which are in order of preference.
std::optional<std::size_t> column_called(const Fields& header,
                                         std::initializer_list<std::string_view> titles) {
  for (const std::string_view title : titles) {
    const auto found = std::ranges::find(header, title, lowercase);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

struct Columns {
  std::optional<std::size_t> label;
  std::optional<std::size_t> name;
};

std::optional<std::pair<double, std::string>> entry_of(const Fields& fields, const Columns& columns,
                                                       char separator) {
  const auto column = [&](std::optional<std::size_t> named, bool (*suits)(const std::string&)) {
    if (named && *named < fields.size() && suits(fields[*named])) return fields.begin() + *named;
    return std::ranges::find_if(fields, suits);
  };
  const auto label = column(columns.label, is_label);
  const auto name = column(columns.name, is_words);
  if (label == fields.end() || name == fields.end() || (separator == ' ' && label != fields.begin()))
    return std::nullopt;
  // Between spaces, a name goes on up to the numbers that end the line.
  const auto end =
      separator == ' ' ? std::find_if(fields.rbegin(), fields.rend(), is_words).base() : name + 1;
  return std::pair(*parse_number(*label), join(std::ranges::subrange(name, end), " "));
}

}  // namespace

LabelNames parse_label_names(std::string_view table) {
  if (table.contains('\0')) fail(ErrorCode::bad_file, "is not UTF-8 text; save it as UTF-8");
  if (table.starts_with("\xef\xbb\xbf")) table.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!table.empty()) {
    const std::string_view line = table.substr(0, table.find_first_of("\r\n"));
    table.remove_prefix(std::min(line.size() + 1, table.size()));
    if (!trim(line).empty() && !trim(line).starts_with('#')) lines.push_back(line);
  }
  const char separator = separator_of(lines);
  LabelNames names;
  Columns columns;
  for (const std::string_view line : lines) {
    const Fields fields = fields_of(line, separator);
    if (const auto entry = entry_of(fields, columns, separator)) {
      const auto [known, is_new] = names.insert(*entry);
      if (known->second == entry->second) continue;
      fail(ErrorCode::bad_file, "label {} is called both {:?} and {:?}; keep one", entry->first,
           known->second, entry->second);
    }
    if (names.empty())
      columns = {column_called(fields, {"id", "label", "value", "index"}),
                 column_called(fields, {"name", "label"})};
  }
  if (names.empty()) fail(ErrorCode::bad_file, "no line has a label's number and its name");
  return names;
}

std::optional<std::filesystem::path> label_table_beside(const std::filesystem::path& image) {
  std::filesystem::path unpacked = image;
  if (lowercase(image.extension().string()) == ".gz") unpacked.replace_extension();
  for (const std::filesystem::path& stem : {unpacked, std::filesystem::path(unpacked).replace_extension()}) {
    for (const char* extension : {".txt", ".tsv", ".csv", ".ctbl"}) {
      std::filesystem::path table = stem.string() + extension;
      if (std::error_code unreadable; is_regular_file(table, unreadable)) return table;
    }
  }
  return std::nullopt;
}

LabelNames read_label_names(const std::filesystem::path& table) {
  constexpr Index max_bytes = Index{16} << 20;
  return within(table.string(), [&] { return parse_label_names(InputFile(table).read_rest(max_bytes)); });
}

}  // namespace voxscope
