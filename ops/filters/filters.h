#pragma once

#include <string>
#include <vector>

#include "core/pipeline/filter_spec.h"

namespace [[gnu::visibility("default")]] voxscope {

/// Every filter, in the order that help and menus list them.
const std::vector<FilterSpec>& all_filters();

/// Refuses an unknown id, naming the nearest.
const FilterSpec& filter_named(std::string_view id);

}  // namespace voxscope
