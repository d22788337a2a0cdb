#pragma once

#include "core/base/table.h"
#include "ops/compare/identify/candidates.h"
#include "ops/compare/judge/rounding.h"
#include "ops/resample/convention.h"

namespace voxscope {

/// How near one convention comes to an output.
struct ConventionFit {
  Operation operation;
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

/// The attributes of an ONNX Resize.
struct OnnxResize {
  Interpolation how;
  /// For x, y and z. Absent if it is given the sizes.
  std::optional<Vec3> scale;
};

/// "mode=\"linear\", coordinate_transformation_mode=\"asymmetric\"".
std::string describe(const OnnxResize& resize);

struct Identification {
  /// The id of the first fit. Absent if none matches.
  std::optional<std::string> convention;
  /// Others that fit this data and these sizes just as well.
  std::vector<std::string> ties;
  /// All that were tried: the one found, its ties, and then the rest by their error.
  std::vector<ConventionFit> fits;
  /// One that repeats the output, if any does.
  std::optional<OnnxResize> onnx;

  bool all_tie() const { return ties.size() + 1 >= all_conventions.size(); }
};

/// Which operation makes `output` from `input`: a resizing, its backward pass, a pooling, a variance or a
/// k-th value. Geometry plays no part. Refuses shapes that none of them gives.
Identification identify(const SourcePtr& input, const SourcePtr& output, const Context& context = {});

/// The same for an output that was sampled at the positions of a grid.
Identification identify_sampling(const SourcePtr& input, const SourcePtr& grid, const SourcePtr& output,
                                 const Context& context = {});

/// "Matches linear with align_corners, rounded to float16.", followed by any ties.
std::string verdict_of(const Identification& identification);

Table fits_table(const Identification& identification);

/// What `identify --json` prints.
Json to_json(const Identification& identification);

/// What a result and its reference each made of one input. A side that no operation can give has no fits.
struct BothIdentified {
  Identification result;
  Identification reference;

  bool tells_them_apart() const;
};

/// `inputs` are the result's and the reference's, which may be one image.
BothIdentified identify_both(const std::array<SourcePtr, 2>& inputs, const SourcePtr& result,
                             const SourcePtr& reference, const Context& context = {});

/// "The result is variance over dim 1 with correction 0, and the reference with 1."
std::string verdict_of(const BothIdentified& both);
Json to_json(const BothIdentified& both);

}  // namespace voxscope
