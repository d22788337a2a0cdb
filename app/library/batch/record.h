#pragma once

#include <nlohmann/json.hpp>

#include "app/library/batch/plan.h"

// A batch keeps a record of each finished case in a hidden folder among its outputs. It says what the case
// was made from, so a rerun can tell whether it still holds, and what was found, so a rerun can say that
// again.
namespace voxscope {

struct RoleRecord {
  Kind kind = Kind::image;
  std::string input_grid;
  std::string grid;
  double input_mm3 = 0;
  double voxel_mm3 = 0;
  Notices notices;
  /// What `run --json` prints.
  Json result;
  /// By the place of each measuring step that it took among all of those: its place in the result's `steps`.
  std::map<std::size_t, std::size_t> tables;
};

/// By which a case is compared with the others.
struct CaseMeasure {
  std::string name;
  double value = 0;
  /// A difference of less than this is no reason to look.
  double slack = 0;
};

struct CaseRecord {
  std::string made_from;
  /// The checksum of each output, by its `name_in_folder`.
  std::map<std::string, std::string> files;
  std::vector<RoleRecord> roles;
  /// Empty until a snapshot is taken.
  std::vector<CaseMeasure> measures;
  bool has_empty_labels = false;
};

/// Of a file that is about many cases.
struct CohortRecord {
  std::string checksum;
  /// The `name_in_folder` of the first output of each.
  std::set<std::string> cases;
};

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
/// A file of the case's own, beside its record.
std::filesystem::path case_file(const BatchPlan& plan, const CaseFiles& one, const std::string& ending);

/// Absent if there is none, or if it is damaged.
std::optional<CaseRecord> read_record(const BatchPlan& plan, const CaseFiles& one);
std::optional<CohortRecord> read_record(const BatchPlan& plan, const std::filesystem::path& output);
void write_record(const BatchPlan& plan, const CaseFiles& one, const CaseRecord& record);
void write_record(const BatchPlan& plan, const std::filesystem::path& output, const CohortRecord& record);

/// How a case stands now. One whose outputs another batch has replaced since has failed after all.
struct CaseState {
  CaseResult result;
  /// Without roles if it failed.
  CaseRecord record;
};
CaseState state_of(const BatchPlan& plan, std::size_t index, CaseResult result);

}  // namespace voxscope
