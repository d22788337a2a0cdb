#include "core/io/label_tables/spaced_names.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/data/dtype.h"
#include "core/data/error.h"
#include "core/io/label_tables/label_columns.h"

namespace voxscope {
namespace {

using Rows = std::vector<TextRow*>;

constexpr std::size_t colour_numbers = 3;

bool is_number(const TextField& field) {
  return !field.quoted && parse_number(field.words);
}

// The numbers that end a row, short of its label and one field for the name.
std::size_t last_numbers(const TextRow& row) {
  return std::ranges::distance(row.fields | std::views::drop(2) | std::views::reverse |
                               std::views::take_while(is_number));
}

std::string words_between(const TextRow& row, std::size_t begin, std::size_t end) {
  return join(std::span(row.fields).subspan(begin, end - begin) | std::views::transform(&TextField::words),
              " ");
}

std::size_t distinct_names(const Rows& rows, std::size_t dropped) {
  std::set<std::string> names;
  for (const TextRow* row : rows) names.insert(words_between(*row, 1, row->fields.size() - dropped));
  return names.size();
}

// Whether the one number that ends every row is a code, as in "1 Precentral_L 2001", or part of the name.
bool ends_in_code(const Rows& rows) {
  constexpr std::size_t long_table = 20;
  std::set<double> numbers;
  for (const TextRow* row : rows) numbers.insert(*parse_number(row->fields.back().words));
  const auto has_underscore = [](const TextRow* row) { return row->fields[1].words.contains('_'); };
  if (std::ranges::any_of(rows, has_underscore)) return true;
  if (distinct_names(rows, 1) < distinct_names(rows, 0)) return false;
  if (rows.size() > long_table || *numbers.rbegin() >= 100) return true;
  const TextRow& row = *rows.front();
  fail(ErrorCode::bad_file, "line {}: the name could be {:?} or {:?}; put the names in quotes", row.line,
       words_between(row, 1, row.fields.size() - 1), words_between(row, 1, row.fields.size()));
}

// A column is in every row, so only the numbers that all the rows end in are dropped.
void drop_columns(const Rows& rows) {
  if (rows.empty()) return;
  std::size_t dropped = SIZE_MAX;
  for (const TextRow* row : rows) dropped = std::min(dropped, last_numbers(*row));
  if (dropped == 1) {
    dropped = ends_in_code(rows) ? 1 : 0;
  } else if (dropped > 1 && dropped != colour_numbers) {
    // "1 Lobule 1 255 0 0" and "2 Lobule 2 0 255 0", but not a name given twice in a long table.
    if (2 * distinct_names(rows, dropped) <= distinct_names(rows, dropped - 1) &&
        std::ranges::all_of(rows, [&](const TextRow* row) {
          const std::optional<double> number = label_in(row->fields[row->fields.size() - dropped]);
          return number > 0 && number < 100;
        })) {
      --dropped;
    }
  }
  for (TextRow* row : rows) row->fields.resize(row->fields.size() - dropped);
}

// Leaves the label, the name and any numbers after it.
void drop_extras(TextRow& row) {
  std::vector<TextField>& fields = row.fields;
  const auto is_remark = [](const TextField& field) {
    return !field.quoted && (field.words == "#" || is_colour_code(field));
  };
  fields.erase(std::find_if(fields.begin() + 2, fields.end(), is_remark), fields.end());
  const auto name = std::find_if_not(fields.begin() + 1, fields.end(), is_number);
  if (name == fields.end()) return;
  // ITK-SNAP has the colour before the name.
  const bool quoted = name->quoted;
  if (quoted || name - fields.begin() > Index{colour_numbers}) fields.erase(fields.begin() + 1, name);
  if (quoted) fields.resize(2);
}

}  // namespace

std::vector<TextRow> spaced_names(std::vector<TextRow> rows) {
  std::erase_if(rows, [](const TextRow& row) { return row.fields.size() < 2 || !label_in(row.fields[0]); });
  // Numbers alone are some other table, such as a transform, unless they are a label, a name and RGBA.
  const auto may_be_named = [](const TextRow& row) {
    return row.fields.size() == 6 || !std::ranges::all_of(row.fields, is_number);
  };
  if (std::ranges::none_of(rows, may_be_named)) return {};
  Rows coloured;
  Rows plain;
  for (TextRow& row : rows) {
    drop_extras(row);
    (last_numbers(row) >= colour_numbers ? coloured : plain).push_back(&row);
  }
  drop_columns(coloured);
  drop_columns(plain);
  for (TextRow& row : rows) join_fields(row, 1, row.fields.size() - 1);
  return rows;
}

void join_fields(TextRow& row, std::size_t first, std::size_t count) {
  row.fields[first].words = words_between(row, first, first + count);
  row.fields.erase(row.fields.begin() + first + 1, row.fields.begin() + first + count);
}

}  // namespace voxscope
