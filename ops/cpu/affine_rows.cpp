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

// One axis of a line, with its constants worked out once.
class LineAxis {
 public:
  LineAxis(const SampleLine& line, int axis)
      : start_(line.start[axis]),
        step_(line.step[axis]),
        middle_((line.volume_size[axis] - 1) / 2),
        reach_(line.volume_size[axis] / 2 + line.edge_tolerance),
        rounding_(0.5 + (line.ties_down[axis] ? -voxel_tolerance : voxel_tolerance)),
        corner_(static_cast<std::int32_t>(line.block_corner[axis])),
        last_(static_cast<std::int32_t>(line.block_size[axis]) - 1),
        stride_(static_cast<std::int32_t>(
            axis == 0 ? 1 : line.block_size[0] * (axis == 1 ? 1 : line.block_size[1]))) {}

  HWY_INLINE DoubleVector positions(DoubleVector samples) const {
    return hn::MulAdd(samples, hn::Set(Doubles{}, step_), hn::Set(Doubles{}, start_));
  }

  HWY_INLINE hn::Mask<Doubles> inside(DoubleVector position) const {
    return hn::Le(hn::AbsDiff(position, hn::Set(Doubles{}, middle_)), hn::Set(Doubles{}, reach_));
  }

  // The block reaches the volume's edge wherever a tap does, so clamping to it repeats that edge.
  HWY_INLINE IntVector element_offsets(IntVector indices) const {
    const Ints d;
    return hn::Mul(hn::Clamp(hn::Sub(indices, hn::Set(d, corner_)), hn::Zero(d), hn::Set(d, last_)),
                   hn::Set(d, stride_));
  }

  // The tolerance sends every tie one way, whatever the rounding of its position. Within the volume the sum
  // is above -1, so truncating it gives a voxel.
  HWY_INLINE IntVector nearest_offsets(DoubleVector position) const {
    return element_offsets(hn::DemoteInRangeTo(Ints{}, hn::Add(position, hn::Set(Doubles{}, rounding_))));
  }

 private:
  double start_;
  double step_;
  double middle_;
  double reach_;
  double rounding_;
  std::int32_t corner_;
  std::int32_t last_;
  std::int32_t stride_;
};

// Calls `body(offset, lanes, axes, positions, inside)` for each vector of samples.
template <class Body>
HWY_INLINE void for_each_sample_vector(const SampleLine& line, const Body& body) {
  const Doubles d;
  const LineAxis axes[3] = {{line, 0}, {line, 1}, {line, 2}};
  auto samples = hn::Iota(d, line.first);
  for_each_vector(d, line.count, [&](Index i, auto lanes) HWY_ATTR {
    const DoubleVector at[3] = {axes[0].positions(samples), axes[1].positions(samples),
                                axes[2].positions(samples)};
    body(i, lanes, axes, at,
         hn::And(axes[0].inside(at[0]), hn::And(axes[1].inside(at[1]), axes[2].inside(at[2]))));
    samples = hn::Add(samples, hn::Set(d, hn::Lanes(d)));
  });
}

HWY_FLATTEN void locate(const SampleLine& line, std::int32_t* elements) {
  for_each_sample_vector(
      line, [=](Index i, auto lanes, const auto& axes, const auto& at, auto inside) HWY_ATTR {
        const auto element = hn::Add(axes[0].nearest_offsets(at[0]),
                                     hn::Add(axes[1].nearest_offsets(at[1]), axes[2].nearest_offsets(at[2])));
        store(hn::IfThenElse(hn::DemoteMaskTo(Ints{}, Doubles{}, inside), element, hn::Set(Ints{}, -1)),
              Ints{}, elements + i, lanes);
      });
}

template <int Taps>
struct AxisTaps {
  IntVector offsets[Taps];
  DoubleVector weights[Taps];
};

template <int Taps>
HWY_INLINE AxisTaps<Taps> taps_at(const LineAxis& axis, DoubleVector position) {
  const Doubles d;
  const auto one = hn::Set(d, 1);
  const auto tolerance = hn::Set(d, voxel_tolerance);
  const auto below = hn::Floor(hn::Add(position, tolerance));
  const auto t = hn::Sub(position, below);
  // On a voxel, every tap reads that voxel, so that NaN in a neighbour stays there.
  const auto between = hn::DemoteMaskTo(Ints{}, d, hn::Gt(t, tolerance));
  const auto voxel = hn::DemoteInRangeTo(Ints{}, below);
  AxisTaps<Taps> taps;
  HWY_UNROLL(4)
  for (int tap = 0; tap < Taps; ++tap) {
    taps.offsets[tap] = axis.element_offsets(
        hn::Add(voxel, hn::IfThenElseZero(between, hn::Set(Ints{}, tap + 1 - Taps / 2))));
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

// Equal values give that value exactly.
template <int Taps>
HWY_INLINE DoubleVector weighted_sum(const AxisTaps<Taps>& taps, const DoubleVector (&values)[Taps]) {
  auto sum = hn::Mul(values[0], taps.weights[0]);
  auto flat = hn::SetMask(Doubles{}, true);
  HWY_UNROLL(4)
  for (int tap = 1; tap < Taps; ++tap) {
    sum = hn::MulAdd(values[tap], taps.weights[tap], sum);
    flat = hn::And(flat, hn::Eq(values[tap], values[0]));
  }
  return hn::IfThenElse(flat, values[0], sum);
}

// `value_at(offset)` gives what lies at one tap: a voxel, or the sum along the axes below.
template <int Taps, class ValueAt>
HWY_INLINE DoubleVector sum_over(const AxisTaps<Taps>& taps, IntVector offset, const ValueAt& value_at) {
  DoubleVector values[Taps];
  HWY_UNROLL(4)
  for (int tap = 0; tap < Taps; ++tap) values[tap] = value_at(hn::Add(offset, taps.offsets[tap]));
  return weighted_sum(taps, values);
}

template <class T>
HWY_INLINE DoubleVector gather(const T* voxels, IntVector offsets) {
  const Doubles d;
  if constexpr (sizeof(T) == 4) {
    return hn::PromoteTo(d, hn::GatherIndex(hn::Rebind<T, Doubles>{}, voxels, offsets));
  } else {
    return hn::GatherIndex(d, voxels, hn::PromoteTo(hn::RebindToSigned<Doubles>{}, offsets));
  }
}

template <int Taps, class T>
HWY_FLATTEN void interpolate_as(const SampleLine& line, const std::byte* block, double fill, double* values) {
  const Doubles d;
  const auto voxel_at = [=](IntVector offsets)
                            HWY_ATTR { return gather(reinterpret_cast<const T*>(block), offsets); };
  for_each_sample_vector(
      line, [=](Index i, auto lanes, const auto& axes, const auto& at, auto inside) HWY_ATTR {
        if (hn::AllFalse(d, inside)) return store(hn::Set(d, fill), d, values + i, lanes);
        const AxisTaps<Taps> taps[3] = {taps_at<Taps>(axes[0], at[0]), taps_at<Taps>(axes[1], at[1]),
                                        taps_at<Taps>(axes[2], at[2])};
        const auto sum = sum_over(taps[2], hn::Zero(Ints{}), [&](IntVector plane) HWY_ATTR {
          return sum_over(taps[1], plane,
                          [&](IntVector row) HWY_ATTR { return sum_over(taps[0], row, voxel_at); });
        });
        store(hn::IfThenElse(inside, with_one_nan(sum), hn::Set(d, fill)), d, values + i, lanes);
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
