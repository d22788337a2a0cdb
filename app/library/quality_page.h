#pragma once

#include <span>

#include "app/library/batch.h"

namespace voxscope {

/// Draws a finished case from its outputs, and keeps the picture beside its record. Returns the measures by
/// which it is compared with the other cases.
Json take_snapshot(const BatchPlan& plan, const Case& one, const Json& record, const Context& context);

enum class Concern { failed, lost, unusual, warned, none };

/// Why a case deserves a look.
struct CaseFinding {
  /// Among the plan's cases.
  std::size_t index = 0;
  Concern concern = Concern::none;
  std::vector<std::string> notes;
};

/// Cases that failed come first, then those that lost labels, those that are unlike the rest, and those with
/// warnings.
std::vector<CaseFinding> worst_first(const BatchPlan& plan, std::span<const CaseResult> results);

/// "1 failed, 7 with nothing to note".
std::string describe(std::span<const CaseFinding> findings);

/// The JPEG file that `take_snapshot` keeps.
std::filesystem::path snapshot_file(const BatchPlan& plan, const Case& one);

/// One page that needs no other file, with each case's picture, grids and warnings, the worst first.
void write_quality_page(const BatchPlan& plan, std::span<const CaseResult> results, Sink& file);

}  // namespace voxscope
