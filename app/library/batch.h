#pragma once

#include <span>

#include "core/base/table.h"
#include "core/io/image_file.h"
#include "core/pipeline/pipeline.h"

// One pipeline on many cases. A bad case does not stop the rest, and a rerun skips what is finished.
//
//   const Batch batch({.recipe = load_recipe("prepare.json"), .table = "cases.csv", .folder = "ready"});
//   batch.finish(batch.run());
namespace voxscope {
struct BatchPlan;
}

namespace [[gnu::visibility("default")]] voxscope {

struct BatchRequest {
  Recipe recipe;
  /// A table with a row for each case, or else images that are a case each.
  std::filesystem::path table;
  Words images;
  std::filesystem::path folder;
  /// For every output. Empty: .nii.gz for a table, and otherwise each input's where that format can be
  /// written.
  std::string extension;
  /// For images: repeat their folders below the deepest one that they share.
  bool keep_folders = false;
  /// For a table: by role, or under "" for all roles, a name such as "labelsTr/{id}.nii.gz".
  std::map<std::string, std::string> names;
  /// For the first role, in place of what the recipe says. Its axes hold for all.
  ReadOptions reading;
  /// By role. That of any other column is decided by its first few files.
  std::map<std::string, Kind> kinds;
  /// `allow` computes finished cases again, and replaces files that are not the batch's own.
  Overwrite overwrite = Overwrite::refuse;
  /// Whether to make qc.html, a page with a picture of each case.
  bool snapshots = false;
  /// "I/N" for every Nth case, or empty for all. Shard 0 is shard N, so job arrays may count from 0 or
  /// from 1.
  std::string shard;
  /// Where to save a row for each input, as .csv or .json, or empty.
  std::filesystem::path summary;
  /// The recipe's file, if it has one, so that it is not replaced.
  std::filesystem::path recipe_file;
  /// The image that the steps were made on, if they were. A box then counts voxels in its order, and a
  /// transform that the table lists is taken from that column for each case.
  std::optional<ImageInfo> made_on;
};

enum class CaseStatus { done, skipped, failed };
std::string name(CaseStatus status);

struct CaseResult {
  CaseStatus status = CaseStatus::done;
  double seconds = 0;
  /// Why it failed.
  std::string error;
  /// Stands for its pipeline and its inputs, by which its record is known.
  std::string made_from;
};

enum class Concern { failed, lost, unusual, warned, none };

/// Why a case deserves a look.
struct CaseFinding {
  std::size_t index = 0;
  std::string id;
  Concern concern = Concern::none;
  Words notes;
  /// A JPEG file. Empty if the case failed.
  std::filesystem::path picture;
};

/// "1 failed, 7 with nothing to note".
std::string describe(std::span<const CaseFinding> findings);

class Batch {
 public:
  /// Plans every file that is read and written, and refuses what can be known to be wrong before any work.
  explicit Batch(BatchRequest request, const Context& context = {});

  const BatchPlan& plan() const { return *plan_; }
  /// From planning.
  const Notices& notices() const;
  /// The number of cases.
  std::size_t size() const;

  /// Writes all of a case's outputs or none. Only a stop request is thrown: any other error is the result.
  CaseResult run_case(std::size_t index, const Context& context = {}) const;
  /// Runs every case, small ones side by side. `on_result` is called as each ends, for one at a time.
  std::vector<CaseResult> run(const std::function<void(std::size_t index, const CaseResult&)>& on_result = {},
                              const Context& context = {}) const;

  /// Saves what is about the whole cohort, and returns the files: stats.csv with the tables of a measuring
  /// step, stats2.csv for a second one, qc.html and the summary.
  std::vector<std::filesystem::path> finish(std::span<const CaseResult> results,
                                            const Context& context = {}) const;
  /// A row for each input, with its report and its steps.
  Json rows(std::span<const CaseResult> results) const;
  /// With snapshots. Cases that failed come first, then those that lost labels, those that are unlike the
  /// rest, and those with warnings.
  std::vector<CaseFinding> worst_first(std::span<const CaseResult> results) const;

 private:
  std::shared_ptr<const BatchPlan> plan_;
};

}  // namespace voxscope
