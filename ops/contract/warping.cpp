#include "ops/contract/warping.h"

#include <algorithm>
#include <cmath>

#include "core/data/image.h"
#include "ops/contract/checks.h"
#include "ops/contract/mapping.h"

namespace voxscope {

std::array<Span, 3> inputs_needed(const SampleAffine& call, const Index3& first, const Index3& last) {
  const Vec3 corner = call.placement.to_world(to_vec3(first));
  std::array<Span, 3> box;
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = (call.interpolation == Interpolation::cubic ? 2 : call.vote_radius[axis]) + 0.01;
    double low = corner[axis] - reach;
    double high = corner[axis] + reach;
    for (int along = 0; along < 3; ++along) {
      const double travel =
          call.placement.axes[along][axis] * static_cast<double>(last[along] - first[along]);
      (travel < 0 ? low : high) += travel;
    }
    const auto end = static_cast<double>(call.input_size[axis] - 1);
    box[axis] = {static_cast<Index>(std::clamp(std::ceil(low), 0.0, end)),
                 static_cast<Index>(std::clamp(std::floor(high), 0.0, end)) + 1};
  }
  return box;
}

void validate(const VoteAxes& call) {
  validate(MapAxes{call.input, call.output, call.maps, Arithmetic::float64});
  require_dtype("output", call.output.dtype(), {call.input.dtype()});
}

void validate(const SampleAffine& call) {
  const Tensor& input = call.input;
  const Tensor& output = call.output;
  require_present({{"input", input}, {"output", output}});
  const bool blended = blends(call.interpolation);
  bool fits = input.rank() == 3 && output.rank() == 3 && input.is_contiguous() && output.is_contiguous() &&
              input.count() <= INT32_MAX && output.dtype() == (blended ? DType::float64 : input.dtype()) &&
              (!blended || input.dtype() == DType::float32 || input.dtype() == DType::float64);
  if (fits) {
    Index3 last = call.output_corner;
    for (int axis = 0; axis < 3; ++axis) last[axis] += output.extent(2 - axis) - 1;
    for (int axis = 0; const Span& needed : inputs_needed(call, call.output_corner, last)) {
      const Index corner = call.input_corner[axis];
      fits &= needed.begin >= corner && needed.end <= corner + input.extent(2 - axis);
      ++axis;
    }
  }
  if (!fits) {
    fail(ErrorCode::bad_argument, "a {} block of shape {} cannot be sampled into a {} one of shape {}",
         name(input.dtype()), describe(input.shape()), name(output.dtype()), describe(output.shape()));
  }
}

}  // namespace voxscope
