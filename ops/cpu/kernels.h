#pragma once

#include "ops/contract/backend.h"

// One function for each kind of Call. They split the work between threads; the vector loops are in
// *_rows.cpp.
namespace voxscope::cpu {

void compute(const Upsample& call, const Context& context);
void compute(const UpsampleBackward& call, const Context& context);
void compute(const AdaptiveAvgPool& call, const Context& context);
void compute(const AdaptiveMaxPool& call, const Context& context);
void compute(const Var& call, const Context& context);
void compute(const Kthvalue& call, const Context& context);
void compute(const IsInScalarTensor& call, const Context& context);
void compute(const IsInTensorScalar& call, const Context& context);
void compute(const KlDiv& call, const Context& context);
void compute(const KlDivBackward& call, const Context& context);
void compute(const Linspace& call, const Context& context);
void compute(const GridSample& call, const Context& context);
void compute(const MapAxes& call, const Context& context);
void compute(const Cast& call, const Context& context);
void compute(const WindowMax& call, const Context& context);
void compute(const KthOverAxes& call, const Context& context);
void compute(const WindowVar& call, const Context& context);
void compute(const WindowKth& call, const Context& context);
void compute(const IsInSet& call, const Context& context);
void compute(const VoteAxes& call, const Context& context);
void compute(const SamplePoints& call, const Context& context);

/// MapAxes with Arithmetic::copy. It moves bytes, so every dtype comes through unchanged.
void pick_voxels(const MapAxes& call, const Context& context);

}  // namespace voxscope::cpu
