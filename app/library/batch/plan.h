#pragma once

#include "app/library/batch.h"
#include "app/library/file_plan.h"
#include "core/io/folder_index.h"

namespace voxscope {

/// One subject, with an input and an output for each role.
struct CaseFiles {
  std::string id;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;
  /// By their column.
  std::map<std::string, std::string> transforms;
};

/// What a batch reads and writes.
struct BatchPlan {
  /// With a kind for each role of a table.
  BatchRequest request;
  Words roles{first_role};
  /// How the pipeline says that a further role is read.
  std::map<std::string, ReadOptions> stated;
  std::vector<CaseFiles> cases;
  /// For these roles, with the files that all cases share open.
  Pipeline steps;
  /// Stands for the steps and all that they read.
  std::string steps_checksum;
  FilePlan files;
  Notices notices;
  std::shared_ptr<FolderIndex> index = std::make_shared<FolderIndex>();

  bool has_table() const { return !request.table.empty(); }
  ReadOptions reading_of(std::size_t role) const;
};

/// Lists a case for each row of the table, or for each image, sorted by name. The files of one image, such as
/// the slices of a series, are one case. Refuses a table that names a missing file.
void list_cases(BatchPlan& plan, const Context& context);

/// Gives each role a kind and the steps their roles, and checks that they suit the cases.
void fit_steps(BatchPlan& plan, const Context& context);

}  // namespace voxscope
