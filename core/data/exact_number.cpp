#include "core/data/exact_number.h"

#include <cmath>
#include <cstring>

#include "core/base/text.h"

namespace voxscope {

ExactNumber ExactNumber::at(DType dtype, const void* element) {
  return visit_real(dtype, [&]<class T>(T value) -> ExactNumber {
    std::memcpy(&value, element, sizeof value);
    return static_cast<std::conditional_t<std::is_integral_v<T>, T, double>>(value);
  });
}

void ExactNumber::store(DType dtype, void* element) const {
  visit_real(dtype, [&]<class T>(T value) {
    // An integer that went through a double would be rounded twice.
    if constexpr (sizeof(T) >= 4)
      value = rest_ != 0 ? static_cast<T>(to_integer()) : static_cast<T>(nearest_);
    else
      value = static_cast<T>(nearest_);
    std::memcpy(element, &value, sizeof value);
  });
}

bool ExactNumber::is_value_of(DType dtype) const {
  if (dtype == DType::boolean) return *this == 0 || *this == 1;
  const double values = std::ldexp(1.0, static_cast<int>(8 * size_of(dtype)));
  const double lowest = holds_exactly(dtype, DType::int8) ? -values / 2 : 0;
  return *this == truncated() && *this >= lowest && *this < lowest + values;
}

ExactNumber ExactNumber::truncated() const {
  return rest_ != 0 ? *this : ExactNumber(std::trunc(nearest_));
}

std::string ExactNumber::digits() const {
  if (rest_ == 0) return text("{:.0f}", nearest_);
  return nearest_ < 0 ? std::to_string(static_cast<std::int64_t>(to_integer()))
                      : std::to_string(static_cast<std::uint64_t>(to_integer()));
}

}  // namespace voxscope
