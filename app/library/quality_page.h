#pragma once

#include <span>

#include "app/library/batch.h"

namespace voxscope {

/// Draws a finished case from its outputs, and keeps the picture beside its record. Returns the measures by
/// which it is compared with the other cases.
Json take_snapshot(const BatchPlan& plan, const Case& one, const Json& record, const Context& context);

/// One page that needs no other file, with each case's picture, grids and warnings. Cases that failed come
/// first, then those that lost labels, those that are unlike the rest, and those with warnings.
void save_quality_page(const BatchPlan& plan, std::span<const CaseResult> results,
                       const std::filesystem::path& path);

}  // namespace voxscope
