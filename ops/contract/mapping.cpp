#include "ops/contract/axis_map.h"

#include <algorithm>

#include "ops/contract/checks.h"

namespace voxscope {
namespace {

void require_real_pair(const Tensor& input, const Tensor& output) {
  require_present({{"input", input}, {"output", output}});
  for (const DType dtype : {input.dtype(), output.dtype()}) {
    if (is_complex(dtype)) refuse_complex(dtype);
  }
}

bool fits_float32(DType input, DType output) {
  return holds_exactly(DType::float32, input) && holds_exactly(DType::float32, output);
}

}  // namespace

Arithmetic arithmetic_for(const AxisMaps& maps, DType input, DType output) {
  if (input == output && std::ranges::all_of(maps, &AxisMap::only_copies)) return Arithmetic::copy;
  // A longer sum in float32 would lose more than its last digit or two.
  constexpr Index longest_float32_sum = 64;
  const bool short_sums =
      std::ranges::all_of(maps, [](const AxisMap& map) { return map.most_taps() <= longest_float32_sum; });
  return short_sums && fits_float32(input, output) ? Arithmetic::float32 : Arithmetic::float64;
}

void validate(const MapAxes& call) {
  const auto& [input, output, maps, arithmetic, overflow, rule, whole] = call;
  require_real_pair(input, output);
  bool fits = input.rank() == image_rank && output.rank() == image_rank &&
              input.extent(frame_axis) == output.extent(frame_axis) &&
              input.extent(channel_axis) == output.extent(channel_axis);
  for (int axis = 0; fits && axis < 3; ++axis) {
    fits = maps[axis].input_size() == input.extent(tensor_axis(axis)) &&
           maps[axis].output_size() == output.extent(tensor_axis(axis));
  }
  if (!fits) {
    fail(ErrorCode::bad_argument, "the axis maps do not lead from shape {} to {}", describe(input.shape()),
         describe(output.shape()));
  }
  if ((arithmetic == Arithmetic::copy && arithmetic_for(maps, input.dtype(), output.dtype()) != arithmetic) ||
      (arithmetic == Arithmetic::float32 && !fits_float32(input.dtype(), output.dtype()))) {
    fail(ErrorCode::bad_argument, "the arithmetic is too narrow to map {} to {}", name(input.dtype()),
         name(output.dtype()));
  }
}

void validate(const Cast& call) {
  require_real_pair(call.input, call.output);
  if (call.input.shape() != call.output.shape()) {
    fail(ErrorCode::bad_argument, "the input has shape {} and the output {}; they must be equal",
         describe(call.input.shape()), describe(call.output.shape()));
  }
}

}  // namespace voxscope
