#include "core/document/case_table.h"

#include <algorithm>
#include <map>
#include <span>

#include "core/data/error.h"
#include "core/io/label_tables/text_rows.h"

namespace voxscope {
namespace {

constexpr std::size_t max_roles = 32;
constexpr std::size_t max_id_bytes = 200;

std::vector<std::string> titles_of(const TextRow& row) {
  std::vector<std::string> titles;
  for (const TextField& field : row.fields) {
    titles.push_back(lowercase(field.words));
    std::ranges::replace(titles.back(), ' ', '_');
  }
  return titles;
}

bool is_header(const TextRow& row) {
  return row.fields.size() > 1 && std::ranges::contains(titles_of(row), "id");
}

// The header, and all below it.
std::vector<TextRow> rows_of(std::string_view table) {
  for (const char separator : {'\t', ';', ','}) {
    std::vector<TextRow> rows = text_rows(table, separator);
    rows.erase(rows.begin(), std::ranges::find_if(rows, is_header));
    if (!rows.empty()) return rows;
  }
  fail(ErrorCode::bad_file,
       "no line is a header with the column id and a column for each image; start the table with one such as "
       "id,image,labels");
}

std::string_view field_of(const TextRow& row, std::size_t column) {
  return column < row.fields.size() ? std::string_view(row.fields[column].words) : "";
}

// Spreadsheets leave empty columns, and R and pandas number the rows.
bool is_filler(const std::string& title, std::size_t column, std::span<const TextRow> rows) {
  const auto all = [&](const auto& test) {
    return std::ranges::all_of(rows, [&](const TextRow& row) { return test(field_of(row, column)); });
  };
  if (title.empty() && all([](std::string_view words) { return words.empty(); })) return true;
  return column == 0 && all([](std::string_view words) { return parse_number(words).has_value(); });
}

std::vector<std::size_t> role_columns(const std::vector<std::string>& titles, std::span<const TextRow> rows) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < titles.size(); ++column) {
    const std::string& title = titles[column];
    if (!title.empty() && std::ranges::count(titles, title) > 1)
      fail(ErrorCode::bad_file, "two columns are called {:?}; rename one", title);
    if (title == "id" || is_filler(title, column, rows)) continue;
    if (title.empty() ||
        title.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
      fail(ErrorCode::bad_file,
           "column {} is called {:?}; name it with letters, digits, - and _, since files are named after it",
           column + 1, title.substr(0, 40));
    }
    columns.push_back(column);
  }
  if (columns.empty() || columns.size() > max_roles)
    fail(ErrorCode::bad_file, "it has {} columns of images; give 1 to {}", columns.size(), max_roles);
  return columns;
}

void check_id(const std::string& id) {
  if (id.empty()) fail(ErrorCode::bad_file, "the id is empty; give every case one");
  if (id.starts_with('.') || id.size() > max_id_bytes || id.find_first_of("/\\\n\t") != std::string::npos ||
      printable(id) != id) {
    fail(ErrorCode::bad_file,
         "the id {:?} cannot name a file; use at most {} letters, with no slash and no dot first",
         id.substr(0, 40), max_id_bytes);
  }
}

}  // namespace

CaseTable parse_case_table(std::string_view table) {
  std::vector<TextRow> rows = rows_of(utf8_text(table));
  std::vector<std::string> titles = titles_of(rows.front());
  CaseTable cases;
  std::erase_if(rows, [&](const TextRow& row) {
    if (row.unclosed) fail(ErrorCode::bad_file, "line {}: a quote is never closed", row.line);
    const bool is_case = row.comment && !is_header(row) && row.fields.size() >= titles.size();
    if (is_case)
      cases.notices.emplace_back(NoticeCode::left_out,
                                 text("line {} starts with #, so it is left out", row.line));
    return row.comment || titles_of(row) == titles;
  });
  if (rows.empty()) fail(ErrorCode::bad_file, "it has a header and no case");
  // R's write.table gives its row numbers no title at all.
  const auto has_untitled_number = [&](const TextRow& row) {
    return row.fields.size() == titles.size() + 1 && parse_number(field_of(row, 0)) &&
           !row.fields.back().words.empty();
  };
  if (std::ranges::all_of(rows, has_untitled_number)) titles.emplace(titles.begin());

  const std::vector<std::size_t> columns = role_columns(titles, rows);
  for (const std::size_t column : columns) cases.roles.push_back(titles[column]);
  // Many disks do not tell capitals from small letters.
  std::map<std::string, int> line_of;
  for (const TextRow& row : rows) {
    within(text("line {}", row.line), [&] {
      CaseTable::Row& added = cases.rows.emplace_back(
          row.line, std::string(field_of(row, std::ranges::find(titles, "id") - titles.begin())));
      check_id(added.id);
      if (const auto [first, is_new] = line_of.emplace(lowercase(added.id), row.line); !is_new)
        fail(ErrorCode::bad_file, "the id {:?} is repeated from line {}; give each case its own", added.id,
             first->second);
      for (std::size_t extra = titles.size(); extra < row.fields.size(); ++extra) {
        if (!field_of(row, extra).empty())
          fail(ErrorCode::bad_file,
               "it has more fields than the header's {}; put quotes around a path that holds the separator",
               titles.size());
      }
      for (const std::size_t column : columns) added.paths.emplace_back(field_of(row, column));
    });
  }
  return cases;
}

}  // namespace voxscope
