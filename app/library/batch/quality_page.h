#pragma once

#include "app/library/batch/record.h"
#include "core/io/files/output_file.h"

namespace voxscope {

/// Draws a finished case from its outputs, keeps the picture beside its record, and adds its measures to
/// that.
void take_snapshot(const BatchPlan& plan, const CaseFiles& one, CaseRecord& record, const Context& context);

/// One page that needs no other file, with each case's picture, grids and warnings, the worst first.
void write_quality_page(const BatchPlan& plan, std::span<const CaseResult> results, Sink& file);

}  // namespace voxscope
