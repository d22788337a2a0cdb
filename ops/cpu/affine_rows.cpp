#include "ops/cpu/affine_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/affine_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

using Doubles = hn::ScalableTag<double>;
using Ints = hn::Rebind<std::int32_t, Doubles>;
using DoubleVector = hn::Vec<Doubles>;
using IntVector = hn::Vec<Ints>;

// One axis of the samples from `i` on. It clears `inside` for those beyond the volume.
HWY_INLINE DoubleVector positions(const SampleLine& line, int axis, Index i, hn::Mask<Doubles>& inside) {
  const Doubles d;
  const auto position =
      hn::MulAdd(hn::Iota(d, line.first + i), hn::Set(d, line.step[axis]), hn::Set(d, line.start[axis]));
  const double half = line.volume_size[axis] / 2;
  inside = hn::And(
      inside, hn::Le(hn::AbsDiff(position, hn::Set(d, half - 0.5)), hn::Set(d, half + line.edge_tolerance)));
  return position;
}

// The block reaches the volume's edge wherever a tap does, so clamping to it repeats that edge.
HWY_INLINE IntVector element_offsets(const SampleLine& line, int axis, DoubleVector indices) {
  const Doubles d;
  const double stride = axis == 0 ? 1 : line.block_size[0] * (axis == 1 ? 1 : line.block_size[1]);
  const auto inside = hn::Clamp(hn::Sub(indices, hn::Set(d, line.block_corner[axis])), hn::Zero(d),
                                hn::Set(d, line.block_size[axis] - 1));
  return hn::DemoteInRangeTo(Ints{}, hn::Mul(inside, hn::Set(d, stride)));
}

void locate(const SampleLine line, std::int32_t* elements) {
  const Doubles d;
  for_each_vector(d, line.count, [&](Index i, auto lanes) HWY_ATTR {
    auto inside = hn::SetMask(d, true);
    auto element = hn::Zero(Ints{});
    for (int axis = 0; axis < 3; ++axis) {
      // The tolerance sends every tie upwards, whatever the rounding of its position.
      const auto nearest = hn::Floor(hn::Add(positions(line, axis, i, inside), hn::Set(d, 0.5 + 1e-8)));
      element = hn::Add(element, element_offsets(line, axis, nearest));
    }
    store(hn::IfThenElse(hn::DemoteMaskTo(Ints{}, d, inside), element, hn::Set(Ints{}, -1)), Ints{},
          elements + i, lanes);
  });
}

template <int Taps>
struct AxisTaps {
  IntVector offsets[Taps];
  DoubleVector weights[Taps];
};

template <int Taps>
HWY_INLINE AxisTaps<Taps> taps_at(const SampleLine& line, int axis, DoubleVector position) {
  const Doubles d;
  const auto one = hn::Set(d, 1);
  const auto tolerance = hn::Set(d, 1e-8);
  const auto below = hn::Floor(hn::Add(position, tolerance));
  const auto t = hn::Sub(position, below);
  // On a voxel, every tap reads that voxel, so that NaN in a neighbour stays there.
  const auto spread = hn::IfThenElseZero(hn::Gt(t, tolerance), one);
  AxisTaps<Taps> taps;
  for (int tap = 0; tap < Taps; ++tap) {
    const int shift = tap + 1 - Taps / 2;
    taps.offsets[tap] = element_offsets(line, axis, hn::MulAdd(spread, hn::Set(d, shift), below));
  }
  const auto u = hn::Sub(one, t);
  if constexpr (Taps == 2) {
    taps.weights[0] = u;
    taps.weights[1] = t;
  } else {
    const auto outer = hn::Mul(hn::Set(d, -0.5), hn::Mul(t, u));
    const auto inner = [&](DoubleVector s) HWY_ATTR {
      return hn::MulAdd(hn::MulAdd(hn::Set(d, 1.5), s, hn::Set(d, -2.5)), hn::Mul(s, s), one);
    };
    taps.weights[0] = hn::Mul(outer, u);
    taps.weights[1] = inner(t);
    taps.weights[2] = inner(u);
    taps.weights[3] = hn::Mul(outer, t);
  }
  return taps;
}

// The weighted sum along `Axis` and the axes below it. Equal values give that value exactly.
template <int Axis, int Taps, class T>
HWY_INLINE DoubleVector sum_along(const AxisTaps<Taps> (&axes)[3], const T* block, IntVector offset) {
  const Doubles d;
  if constexpr (Axis < 0 && sizeof(T) == 4) {
    return hn::PromoteTo(d, hn::GatherIndex(hn::Rebind<T, Doubles>{}, block, offset));
  } else if constexpr (Axis < 0) {
    return hn::GatherIndex(d, block, hn::PromoteTo(hn::RebindToSigned<Doubles>{}, offset));
  } else {
    const AxisTaps<Taps>& taps = axes[Axis];
    const auto first = sum_along<Axis - 1>(axes, block, hn::Add(offset, taps.offsets[0]));
    auto sum = hn::Mul(first, taps.weights[0]);
    auto flat = hn::SetMask(d, true);
    for (int tap = 1; tap < Taps; ++tap) {
      const auto values = sum_along<Axis - 1>(axes, block, hn::Add(offset, taps.offsets[tap]));
      sum = hn::MulAdd(values, taps.weights[tap], sum);
      flat = hn::And(flat, hn::Eq(values, first));
    }
    return hn::IfThenElse(flat, first, sum);
  }
}

template <int Taps, class T>
void interpolate_as(const SampleLine line, const std::byte* block, double fill, double* values) {
  const Doubles d;
  for_each_vector(d, line.count, [&](Index i, auto lanes) HWY_ATTR {
    auto inside = hn::SetMask(d, true);
    const DoubleVector at[3] = {positions(line, 0, i, inside), positions(line, 1, i, inside),
                                positions(line, 2, i, inside)};
    if (hn::AllFalse(d, inside)) return store(hn::Set(d, fill), d, values + i, lanes);
    const AxisTaps<Taps> axes[3] = {taps_at<Taps>(line, 0, at[0]), taps_at<Taps>(line, 1, at[1]),
                                    taps_at<Taps>(line, 2, at[2])};
    const auto sum = sum_along<2>(axes, reinterpret_cast<const T*>(block), hn::Zero(Ints{}));
    store(hn::IfThenElse(inside, sum, hn::Set(d, fill)), d, values + i, lanes);
  });
}

void interpolate(const SampleLine& line, int taps, DType dtype, const std::byte* block, double fill,
                 double* values) {
  const auto linear = dtype == DType::float32 ? interpolate_as<2, float> : interpolate_as<2, double>;
  const auto cubic = dtype == DType::float32 ? interpolate_as<4, float> : interpolate_as<4, double>;
  (taps == 2 ? linear : cubic)(line, block, fill, values);
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(locate);
HWY_EXPORT(interpolate);

void locate_nearest(const SampleLine& line, std::int32_t* elements) {
  HWY_DYNAMIC_DISPATCH(locate)(line, elements);
}

void interpolate_line(const SampleLine& line, int taps, DType dtype, const std::byte* block, double fill,
                      double* values) {
  HWY_DYNAMIC_DISPATCH(interpolate)(line, taps, dtype, block, fill, values);
}

}  // namespace voxscope::cpu
#endif
