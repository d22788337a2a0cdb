#include "app/library/file_plan.h"

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/label_tables/label_names.h"
#include "core/io/nifti/gradient_files.h"

namespace voxscope {

namespace fs = std::filesystem;

std::vector<fs::path> side_files_of(const fs::path& image) {
  std::vector<fs::path> files = gradient_files_beside(image);
  if (const std::optional<fs::path> table = label_table_beside(image)) files.push_back(*table);
  return files;
}

void FilePlan::reads(const fs::path& input) {
  if (!read_.insert(identity_of(input)).second) return;
  for (const fs::path& file : side_files_of(input)) read_.insert(identity_of(file));
}

void FilePlan::reads(Pipeline steps) {
  for_each_path(steps, [this](const std::string& path, const Parameter&) { reads(path); });
}

void FilePlan::writes(const fs::path& output) {
  within(output.string(), [&] { require_unread(output); });
  if (!written_.insert(identity_of(output)).second)
    fail(ErrorCode::bad_argument, "{} is named twice; give each output its own file", output.string());
}

void FilePlan::require_unread(const fs::path& output) const {
  if (read_.contains(identity_of(output)))
    fail(ErrorCode::bad_argument, "is one of the inputs, so it is never replaced; write to another place");
}

}  // namespace voxscope
