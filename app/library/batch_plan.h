#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "app/library/file_plan.h"
#include "core/io/folder_index.h"

namespace voxscope {

/// One subject, with an input and an output for each role.
struct Case {
  std::string id;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;
};

/// What a batch reads and writes. The first role runs the pipeline, and the others follow it.
struct BatchPlan {
  std::filesystem::path folder;
  /// A batch of plain files has one, which is empty.
  std::vector<std::string> roles{""};
  std::vector<Case> cases;
  std::vector<std::string> warnings;
  FilePlan files;
  /// Opens the inputs.
  std::shared_ptr<FolderIndex> index = std::make_shared<FolderIndex>();
};

struct BatchLayout {
  std::filesystem::path folder;
  /// For every output. Empty: .nii.gz for cases, and otherwise each input's where that format can be written.
  std::string extension;
  /// For plain files: repeat their folders below the deepest one that they share.
  bool keep_folders = false;
  /// For cases: by role, or under "" for all roles, a name such as "labelsTr/{id}.nii.gz".
  std::map<std::string, std::string> names;
};

/// A case for each image, sorted by name. The files of one image, such as the slices of a series, are one
/// case.
BatchPlan plan_files(const std::vector<std::string>& inputs, const BatchLayout& layout,
                     const Context& context = {});

/// A case for each row of a table. Refuses a table that names a missing file.
BatchPlan plan_cases(const std::filesystem::path& table, const BatchLayout& layout);

/// Every Nth case, for "I/N". Shard 0 is shard N, so job arrays may count from 0 or from 1.
std::vector<Case> shard_of(const std::vector<Case>& cases, const std::string& shard);

}  // namespace voxscope
