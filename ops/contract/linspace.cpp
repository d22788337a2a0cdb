#include "ops/contract/linspace.h"

#include <cmath>

#include "ops/contract/checks.h"

namespace voxscope {
namespace {

DTypes output_dtypes() {
  return floats_and({DType::uint8, DType::int8, DType::int16, DType::int32, DType::int64, DType::complex64,
                     DType::complex128});
}

bool can_hold(DType dtype, const ExactNumber& number) {
  if (is_integer(dtype)) return number.truncated().is_value_of(dtype);
  return !std::isfinite(number.to_double()) || std::isfinite(rounded_to(part_dtype(dtype), number));
}

void check_endpoint(std::string_view argument, const Scalar& endpoint, DType output) {
  DTypes accepted = output_dtypes();
  accepted.push_back(DType::boolean);
  require_dtype(argument, endpoint.dtype, accepted);
  if ((is_complex(endpoint.dtype) && !is_complex(output)) || !can_hold(output, endpoint.real) ||
      !can_hold(output, endpoint.imaginary)) {
    fail(ErrorCode::bad_argument, "{} is {}, which {} cannot hold; use a wider dtype for out", argument,
         describe(endpoint), name(output));
  }
}

}  // namespace

Shape output_shape(const Linspace& call) {
  require_present({{"start", call.start}, {"end", call.end}});
  if (call.steps < 0) fail(ErrorCode::bad_argument, "steps is {}; use 0 or more", call.steps);
  return {call.steps};
}

void validate(const Linspace& call) {
  require_present({{"out", call.out}});
  const Shape row = output_shape(call);
  require_output("out", call.out, output_dtypes(), call.out.count() == call.steps ? call.out.shape() : row,
                 {});
  check_endpoint("start", *call.start, call.out.dtype());
  check_endpoint("end", *call.end, call.out.dtype());
}

}  // namespace voxscope
