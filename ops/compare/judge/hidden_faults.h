#pragma once

#include "ops/compare/judge/comparison.h"

// Faults that one tolerance for each voxel would let through. Each is suspected from the figures of a first
// pass, so that a right result is seldom read twice.
namespace voxscope {

/// The slices whose values are so small that their errors need a tighter atol than `comparison` had. Any axis
/// of a bare array may hold its channels, so all are looked at.
std::vector<QuietSlice> quiet_slices(const Source& reference, const Comparison& comparison,
                                     const Context& context);

/// "underflow", if all the reference's values up to some size are zero in the result.
std::optional<Cause> flushed_values(const Source& result, const Source& reference,
                                    const Comparison& comparison, const Context& context);

/// "bias", if the errors of the image or of one channel have one sign, and are more than rounding leaves.
std::optional<Cause> one_sided_errors(const Source& result, const Source& reference,
                                      const Comparison& comparison, const Context& context);

}  // namespace voxscope
