#pragma once

#include "core/pipeline/json.h"
#include "ops/analysis/compare/rounding.h"
#include "ops/analysis/convention.h"

namespace voxscope {

/// How near one convention comes to an output.
struct ConventionFit {
  Convention convention = Convention::nearest;
  bool matches = false;
  /// What was done to the output afterwards, if it matches.
  Rounding rounding = Rounding::none;
  /// For x, y and z, if the samples follow scale factors instead of the ratio of the sizes.
  std::optional<Vec3> scale;
  double max_abs = 0;
  double rmse = 0;
  /// The voxels beyond float32's tolerance, before any rounding is allowed for.
  Index mismatches = 0;
};

struct Identification {
  /// Absent if none matches.
  std::optional<Convention> convention;
  /// Others that fit this data and these sizes just as well.
  std::vector<Convention> ties;
  /// Every convention: the one found, its ties, and then the rest by their error.
  std::vector<ConventionFit> fits;

  bool all_tie() const { return ties.size() + 1 == all_conventions.size(); }
};

/// Which convention resizes `input` to `output`. Geometry plays no part. Refuses images whose frames or
/// channels differ in number.
Identification identify(const SourcePtr& input, const SourcePtr& output, const Context& context = {});

/// "Matches linear with align_corners, rounded to float16.", followed by any ties.
std::string verdict_of(const Identification& identification);

Table fits_table(const Identification& identification);

/// What `identify --json` prints.
Json to_json(const Identification& identification);

}  // namespace voxscope
