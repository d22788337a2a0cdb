#include "ops/sources/sources.h"

#include <algorithm>
#include <utility>

#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/flat.h"
#include "ops/cpu/total_rows.h"
#include "ops/sources/offload.h"
#include "ops/sources/piecewise.h"

namespace voxscope {

void dispatch(const Call& call, const Context& context) {
  execute(context.backend == nullptr ? cpu_backend() : *context.backend, call, context);
}

bool wants_whole_volumes(const Context& context) {
  return context.backend != nullptr && context.backend->takes_whole_volumes();
}

Region whole_volumes(Region region, const Index3& size) {
  for (int axis = 0; axis < 3; ++axis) region[tensor_axis(axis)] = {0, size[axis]};
  return region;
}

namespace {

// Kernels read along x. Where that skips from page to page, as in MONAI's arrays, one transposition is
// quicker.
Tensor with_rows_in_order(const Tensor& block, const Context& context) {
  if (block.extent(x_axis) == 1 || block.stride(x_axis) < 256) return block;
  const Tensor ordered(block.dtype(), block.shape());
  copy(block, ordered, {}, context);
  return ordered;
}

}  // namespace

SourcePtr windowed_source(
    SourcePtr input, const ImageInfo& output, AxisMaps maps,
    std::function<void(const Tensor&, const Tensor&, AxisMaps, const Context&)> compute) {
  const Index3 window{maps[0].most_taps(), maps[1].most_taps(), maps[2].most_taps()};
  const auto shared = std::make_shared<const AxisMaps>(std::move(maps));
  const auto inputs = [shared](Region region) {
    for (int axis = 0; axis < 3; ++axis)
      region[tensor_axis(axis)] = (*shared)[axis].extent(region[tensor_axis(axis)]);
    return region;
  };
  auto piece = [shared, compute](const Region& outputs, const Tensor& block, const Tensor& voxels,
                                 const Context& context) {
    AxisMaps windows;
    for (int axis = 0; axis < 3; ++axis) windows[axis] = (*shared)[axis].window(outputs[tensor_axis(axis)]);
    compute(with_rows_in_order(block, context), voxels, std::move(windows), context);
  };
  const SourcePtr in_pieces = piecewise_calls(input, output, {inputs, window}, std::move(piece));
  return call_source(output, [=, input = std::move(input), compute = std::move(compute), size = output.size](
                                 const Region& region, const Tensor& voxels, const Context& context) {
    if (!wants_whole_volumes(context) || region != whole_volumes(region, size))
      return in_pieces->fill(region, voxels, context);
    // With the inputs at the edges that no output reads, since an operator's grid counts them.
    compute(read_block(*input, whole_volumes(region, input->info().size), context), voxels, *shared, context);
  });
}

SourcePtr mapped_source(SourcePtr input, const ImageInfo& output, AxisMaps maps, MapRule rule) {
  // A copy comes first and a cast after it, so that 64-bit labels never pass through a double.
  const bool copies = std::ranges::all_of(maps, &AxisMap::only_copies);
  ImageInfo mapped = output;
  if (copies) mapped.dtype = input->info().dtype;
  const Arithmetic arithmetic = arithmetic_for(maps, input->info().dtype, mapped.dtype);

  const auto compute = [arithmetic, rule = std::move(rule), from = input->info().size, to = output.size](
                           const Tensor& block, const Tensor& voxels, AxisMaps windows,
                           const Context& context) {
    bool whole = true;
    for (int axis = 0; axis < 3; ++axis)
      whole &= windows[axis].input_size() == from[axis] && windows[axis].output_size() == to[axis];
    dispatch(MapAxes{block, voxels, std::move(windows), arithmetic, Overflow::saturate, rule, whole},
             context);
  };
  return cast_source(windowed_source(std::move(input), mapped, std::move(maps), compute), output.dtype);
}

SourcePtr maximised_source(SourcePtr input, const ImageInfo& output, AxisMaps maps) {
  ImageInfo pooled = output;
  pooled.dtype = input->info().dtype;
  const auto compute = [](const Tensor& block, const Tensor& voxels, const AxisMaps& windows,
                          const Context& context) {
    WindowMax call{.input = block, .output = voxels};
    for (int axis = 0; axis < 3; ++axis) {
      for (Index i = 0; i < windows[axis].output_size(); ++i)
        call.windows[axis].push_back(windows[axis].taps(i));
    }
    dispatch(std::move(call), context);
  };
  return cast_source(windowed_source(std::move(input), pooled, std::move(maps), compute), output.dtype);
}

AxisMaps transposed(const AxisMaps& maps) {
  return {maps[0].transposed(), maps[1].transposed(), maps[2].transposed()};
}

AxisRun run_of(const AxisMap& map, Index output) {
  return {map.taps(output).begin, {std::from_range, map.weights(output)}};
}

Stencil mapped_stencil(AxisMaps maps, Combination combination) {
  return {combination, [maps = std::move(maps)](const Index3& output) {
            return Footprint{run_of(maps[0], output[0]), run_of(maps[1], output[1]),
                             run_of(maps[2], output[2])};
          }};
}

SourcePtr cast_source(SourcePtr input, DType dtype) {
  if (input->info().dtype == dtype) return input;
  ImageInfo output = input->info();
  output.dtype = dtype;
  return piecewise_calls(std::move(input), output, {},
                         [](const Region&, const Tensor& block, const Tensor& voxels,
                            const Context& context) { dispatch(Cast{block, voxels}, context); });
}

double cast_value(double value, DType dtype) {
  const Tensor stored(dtype, {1});
  dispatch(Cast{Tensor::of(DType::float64, {1}, {value}), stored},
           {.resources = make_resources({.threads = 1})});
  return stored.values()[0];
}

void replace_padding(std::span<double> values, Padding padding, double stand_in) {
  cpu::replace_between(values.data(), std::ssize(values), padding.low, padding.high, stand_in);
}

bool has_non_finite(const Tensor& voxels, const Context& context) {
  // A device takes no NaN.
  const Offload* offload = offload_of(context);
  if (!is_floating(voxels.dtype()) || (offload != nullptr && offload->holds(voxels))) return false;
  // In the order of memory, whichever that is.
  std::vector<int> axes(std::from_range, std::views::iota(0, voxels.rank()));
  std::ranges::stable_sort(axes, std::greater{}, [&](int axis) { return voxels.stride(axis); });
  const Tensor ordered = voxels.permute(axes);
  const cpu::Flat line(ordered);
  std::atomic<bool> found = false;
  cpu::for_each_run(line.count(), context, [&](Span run) {
    cpu::RawRun room;
    if (!found && cpu::row_has_non_finite(line.dtype(), line.read(run, room), run.size())) found = true;
  });
  return found;
}

void for_each_part(const Region& region, const Tensor& voxels, Index most, const Context& context,
                   const std::function<void(const Region&, const Tensor&)>& visit) {
  const std::vector<Region> parts = slabs(region, most);
  parallel_for(std::ssize(parts), context,
               [&](Index i) { visit(parts[i], voxels.crop(relative_to(region, parts[i]))); });
}

DType float_holding(DType dtype) {
  return holds_exactly(DType::float32, dtype) ? DType::float32 : DType::float64;
}

DType blended_dtype(DType input) {
  return input == DType::float64 ? input : DType::float32;
}

Parameter dtype_parameter(const std::string& automatic) {
  Parameter parameter{.name = "dtype",
                      .label = "Type",
                      .help = "The output's type: auto is " + automatic +
                              ", and same is the input's. Integers are rounded, and clipping is reported.",
                      .type = ParameterType::choice,
                      .default_value = "auto",
                      .choices = {"auto", "same"}};
  for (const DType dtype : number_dtypes()) {
    // No image format holds bfloat16.
    if (dtype != DType::bfloat16) parameter.choices.push_back(name(dtype));
  }
  return parameter;
}

DType chosen_dtype(const Settings& settings, DType input, DType automatic) {
  const std::string& choice = settings.choice("dtype");
  return dtype_named(choice).value_or(choice == "same" ? input : automatic);
}

}  // namespace voxscope
