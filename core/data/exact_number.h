#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <string>

#include "core/data/dtype.h"

namespace [[gnu::visibility("default")]] voxscope {

/// A 64-bit integer, signed or not, or a double. Numbers compare by value, so 3 equals 3.0.
class ExactNumber {
 public:
  ExactNumber() = default;
  ExactNumber(double value) : nearest_(value) {}
  template <std::integral T>
  ExactNumber(T value) : nearest_(static_cast<double>(value)) {
    if constexpr (sizeof(T) == 8) rest_ = static_cast<int>(value - static_cast<__int128_t>(nearest_));
  }

  /// Reads one element of a real dtype, which need not be aligned.
  static ExactNumber at(DType dtype, const void* element);
  /// Writes one element of a real dtype. A float is rounded, and anything else must be a value of it.
  void store(DType dtype, void* element) const;

  /// The nearest double.
  double to_double() const { return nearest_; }
  /// Without its fraction. The number must be finite and under 2^127.
  __int128_t to_integer() const { return static_cast<__int128_t>(nearest_) + rest_; }

  /// Whether it is exactly a value of an integer or bool dtype.
  bool is_value_of(DType dtype) const;
  /// Rounded towards zero.
  ExactNumber truncated() const;
  /// `*this - other`, which is not zero for two integers that share a double.
  double minus(const ExactNumber& other) const { return (nearest_ - other.nearest_) + (rest_ - other.rest_); }
  /// Every digit of a whole number.
  std::string digits() const;

  std::partial_ordering operator<=>(const ExactNumber&) const = default;

 private:
  double nearest_ = 0;
  /// What an integer beyond 2^53 lost in `nearest_`.
  int rest_ = 0;
};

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
