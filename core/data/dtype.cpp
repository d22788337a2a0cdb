#include "core/data/dtype.h"

#include <array>
#include <utility>

#include "core/data/error.h"

namespace voxscope {
namespace {

enum class Family { boolean, unsigned_integer, signed_integer, floating, complex };

struct Traits {
  std::string_view name;
  Index bytes;
  Family family;
  int digits;         // Binary digits of precision.
  int exponent_bits;  // Zero for integers.
};

// In the order of DType.
constexpr std::array<Traits, 15> all_traits{{
    {"bool", 1, Family::boolean, 1, 0},
    {"uint8", 1, Family::unsigned_integer, 8, 0},
    {"int8", 1, Family::signed_integer, 7, 0},
    {"uint16", 2, Family::unsigned_integer, 16, 0},
    {"int16", 2, Family::signed_integer, 15, 0},
    {"uint32", 4, Family::unsigned_integer, 32, 0},
    {"int32", 4, Family::signed_integer, 31, 0},
    {"uint64", 8, Family::unsigned_integer, 64, 0},
    {"int64", 8, Family::signed_integer, 63, 0},
    {"float16", 2, Family::floating, 11, 5},
    {"bfloat16", 2, Family::floating, 8, 8},
    {"float32", 4, Family::floating, 24, 8},
    {"float64", 8, Family::floating, 53, 11},
    {"complex64", 8, Family::complex, 24, 8},
    {"complex128", 16, Family::complex, 53, 11},
}};

const Traits& traits(DType dtype) {
  return all_traits.at(std::to_underlying(dtype));
}

}  // namespace

std::string name(DType dtype) {
  return std::string(traits(dtype).name);
}

std::optional<DType> dtype_named(std::string_view spelling) {
  for (std::size_t i = 0; i < all_traits.size(); ++i) {
    if (all_traits[i].name == spelling) return static_cast<DType>(i);
  }
  return std::nullopt;
}

Index size_of(DType dtype) {
  return traits(dtype).bytes;
}

bool is_integer(DType dtype) {
  return traits(dtype).family == Family::unsigned_integer || traits(dtype).family == Family::signed_integer;
}

bool is_floating(DType dtype) {
  return traits(dtype).family == Family::floating;
}

bool is_complex(DType dtype) {
  return traits(dtype).family == Family::complex;
}

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes;
  for (int i = 0; i <= std::to_underlying(DType::complex128); ++i) dtypes.push_back(static_cast<DType>(i));
  return dtypes;
}

std::vector<DType> number_dtypes() {
  std::vector<DType> dtypes = all_dtypes();
  std::erase_if(dtypes, [](DType dtype) { return dtype == DType::boolean || is_complex(dtype); });
  return dtypes;
}

bool holds_exactly(DType wide, DType narrow) {
  const Traits& outer = traits(wide);
  const Traits& inner = traits(narrow);
  // Each family's values can be written in the families after it.
  return outer.family >= inner.family && outer.digits >= inner.digits &&
         outer.exponent_bits >= inner.exponent_bits;
}

void refuse_complex(DType dtype) {
  fail(ErrorCode::bad_argument, "{} values are complex, and real ones are needed here", name(dtype));
}

void to_doubles(DType dtype, const void* elements, std::span<double> values) {
  visit_real(dtype, [&]<class T>(T) {
    for (const T* element = static_cast<const T*>(elements); double& value : values) {
      value = static_cast<double>(*element++);
    }
  });
}

void from_doubles(std::span<const double> values, DType dtype, void* elements) {
  visit_real(dtype, [&]<class T>(T) {
    for (T* element = static_cast<T*>(elements); const double value : values)
      *element++ = static_cast<T>(value);
  });
}

}  // namespace voxscope
