#include "core/base/table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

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
  if (const auto* count = std::get_if<Index>(&cell)) return std::to_string(*count);
  if (const auto* number = std::get_if<double>(&cell)) {
    // Many are whole, and those are far quicker to spell.
    if (*number != 0 && std::abs(*number) < 1e6 && *number == std::trunc(*number))
      return std::to_string(static_cast<Index>(*number));
    std::array<char, 16> digits{};
    return {digits.data(),
            std::to_chars(digits.begin(), digits.end(), *number, std::chars_format::general, 6).ptr};
  }
  const auto* words = std::get_if<std::string>(&cell);
  return words != nullptr ? *words : "";
}

std::string to_text(const Table& table) {
  const std::size_t columns = table.columns.size();
  std::vector<std::string> cells;
  cells.reserve(columns * (table.rows.size() + 1));
  for (const std::string& title : table.columns) cells.push_back(printable(title));
  for (const auto& row : table.rows) {
    for (std::size_t column = 0; column < columns; ++column)
      cells.push_back(printable(describe(row[column])));
  }
  std::vector<std::size_t> widths(columns);
  for (std::size_t i = 0; i < cells.size(); ++i)
    widths[i % columns] = std::max(widths[i % columns], cells[i].size());
  std::string lines;
  for (std::size_t first = 0; first < cells.size(); first += columns) {
    for (std::size_t column = 0; column < columns; ++column) {
      const std::string& cell = cells[first + column];
      if (table.rows.empty() || std::holds_alternative<std::string>(table.rows.back()[column])) {
        lines += text("{:<{}}  ", cell, widths[column]);
      } else {
        lines.append(widths[column] - cell.size(), ' ').append(cell).append("  ");
      }
    }
    lines.erase(lines.find_last_not_of(' ') + 1) += '\n';
  }
  return lines;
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
