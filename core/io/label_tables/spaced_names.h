#pragma once

#include "core/io/label_tables/text_rows.h"

namespace voxscope {

/// In a table with spaces between its columns and no header, a name may have spaces and numbers of its own.
/// This gives each row that starts with a label as two fields, the label and the name, and drops the others.
std::vector<TextRow> spaced_names(std::vector<TextRow> rows);

/// Makes one field of the `count` that start at `first`.
void join_fields(TextRow& row, std::size_t first, std::size_t count);

}  // namespace voxscope
