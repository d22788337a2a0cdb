#pragma once

#include <span>

#include "app/library/batch.h"

// What a batch did, from the records of its cases, so a case that was skipped says all that it said before.
namespace voxscope {

/// A row for each role of a case. Those of a table of cases start with `id` and `role`.
Table summary_rows(const BatchPlan& plan, const Case& one, const CaseResult& result);

/// The rows of every case, each with its report and its steps.
Json summary_json(const BatchPlan& plan, std::span<const CaseResult> results);

/// Adds to the plan what is about the whole cohort: stats.csv with the tables of a measuring step, stats2.csv
/// for a second one, qc.html if there are snapshots, and the summary. Refuses one that may not be written.
void plan_cohort_files(Batch& batch);
/// Returns their paths.
std::vector<std::filesystem::path> save_cohort_files(const Batch& batch, std::span<const CaseResult> results,
                                                     const Context& context = {});

}  // namespace voxscope
