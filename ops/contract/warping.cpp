#include "ops/contract/warping.h"

#include <cmath>

#include "ops/contract/axis_map.h"
#include "ops/contract/checks.h"

namespace voxscope {

void validate(const VoteAxes& call) {
  validate(MapAxes{call.input, call.output, call.maps, Arithmetic::float64});
  require_dtype("output", call.output.dtype(), {call.input.dtype()});
}

void validate(const SamplePoints& call) {
  const auto& [input, corner, points, how, output] = call;
  require_present({{"input", input}, {"output", output}});
  const Kernel& kernel = *how.kernel;
  const Tensor& listed = points.listed;
  const bool points_fit = !listed || (listed.dtype() == DType::float64 && listed.rank() == 2 &&
                                      listed.extent(0) == 3 && listed.stride(1) == 1);
  const bool kernel_fits =
      kernel.blends()
          ? kernel.radius <= 3 &&
                std::ssize(how.polynomials) == std::lround(2 * kernel.radius) * (kernel.degree + 1) &&
                (output.dtype() == DType::float64 ||
                 (output.dtype() == DType::float32 && holds_exactly(DType::float32, input.dtype())))
          : output.dtype() == input.dtype();
  const bool input_fits = input.rank() == 3 && input.count() > 0 && !is_complex(input.dtype()) &&
                          (input.stride(2) == 1 || input.extent(2) == 1) &&
                          input.extent(0) * input.stride(0) + input.extent(1) * input.stride(1) <= INT32_MAX;
  if (!points_fit || !kernel_fits || !input_fits || !output.is_contiguous() ||
      output.count() != points.count()) {
    fail(ErrorCode::bad_argument, "a {} block of shape {} cannot be sampled into a {} one of shape {}",
         name(input.dtype()), describe(input.shape()), name(output.dtype()), describe(output.shape()));
  }
}

}  // namespace voxscope
