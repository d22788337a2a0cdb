#include "core/base/table.h"

#include <algorithm>

#include "core/base/text.h"

namespace voxscope {
namespace {

std::string csv_field(const Cell& cell) {
  if (const auto* number = std::get_if<double>(&cell)) return text("{}", *number);
  const auto* words = std::get_if<std::string>(&cell);
  if (words == nullptr) return describe(cell);
  std::string field = words->find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : *words) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace

std::string describe(const Cell& cell) {
  if (const auto* count = std::get_if<Index>(&cell)) return text("{}", *count);
  if (const auto* number = std::get_if<double>(&cell)) return text("{:.6g}", *number);
  const auto* words = std::get_if<std::string>(&cell);
  return words != nullptr ? *words : "";
}

std::string to_text(const Table& table) {
  std::vector<std::vector<Cell>> rows{{table.columns.begin(), table.columns.end()}};
  rows.append_range(table.rows);
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, printable(describe(row[column])).size());
    const bool is_text = std::holds_alternative<std::string>(rows.back()[column]);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string cell = printable(describe(rows[row][column]));
      lines[row] += is_text ? text("{:<{}}  ", cell, width) : text("{:>{}}  ", cell, width);
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return join(lines, "\n") + '\n';
}

std::string to_csv(const Table& table) {
  std::string csv = join(table.columns, ",") + '\n';
  for (const auto& row : table.rows) {
    std::vector<std::string> fields;
    for (const Cell& cell : row) fields.push_back(csv_field(cell));
    csv += join(fields, ",") + '\n';
  }
  return csv;
}

}  // namespace voxscope
