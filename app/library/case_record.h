#pragma once

#include <optional>

#include "app/library/batch_plan.h"
#include "core/pipeline/json.h"

// A batch keeps a record of each finished case in a hidden folder among its outputs. It says what the case
// was made from, so a rerun can tell whether it still holds, and what was found, so a rerun can say that
// again.
namespace voxscope {

/// Stands for the content of some files, wherever they are and whatever their dates.
std::string checksum_of(const std::vector<std::filesystem::path>& files, const Context& context);
std::string checksum_of_text(std::string_view words);

/// A file or folder of the case's own, beside its record.
std::filesystem::path case_file(const BatchPlan& plan, const Case& one, const std::string& ending);

/// Absent if there is none, or if it is damaged.
std::optional<Json> read_record(const BatchPlan& plan, const Case& one);
void write_record(const BatchPlan& plan, const Case& one, const Json& record);

}  // namespace voxscope
