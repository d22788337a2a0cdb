#pragma once

#include <optional>

#include "core/data/source.h"
#include "ops/resample/regrid.h"

namespace voxscope {

/// Where those with data hold less of the weight than this, a sample has no data. The margin is for rounding.
constexpr double least_weight_with_data = 0.5 - 1e-6;

/// `input` on the grid of `output`: along its own axes if there are `samplings`, and otherwise by position. A
/// blend leaves out NaN and padding, and weighs colours by their alpha. A vote takes a colour as one label.
/// `fills` has one value for all channels, or one for each.
SourcePtr resampled(const SourcePtr& input, const ImageInfo& output, const Regridding& how,
                    const std::vector<double>& fills,
                    const std::optional<std::array<Sampling, 3>>& samplings);

/// A blend on the input's own grid, by the same rules, but a voxel without data stays so and no other becomes
/// one.
SourcePtr smoothed(const SourcePtr& input, const ImageInfo& output, const AxisMaps& maps);

}  // namespace voxscope
