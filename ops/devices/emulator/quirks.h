#pragma once

#include "ops/contract/backend.h"

// Where hardware computes something other than the contract says. This shares no code with the back end's
// limits, so that a limit which is missing there gives a wrong result here.
namespace voxscope::emulator {

/// The scales with which the contract gives what the chip does. Zero is unset. The call is valid but for its
/// scales.
std::vector<double> scales_followed(const Upsample& call, const std::string& operation);
std::vector<double> scales_followed(const UpsampleBackward& call, const std::string& operation);

/// CANN caches plans, and leaves `invert` out of this one's key. So a call gets that of the first call like
/// it.
IsInTensorScalar as_first_planned(IsInTensorScalar call);
void forget_plans();

}  // namespace voxscope::emulator
