#pragma once

#include "ops/operators/operator_spec.h"

// The shapes and numbers of each operator's hard cases. Calls that PyTorch answers differently, as the manual
// lists them, are not drawn.
namespace voxscope {

CallDrawer upsample_calls(UpsampleMode mode, int axes, bool backward);
CallDrawer pool_calls(int axes);
CallDrawer grid_sampler_calls();
CallDrawer var_calls();
CallDrawer kthvalue_calls();
CallDrawer isin_calls();
CallDrawer kl_div_calls(bool backward);
CallDrawer linspace_calls();

/// One of the samples with other extents. Those that were equal stay equal, and 1 stays 1.
SampleCall varied_sample(Draw& draw, const std::vector<SampleCall>& samples);

}  // namespace voxscope
