#pragma once

#include <string>

#include "core/data/dtype.h"

namespace voxscope {

/// A number that an operator takes by value. A long double holds every 64-bit integer exactly.
struct Scalar {
  long double real = 0;
  long double imaginary = 0;
  DType dtype = DType::float64;
};

/// "2.5" or "1+2j".
std::string describe(const Scalar& scalar);

/// The type of a complex dtype's two parts. A real dtype is its own.
DType part_dtype(DType dtype);

/// Whether `number` is exactly a value of an integer or bool dtype.
bool is_value_of(DType dtype, long double number);

/// Writes one element of a real dtype. A float is rounded, and anything else must be a value of it.
void store_number(long double number, DType dtype, void* element);

/// The nearest value of a floating dtype, which is infinity beyond its range.
double rounded_to(DType dtype, long double number);

}  // namespace voxscope
