#include "core/data/exact_number.h"

#include "core/base/text.h"

namespace voxscope {

std::string describe(const Scalar& scalar) {
  if (is_integer(scalar.dtype)) return scalar.real.digits();
  const double real = scalar.real.to_double();
  return is_complex(scalar.dtype) ? text("{}{:+}j", real, scalar.imaginary) : text("{}", real);
}

DType part_dtype(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

double rounded_to(DType dtype, const ExactNumber& number) {
  return visit_real(dtype, [&](auto element) {
    number.store(dtype, &element);
    return static_cast<double>(element);
  });
}

}  // namespace voxscope
