#include "core/io/label_tables/label_names.h"

#include <algorithm>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/files/input_file.h"
#include "core/io/label_tables/label_columns.h"
#include "core/io/label_tables/spaced_names.h"

namespace voxscope {
namespace {

struct Sheet {
  char separator = ' ';
  /// Without fields if there is none.
  TextRow header;
  std::vector<TextRow> rows;
};

bool has_label(const TextRow& row) {
  return !row.comment && row.fields.size() > 1 &&
         std::ranges::any_of(row.fields, [](const TextField& field) { return label_in(field).has_value(); });
}

bool has_digit(const TextRow& row) {
  return !row.comment && std::ranges::any_of(row.fields, [](const TextField& field) {
    return field.words.find_first_of("0123456789") != std::string::npos;
  });
}

// Drops what stands between a label and its name in "1 = liver", "1: liver" and "1 - liver".
void drop_joining_mark(TextRow& row) {
  std::vector<TextField>& fields = row.fields;
  const std::string first = fields[0].words;
  const std::size_t mark = first.find_first_of("=:");
  if (mark != std::string::npos && label_in({first.substr(0, mark)})) {
    fields[0].words.resize(mark);
    fields.insert(fields.begin() + 1, {first.substr(mark)});
  }
  if (fields.size() < 2 || fields[1].quoted || !label_in(fields[0])) return;
  std::string& second = fields[1].words;
  if (fields.size() > 2 && std::ranges::contains(std::array{"=", ":", "-", "–", "->", "=>"}, second)) {
    fields.erase(fields.begin() + 1);
  } else if (second.size() > 1 && (second[0] == '=' || second[0] == ':') && !parse_number(second.substr(1))) {
    second.erase(0, 1);
  }
}

// The first separator that sets a number apart in most rows that have one, since a name may hold the later
// ones.
Sheet split_up(std::string_view table) {
  for (const char separator : {'\t', ';', ',', '|'}) {
    std::vector<TextRow> rows = text_rows(table, separator);
    const Index labelled = std::ranges::count_if(rows, has_label);
    if (labelled > 0 && 2 * labelled >= std::ranges::count_if(rows, has_digit))
      return {.separator = separator, .rows = std::move(rows)};
  }
  Sheet spaced{.rows = text_rows(table, ' ')};
  std::ranges::for_each(spaced.rows, drop_joining_mark);
  return spaced;
}

// Takes the header out of the rows, and drops comments, titles and whatever else has no number.
void find_header(Sheet& sheet) {
  std::vector<TextRow>& rows = sheet.rows;
  const bool spaced = sheet.separator == ' ';
  auto first = std::ranges::find_if(rows, [&](const TextRow& row) {
    return has_label(row) && (!spaced || label_in(row.fields[0]) || row.fields[0].quoted);
  });
  // Notes above a header may hold numbers too.
  const auto header =
      std::ranges::find_if(rows, [](const TextRow& row) { return !row.comment && is_header(row); });
  if (!spaced && header > first && rows.end() - header > header - first && header != rows.end())
    first = std::find_if(header, rows.end(), has_label);
  if (first == rows.end()) return rows.clear();
  for (auto row = rows.begin(); row != first; ++row) {
    const bool fits = !spaced && row->fields.size() == first->fields.size();
    if (row->comment ? fits && is_header(*row) : is_header(*row) || (fits && !is_header(sheet.header)))
      sheet.header = *row;
  }
  rows.erase(rows.begin(), first);
  std::erase_if(rows, std::not_fn(has_label));
}

bool is_ragged(const std::vector<TextRow>& rows) {
  return std::ranges::any_of(rows,
                             [&](const TextRow& row) { return row.fields.size() != rows[0].fields.size(); });
}

// Several tabs in a row may only be there to line the columns up.
void drop_padding(Sheet& sheet) {
  const auto is_empty = [](const TextField& field) { return field.words.empty(); };
  std::vector<TextRow> packed = sheet.rows;
  for (TextRow& row : packed) std::erase_if(row.fields, is_empty);
  if (!is_ragged(sheet.rows) || is_ragged(packed) || !has_label(packed[0])) return;
  sheet.rows = std::move(packed);
  std::erase_if(sheet.header.fields, is_empty);
}

// R's write.table gives its column of row numbers no title.
void title_row_numbers(Sheet& sheet) {
  const auto is_numbered = [&](const TextRow& row) {
    return row.fields.size() == sheet.header.fields.size() + 1 && label_in(row.fields[0]) &&
           (row.fields[0].quoted || label_in(row.fields[1]) ||
            (titled_name_column(sheet.header) == 0 && label_in(row.fields.back())));
  };
  if (std::ranges::all_of(sheet.rows, is_numbered)) sheet.header.fields.emplace(sheet.header.fields.begin());
}

// Between spaces, the fields that a row has beyond the header's belong to its name. False if that does not
// fit.
bool fit_to_header(Sheet& sheet) {
  const std::optional<std::size_t> name = titled_name_column(sheet.header);
  const std::size_t width = sheet.header.fields.size();
  if (!name) return false;
  std::vector<TextRow> rows = sheet.rows;
  for (TextRow& row : rows) {
    if (row.fields.size() < width) return false;
    join_fields(row, *name, row.fields.size() - width + 1);
  }
  sheet.rows = std::move(rows);
  return true;
}

LabelColumns arrange(Sheet& sheet) {
  if (sheet.separator == '\t') drop_padding(sheet);
  title_row_numbers(sheet);
  if (sheet.separator != ' ' || fit_to_header(sheet)) return label_columns(sheet.header, sheet.rows);
  sheet.header = {};
  sheet.rows = spaced_names(std::move(sheet.rows));
  return {.label = 0, .name = 1};
}

bool is_total(const TextField& field) {
  std::string words = lowercase(field.words);
  if (words.ends_with(':')) words.pop_back();
  return words == "total" || words == "totals" || words == "grand total" || words == "sum";
}

void check_row(const TextRow& row, const Sheet& sheet, const LabelColumns& columns) {
  const std::string& label = row.fields[columns.label].words;
  if (!label_in(row.fields[columns.label]) && label.find_first_of("0123456789") == 0)
    fail(ErrorCode::bad_file, "line {}: the label {:?} is not a whole number; write it in digits alone",
         row.line, label);
  const std::size_t width = sheet.header.fields.size();
  if (width > 0 && row.fields.size() > width && !row.fields.back().words.empty()) {
    fail(ErrorCode::bad_file, "line {} has {} columns, and the header {}; put a name with {:?} in quotes",
         row.line, row.fields.size(), width, sheet.separator);
  }
}

}  // namespace

LabelNames parse_label_names(std::string_view table) {
  Sheet sheet = split_up(utf8_text(table));
  if (!sheet.rows.empty() && sheet.rows.back().unclosed)
    fail(ErrorCode::bad_file, "line {}: a quote is never closed; close it", sheet.rows.back().line);
  find_header(sheet);
  if (sheet.rows.size() > 1 && std::ranges::any_of(sheet.rows.back().fields, is_total)) sheet.rows.pop_back();
  const LabelColumns columns = arrange(sheet);
  LabelNames names;
  for (const TextRow& row : sheet.rows) {
    if (row.fields.size() <= std::max(columns.label, columns.name)) continue;
    check_row(row, sheet, columns);
    const std::optional<double> label = label_in(row.fields[columns.label]);
    const std::string& name = row.fields[columns.name].words;
    if (!label || name.empty()) continue;
    if (const std::string& known = names.emplace(*label, name).first->second; known != name)
      fail(ErrorCode::bad_file, "label {} is called both {:?} and {:?}; keep one", *label, known, name);
  }
  if (names.empty()) fail(ErrorCode::bad_file, "no line has a label's number and its name");
  return names;
}

std::optional<std::filesystem::path> label_table_beside(const std::filesystem::path& image) {
  const std::filesystem::path unpacked = without_gzip(image);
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
