#pragma once

#include "core/base/table.h"
#include "core/io/image_file.h"

namespace voxscope {

/// A row for each. A column that would be empty is left out.
Table member_table(const std::vector<Member>& members);

}  // namespace voxscope
