#pragma once

#include <string>

#include "core/data/exact_number.h"

namespace voxscope {

/// A number that an operator takes by value.
struct Scalar {
  ExactNumber real = 0;
  double imaginary = 0;
  DType dtype = DType::float64;
};

/// "2.5" or "1+2j".
std::string describe(const Scalar& scalar);

/// The type of a complex dtype's two parts. A real dtype is its own.
DType part_dtype(DType dtype);

/// The nearest value of a floating dtype, which is infinity beyond its range.
double rounded_to(DType dtype, const ExactNumber& number);

}  // namespace voxscope
