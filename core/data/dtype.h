#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/index.h"

namespace [[gnu::visibility("default")]] voxscope {

enum class DType {
  boolean,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};

using Float16 = _Float16;
using BFloat16 = __bf16;

/// As NumPy spells it.
std::string name(DType dtype);
std::optional<DType> dtype_named(std::string_view spelling);
Index size_of(DType dtype);

bool is_integer(DType dtype);
bool is_floating(DType dtype);
bool is_complex(DType dtype);

std::vector<DType> all_dtypes();
/// The integer and floating-point types.
std::vector<DType> number_dtypes();

/// Whether every value of `narrow` is also a value of `wide`.
bool holds_exactly(DType wide, DType narrow);

[[noreturn]] void refuse_complex(DType dtype);

/// Calls `visit(T{})` with the C++ type that stores a real dtype. Booleans are bytes holding 0 or 1.
template <class Visit>
decltype(auto) visit_real(DType dtype, const Visit& visit) {
  // clang-format off
  switch (dtype) {
    case DType::boolean:
    case DType::uint8: return visit(std::uint8_t{});
    case DType::int8: return visit(std::int8_t{});
    case DType::uint16: return visit(std::uint16_t{});
    case DType::int16: return visit(std::int16_t{});
    case DType::uint32: return visit(std::uint32_t{});
    case DType::int32: return visit(std::int32_t{});
    case DType::uint64: return visit(std::uint64_t{});
    case DType::int64: return visit(std::int64_t{});
    case DType::float16: return visit(Float16{});
    case DType::bfloat16: return visit(BFloat16{});
    case DType::float32: return visit(float{});
    case DType::float64: return visit(double{});
    default: refuse_complex(dtype);
  }
  // clang-format on
}

/// Plain conversions of adjacent elements, for code outside the kernels. `from_doubles` neither rounds to
/// whole numbers nor saturates, so each value must fit.
void to_doubles(DType dtype, const void* elements, std::span<double> values);
void from_doubles(std::span<const double> values, DType dtype, void* elements);

}  // namespace voxscope
