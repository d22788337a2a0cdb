#include "ops/contract/scalar.h"

#include <cmath>
#include <limits>

#include "core/base/text.h"

namespace voxscope {

static_assert(std::numeric_limits<long double>::digits >= 64);

std::string describe(const Scalar& scalar) {
  if (is_integer(scalar.dtype)) return text("{:.0f}", scalar.real);
  const auto real = static_cast<double>(scalar.real);
  return is_complex(scalar.dtype) ? text("{}{:+}j", real, static_cast<double>(scalar.imaginary))
                                  : text("{}", real);
}

DType part_dtype(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

bool is_value_of(DType dtype, long double number) {
  if (dtype == DType::boolean) return number == 0 || number == 1;
  const long double values = std::ldexp(1.0L, static_cast<int>(8 * size_of(dtype)));
  const long double lowest = holds_exactly(dtype, DType::int8) ? -values / 2 : 0;
  return number == std::trunc(number) && number >= lowest && number < lowest + values;
}

void store_number(long double number, DType dtype, void* element) {
  visit_real(dtype, [&]<class T>(T) {
    // Not every runtime library converts a long double to 16 bits.
    using Through = std::conditional_t<sizeof(T) == 2, double, long double>;
    *static_cast<T*>(element) = static_cast<T>(static_cast<Through>(number));
  });
}

double rounded_to(DType dtype, long double number) {
  return visit_real(dtype, [&](auto element) {
    store_number(number, dtype, &element);
    return static_cast<double>(element);
  });
}

}  // namespace voxscope
