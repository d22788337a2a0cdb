#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "core/base/table.h"

namespace voxscope {

/// Keys stay in the order they were written.
using Json = nlohmann::ordered_json;

/// Indented, with a final line break. NaN and infinity become null.
std::string to_text(const Json& json);

/// A list with one object for each row.
Json to_json(const Table& table);

}  // namespace voxscope
