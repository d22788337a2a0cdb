#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <variant>
#include <vector>

#include "core/base/index.h"

namespace [[gnu::visibility("default")]] voxscope {

/// Empty, a count, a measurement or text.
using Cell = std::variant<std::monostate, Index, double, std::string>;

struct Table {
  /// Also the keys of its JSON, so in lower case with the unit last: "volume_mm3".
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// A cell for people: measurements have six significant digits.
std::string describe(const Cell& cell);

/// Aligned columns for a terminal.
std::string to_text(const Table& table);

/// With full precision. Text is quoted, and cannot turn into a formula in a spreadsheet.
std::string to_csv(const Table& table);

/// Keys stay in the order they were written.
using Json = nlohmann::ordered_json;

/// Indented, with a final line break. NaN and infinity become null.
std::string to_text(const Json& json);

/// A list with one object for each row.
Json to_json(const Table& table);

}  // namespace voxscope
