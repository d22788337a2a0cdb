#pragma once

#include "ops/compare/causes/causes.h"
#include "ops/compare/judge/pairs.h"
#include "ops/measure/finite_range.h"

// The parts of the search for causes.
namespace voxscope {

/// A voxel where both images are finite, on which a guess is tried before it costs a pass over them.
struct Probe {
  Position position;
  double result = 0;
  /// Zero if the shapes differ.
  double reference = 0;
};

struct CauseSearch {
  SourcePtr result;
  SourcePtr reference;
  const Comparison& comparison;
  ValueScales survey;  ///< Of the reference.
  Context context;
  /// Some of the worst voxels, and then scattered ones that differ and that do not.
  std::vector<Probe> probes;
};

std::vector<Probe> probes_for(const CauseSearch& search);

/// A guess that the result is `predicted`, which is made from the reference.
struct Guess {
  std::vector<std::string> ids;
  /// Follows "Equal after".
  std::string change;
  SourcePtr predicted;
  /// Where `predicted` can be read. A shift leaves out an edge.
  Region valid;
};

struct Finding {
  std::vector<Cause> causes;
  /// The share of the error that is left: 0 if no mismatch is.
  double left = 1;
};

/// The guess that explains the result, if any does.
Finding best_of(const CauseSearch& search, std::vector<Guess> guesses);

// Each lists the simplest first.
std::vector<Guess> flips_and_swaps(const CauseSearch& search);
std::vector<Guess> gains(const CauseSearch& search);
std::vector<Guess> shifts(const CauseSearch& search);
std::vector<Guess> misplacements(const CauseSearch& search);
std::vector<Guess> other_layouts(const CauseSearch& search);
std::vector<Guess> channel_gains(const CauseSearch& search);

/// A tail, a box or stretches of memory that hold one value, and all the mismatches.
std::vector<Cause> unwritten(const CauseSearch& search);

/// One side is the other, limited to a range.
std::vector<Cause> clamps(const CauseSearch& search, const FiniteRange& of_result);

/// A shift by part of a voxel, whatever interpolated it: the error then follows the reference's gradient.
std::vector<Cause> fractional_shift(const CauseSearch& search);

/// Mismatches that keep to the border, or to a few slices.
std::vector<Cause> confinement(const CauseSearch& search);

}  // namespace voxscope
