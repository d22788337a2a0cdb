#pragma once

#include "app/library/batch_plan.h"
#include "core/io/files/output_file.h"
#include "core/pipeline/pipeline_json.h"

namespace voxscope {

struct Batch {
  Recipe recipe;
  BatchPlan plan;
  /// For the first role. Its axes hold for all.
  ReadOptions reading;
  /// By role. That of any other is decided by `prepare`.
  std::map<std::string, Kind> kinds;
  /// `allow` computes finished cases again.
  Overwrite overwrite = Overwrite::refuse;
  /// Whether each case gets a picture and measures for the page of snapshots.
  bool snapshots = false;
  /// "I/N" for every Nth case, or empty for all.
  std::string shard;
  /// Where to save a row for each input, as .csv or .json, or empty.
  std::filesystem::path summary;
  /// Set by `prepare`: stands for the steps and all that they read.
  std::string steps_checksum;
};

/// Checks a batch, opens the images that its steps name, and gives each role of a table one kind and
/// takes the shard. Returns warnings.
std::vector<std::string> prepare(Batch& batch, const Context& context = {});

enum class CaseStatus { done, skipped, failed };

struct CaseResult {
  CaseStatus status = CaseStatus::done;
  double seconds = 0;
  /// Why it failed.
  std::string error;
  /// As in its record, unless another batch has replaced that since.
  std::string made_from;
};

std::string name(CaseStatus status);

/// Writes all of a case's outputs or none. Only a stop request is thrown: any other error is the result.
CaseResult run_case(const Batch& batch, const Case& one, const Context& context = {});

/// Runs every case, small ones side by side. `on_result` is called as each ends, for one at a time.
std::vector<CaseResult> run_batch(const Batch& batch,
                                  const std::function<void(const Case&, const CaseResult&)>& on_result = {},
                                  const Context& context = {});

}  // namespace voxscope
