// Comes before every file of the WebAssembly build.
#pragma once

#include <hwy/base.h>

#include <array>
#include <numeric>
#include <utility>

#include "cmake/precompiled/standard.h"

namespace voxscope {

/// Stands in for one of the two floating-point types of 16 bits, which this target lacks.
template <class Bits>
class NarrowFloat {
 public:
  NarrowFloat() = default;
  explicit NarrowFloat(double number) : bits_(hwy::ConvertScalarTo<Bits>(number)) {}
  operator float() const { return hwy::ConvertScalarTo<float>(bits_); }

 private:
  Bits bits_;
};

}  // namespace voxscope

#define _Float16 voxscope::NarrowFloat<hwy::float16_t>
#define __bf16 voxscope::NarrowFloat<hwy::bfloat16_t>
