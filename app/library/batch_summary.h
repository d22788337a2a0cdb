#pragma once

#include <span>

#include "app/library/batch.h"

// What a batch did, from the records of its cases, so a case that was skipped says all that it said before.
namespace voxscope {

/// A row for each role of a case. Those of a table of cases start with `id` and `role`.
Table summary_rows(const BatchPlan& plan, const Case& one, const CaseResult& result);

/// The same rows, each with its report and its steps.
Json summary_json(const BatchPlan& plan, const Case& one, const CaseResult& result);

/// Saves the tables of each measuring step as one for the whole cohort: `name`.csv in the batch's folder, and
/// then `name`2.csv for a second step. Returns the files.
std::vector<std::filesystem::path> save_cohort_tables(const Batch& batch, std::span<const CaseResult> results,
                                                      const std::string& name);

}  // namespace voxscope
