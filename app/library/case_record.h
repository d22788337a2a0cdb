#pragma once

#include <optional>

#include "app/library/batch.h"
#include "core/pipeline/json.h"

// A batch keeps a record of each finished case in a hidden folder among its outputs. It says what the case
// was made from, so a rerun can tell whether it still holds, and what was found, so a rerun can say that
// again.
namespace voxscope {

/// Stands for the content of some files, wherever they are and whatever their dates.
std::string checksum_of(const std::vector<std::filesystem::path>& files, const Context& context);
std::string checksum_of_text(std::string_view words);

/// All that the image at `path` is read from, with its table of names.
std::vector<std::filesystem::path> files_of(const ImageFile& image, const std::filesystem::path& path);

/// How records name an output, wherever the batch's folder is moved.
std::string name_in_folder(const BatchPlan& plan, const std::filesystem::path& output);

/// A hidden file that belongs to an output.
std::filesystem::path hidden_file(const BatchPlan& plan, const std::filesystem::path& output,
                                  const std::string& ending);
/// A file or folder of the case's own, beside its record.
std::filesystem::path case_file(const BatchPlan& plan, const Case& one, const std::string& ending);

/// Absent if there is none, or if it is damaged.
std::optional<Json> read_record(const BatchPlan& plan, const Case& one);
/// Also absent if the case failed, or if another batch has replaced it since.
std::optional<Json> read_record(const BatchPlan& plan, const Case& one, const CaseResult& result);
void write_record(const std::filesystem::path& path, const Json& record);

}  // namespace voxscope
