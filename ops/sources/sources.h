#pragma once

#include <cmath>

#include "core/data/source.h"
#include "core/pipeline/parameter.h"
#include "core/pipeline/stencil.h"
#include "ops/contract/backend.h"

// The pieces that filters are made of.
namespace voxscope {

/// Runs a filter's call on the context's back end.
void dispatch(const Call& call, const Context& context);

/// Whether the context's back end asks for that.
bool wants_whole_volumes(const Context& context);

/// The frames and channels of `region`, and all of a volume of `size`.
Region whole_volumes(Region region, const Index3& size);

/// A filter that reads `input` through one AxisMap for each axis. `compute` gets the maps from its block of
/// the input to its voxels, and only dispatches calls.
SourcePtr windowed_source(
    SourcePtr input, const ImageInfo& output, AxisMaps maps,
    std::function<void(const Tensor& block, const Tensor& voxels, AxisMaps windows, const Context& context)>
        compute);

/// `input` through one AxisMap for each axis. `output` gives the result's size, dtype and geometry.
SourcePtr mapped_source(SourcePtr input, const ImageInfo& output, AxisMaps maps, MapRule rule = {});

/// The same, with the largest of each output's taps in place of their weighted sum.
SourcePtr maximised_source(SourcePtr input, const ImageInfo& output, AxisMaps maps);

/// The maps of the backward pass.
AxisMaps transposed(const AxisMaps& maps);

AxisRun run_of(const AxisMap& map, Index output);

/// What `mapped_source` reads through these maps.
Stencil mapped_stencil(AxisMaps maps, Combination combination = Combination::sum);

/// `input` as another dtype, rounded and saturated.
SourcePtr cast_source(SourcePtr input, DType dtype);

/// Changes some values of one channel in place.
using ValueFunction = std::function<void(std::span<double> values, Index channel)>;

/// Each value through `change`, in double. `output` has the input's shape.
SourcePtr pointwise_source(SourcePtr input, const ImageInfo& output, ValueFunction change);
SourcePtr pointwise_source(const SourcePtr& input, DType dtype, ValueFunction change);

/// `value` as `cast_source` would give it.
double cast_value(double value, DType dtype);

/// Puts `stand_in` in place of each value that is padding.
void replace_padding(std::span<double> values, Padding padding, double stand_in);

/// Whether any element is NaN or infinite.
bool has_non_finite(const Tensor& voxels, const Context& context);

/// Float32 if that holds every value of `dtype`, and otherwise float64.
DType float_holding(DType dtype);

/// The type that holds a blend of such values: float32, but float64 stays.
DType blended_dtype(DType input);

/// The `--dtype` of a filter, with `automatic` saying what "auto" gives.
Parameter dtype_parameter(const std::string& automatic);
DType chosen_dtype(const Settings& settings, DType input, DType automatic);

/// Calls `visit` on all threads with parts of `region` of at most `most` voxels, and their share of `voxels`.
void for_each_part(const Region& region, const Tensor& voxels, Index most, const Context& context,
                   const std::function<void(const Region&, const Tensor&)>& visit);

inline bool is_same(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

}  // namespace voxscope
