// Loads and stores that convert, for every vector loop. Highway includes this once for each instruction set.

#if defined(VOXSCOPE_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXSCOPE_VECTORS_INL_H
#undef VOXSCOPE_VECTORS_INL_H
#else
#define VOXSCOPE_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>
#include <type_traits>

#include "core/data/dtype.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Highway's name for an element type.
template <class T>
using Lane = std::conditional_t<std::is_same_v<T, Float16>, hwy::float16_t,
                                std::conditional_t<std::is_same_v<T, BFloat16>, hwy::bfloat16_t, T>>;

/// Calls `visit(T{})` with the lane type of `dtype`, which a kernel that works in `Wide` must be able to
/// take.
template <class Wide, class Visit>
HWY_INLINE void visit_lane(DType dtype, const Visit& visit) {
  visit_real(dtype, [&]<class T>(T) HWY_ATTR {
    if constexpr (std::is_same_v<Wide, double> || std::is_same_v<T, float> || sizeof(T) <= 2) {
      visit(Lane<T>{});
    } else {
      HWY_ABORT("float cannot hold this dtype");
    }
  });
}

/// Asks for the cache line `bytes` after `from`, which need not exist. A loop that computes much would
/// otherwise leave the memory idle meanwhile.
HWY_INLINE void prefetch(const void* from, Index bytes) {
  __builtin_prefetch(static_cast<const std::byte*>(from) + bytes);
}

/// How far ahead to ask in a loop that reads straight through.
constexpr Index streaming_distance = 2048;

/// Stands for the number of lanes where a whole vector is meant.
struct AllLanes {};

/// Calls `body(offset, lanes)` for each vector of a row. The tail runs the same code with fewer lanes, so an
/// element's value does not depend on where its row was cut.
template <class D, class Body>
HWY_INLINE void for_each_vector(D d, Index count, const Body& body) {
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  Index offset = 0;
  for (; offset + lanes <= count; offset += lanes) body(offset, AllLanes{});
  if (offset < count) body(offset, count - offset);
}

/// Covers a row with calls of `block(offset)` on `Vectors` whole vectors. The last may overlap the one
/// before, which is faster than a partial vector. Only a shorter row goes to `part(offset, lanes)`, a vector
/// at a time.
template <int Vectors, class D, class Block, class Part>
HWY_INLINE void for_each_block(D d, Index count, const Block& block, const Part& part) {
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const Index last = count - Vectors * lanes;
  if (last < 0) {
    for (Index offset = 0; offset < count; offset += lanes) part(offset, std::min(lanes, count - offset));
    return;
  }
  for (Index offset = 0; offset < last; offset += Vectors * lanes) block(offset);
  block(last);
}

/// The lanes beyond `lanes` are zero.
template <class D, class Count>
HWY_INLINE hn::Vec<D> load(D d, const hn::TFromD<D>* from, Count lanes) {
  if constexpr (std::is_same_v<Count, AllLanes>) {
    return hn::LoadU(d, from);
  } else {
    return hn::LoadN(d, from, lanes);
  }
}

template <class D, class Count>
HWY_INLINE void store(hn::Vec<D> values, D d, hn::TFromD<D>* to, Count lanes) {
  if constexpr (std::is_same_v<Count, AllLanes>) {
    hn::StoreU(values, d, to);
  } else {
    hn::StoreN(values, d, to, lanes);
  }
}

/// Stores the lanes that `mask` picks side by side, and returns how many. It overwrites a whole vector, since
/// AVX-512's own instruction for this is very slow on AMD's processors.
template <class D>
HWY_INLINE Index store_picked(hn::Vec<D> values, hn::Mask<D> mask, D d, hn::TFromD<D>* to) {
  hn::StoreU(hn::Compress(values, mask), d, to);
  return static_cast<Index>(hn::CountTrue(d, mask));
}

/// `mask`, but false beyond `lanes`.
template <class D, class Count>
HWY_INLINE hn::Mask<D> only_first(D d, Count lanes, hn::Mask<D> mask) {
  if constexpr (std::is_same_v<Count, AllLanes>) {
    return mask;
  } else {
    return hn::And(mask, hn::FirstN(d, lanes));
  }
}

/// Where two NaNs meet in a sum, the operand order that the compiler chose decides which comes out. This
/// makes them all the same, so that a result does not depend on the loop that made it.
template <class V>
HWY_INLINE V with_one_nan(V values) {
  const auto nan = hn::Set(hn::DFromV<V>{}, std::numeric_limits<hn::TFromV<V>>::quiet_NaN());
  return hn::IfThenElse(hn::IsNaN(values), nan, values);
}

/// Converts any real lanes to the float or double lanes of `d`.
template <class D, class V>
HWY_INLINE hn::Vec<D> widen(D d, V values) {
  using Wide = hn::TFromD<D>;
  using T = hn::TFromV<V>;
  if constexpr (std::is_same_v<T, Wide>) {
    return values;
  } else if constexpr (hwy::IsInteger<T>() && sizeof(T) < 4) {
    return widen(d, hn::PromoteTo(hn::Rebind<std::int32_t, D>{}, values));
  } else if constexpr (sizeof(T) == sizeof(Wide)) {
    return hn::ConvertTo(d, values);
  } else if constexpr (sizeof(T) == 2) {
    const hn::Rebind<float, D> floats;
    auto promoted = hn::PromoteTo(floats, values);
    if constexpr (std::is_same_v<T, hwy::float16_t> && (HWY_TARGET & (HWY_SSE2 | HWY_WASM)) != 0) {
      // Highway's emulation reads infinity and NaN as numbers from 65536 up.
      const auto special = hn::Ge(hn::Abs(promoted), hn::Set(floats, 65536));
      promoted = hn::Or(promoted, hn::IfThenElseZero(special, hn::Inf(floats)));
    }
    return widen(d, promoted);
  } else {
    return hn::PromoteTo(d, values);
  }
}

template <class D, class T, class Count>
HWY_INLINE hn::Vec<D> load_wide(D d, const T* from, Count lanes) {
  return widen(d, load(hn::Rebind<T, D>{}, from, lanes));
}

/// Converts float or double lanes to those of `d`. Values bound for integers are already whole and in range.
template <class D, class V>
HWY_INLINE hn::Vec<D> narrow(D d, V values) {
  using Wide = hn::TFromV<V>;
  using T = hn::TFromD<D>;
  if constexpr (std::is_same_v<T, Wide>) {
    return values;
  } else if constexpr (hwy::IsInteger<T>() && sizeof(T) < 4) {
    return hn::DemoteTo(d, narrow(hn::Rebind<std::int32_t, D>{}, values));
  } else if constexpr (sizeof(T) == sizeof(Wide)) {
    return hn::ConvertTo(d, values);
  } else if constexpr (std::is_same_v<T, hwy::bfloat16_t> && sizeof(Wide) == 8) {
    // The bits that a float drops are folded into its last one, so that the two steps round only once.
    const hn::Rebind<std::uint64_t, D> bits_d;
    const auto bits = hn::BitCast(bits_d, values);
    const auto dropped = hn::Set(bits_d, (1 << 29) - 1);
    const auto folded = hn::AndNot(dropped, hn::Or(bits, hn::Add(hn::And(bits, dropped), dropped)));
    return hn::DemoteTo(d, hn::DemoteTo(hn::Rebind<float, D>{}, hn::BitCast(hn::DFromV<V>{}, folded)));
  } else {
    return hn::DemoteTo(d, values);
  }
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
