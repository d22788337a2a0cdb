#pragma once

#include <optional>

#include "core/io/label_tables/text_rows.h"

// Which columns of a table hold the labels and their names.
namespace voxscope {

struct LabelColumns {
  std::size_t label = 0;
  std::size_t name = 0;
};

/// The whole number that a field holds.
std::optional<double> label_in(const TextField& field);

/// Such as #ff0000 or rgb(255, 0, 0).
bool is_colour_code(const TextField& field);

/// Whether a row has a title that is known for labels or names, and no number.
bool is_header(const TextRow& row);

/// The column whose title best says that it holds names.
std::optional<std::size_t> titled_name_column(const TextRow& header);

/// By the titles of `header`, which may have no fields, and then by what `rows` hold. Refuses to guess
/// between two columns of numbers.
LabelColumns label_columns(const TextRow& header, const std::vector<TextRow>& rows);

}  // namespace voxscope
