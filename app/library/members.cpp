#include "app/library/members.h"

#include <algorithm>

namespace voxscope {

Table member_table(const std::vector<Member>& members) {
  Table table{.columns = {"member", "description", "modality", "size", "frames", "files", "problem"}};
  const auto words = [](const std::string& given) { return given.empty() ? Cell() : Cell(given); };
  for (const Member& member : members) {
    table.rows.push_back({member.name, words(member.description), words(member.modality),
                          words(member.header ? describe_size(member.header->size) : ""),
                          member.header ? Cell(member.header->frames) : Cell(), member.files,
                          words(member.problem)});
  }
  for (Index column = std::ssize(table.columns) - 1; column > 0; --column) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return row[column] != Cell(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

}  // namespace voxscope
