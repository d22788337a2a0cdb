#pragma once

#include "ops/contract/backend.h"

// One function for each kind of Call. They split the work between threads; the vector loops are in
// *_rows.cpp.
namespace voxscope::cpu {

void compute(const MapAxes& call, const Context& context);
void compute(const Cast& call, const Context& context);
void compute(const VoteAxes& call, const Context& context);
void compute(const SampleAffine& call, const Context& context);

/// MapAxes with Arithmetic::copy. It moves bytes, so every dtype comes through unchanged.
void pick_voxels(const MapAxes& call, const Context& context);

/// SampleAffine with Interpolation::vote.
void vote_voxels(const SampleAffine& call);

}  // namespace voxscope::cpu
