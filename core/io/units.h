#pragma once

#include <optional>
#include <string_view>

namespace voxscope {

/// The size of a unit, in any of the ways that headers spell it. Nothing if it is not a unit of that kind.
std::optional<double> millimetres_in(std::string_view unit);
std::optional<double> seconds_in(std::string_view unit);

}  // namespace voxscope
