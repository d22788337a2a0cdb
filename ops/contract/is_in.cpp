#include "ops/contract/is_in.h"

#include <cmath>

#include "ops/contract/checks.h"

namespace voxscope {
namespace {

DTypes comparable_dtypes() {
  return floats_and({DType::boolean, DType::uint8, DType::int8, DType::uint16, DType::int16, DType::int32,
                     DType::int64, DType::complex64, DType::complex128});
}

}  // namespace

Shape output_shape(const IsInScalarTensor& call) {
  require_present({{"element", call.element}, {"test_elements", call.test_elements}});
  require_dtype("element", call.element->dtype, comparable_dtypes());
  require_input("test_elements", call.test_elements, comparable_dtypes());
  return {};
}

Shape output_shape(const IsInTensorScalar& call) {
  require_present({{"element", call.element}, {"test_element", call.test_element}});
  require_input("element", call.element, comparable_dtypes());
  require_dtype("test_element", call.test_element->dtype, comparable_dtypes());
  return call.element.shape();
}

void validate(const IsInScalarTensor& call) {
  require_present({{"out", call.out}});
  require_output("out", call.out, {DType::boolean}, output_shape(call), {call.test_elements});
}

void validate(const IsInTensorScalar& call) {
  require_present({{"out", call.out}});
  require_output("out", call.out, {DType::boolean}, output_shape(call), {call.element});
}

void validate(const IsInSet& call) {
  require_present({{"input", call.input}, {"output", call.output}});
  require_input("input", call.input, real_dtypes());
  require_output("output", call.output, {DType::boolean, DType::uint8}, call.input.shape(), {call.input});
}

Tensor matching_element(const Scalar& scalar, DType dtype) {
  const DType part = part_dtype(dtype);
  if (std::isnan(scalar.real.to_double()) || std::isnan(scalar.imaginary)) return {};
  if (!is_complex(dtype) && scalar.imaginary != 0) return {};
  if (!is_floating(part) && !scalar.real.is_value_of(part)) return {};
  Tensor element(dtype, {});
  scalar.real.store(part, element.address());
  if (is_complex(dtype)) ExactNumber(scalar.imaginary).store(part, element.address() + size_of(part));
  return element;
}

}  // namespace voxscope
