#include "core/base/table.h"

#include <nlohmann/json.hpp>

namespace voxscope {

std::string to_text(const Json& json) {
  // A file name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json to_json(const Table& table) {
  Json rows = Json::array();
  for (const std::vector<Cell>& row : table.rows) {
    Json& object = rows.emplace_back(Json::object());
    for (std::size_t column = 0; column < row.size(); ++column) {
      Json& field = object[table.columns[column]];
      std::visit(
          [&]<class T>(const T& cell) {
            if constexpr (!std::is_same_v<T, std::monostate>) field = cell;
          },
          row[column]);
    }
  }
  return rows;
}

}  // namespace voxscope
