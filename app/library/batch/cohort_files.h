#pragma once

#include "app/library/batch/plan.h"

// What a batch did, from the records of its cases, so a case that was skipped says all that it said before.
namespace voxscope {

/// Adds the files that are about the whole cohort. Refuses one that may not be written.
void plan_cohort_files(BatchPlan& plan);

}  // namespace voxscope
