#pragma once

#include <functional>
#include <optional>

#include "core/data/source.h"
#include "ops/resample/regrid.h"

namespace voxscope {

/// Takes any image on one grid to another, as plain numbers of `dtype`, with `fill` beyond its edges.
using Sampler = std::function<SourcePtr(const SourcePtr& input, DType dtype, double fill)>;

/// Where those with data hold less of the weight than this, a sample has no data. The margin is for rounding.
constexpr double least_weight_with_data = 0.5 - 1e-6;

/// `sampler`, made right for what the values of `input` mean. A blend leaves out NaN and padding, and weighs
/// colours by their alpha. A vote takes a colour as one label.
Sampler respecting(const ImageInfo& input, const Kernel& kernel, Sampler sampler);

/// `input` on the grid of `output` by those rules: along its own axes if there are `samplings`, and otherwise
/// by position. `fills` has one value for all channels, or one for each.
SourcePtr resampled(const SourcePtr& input, const ImageInfo& output, const Regridding& how,
                    const std::vector<double>& fills,
                    const std::optional<std::array<Sampling, 3>>& samplings);

}  // namespace voxscope
