// A point's taps along x are neighbours in memory, so one short vector holds them, and nothing is gathered.
// Each point is blended along y and z by itself, and then a whole vector of points along x.

#include <cmath>

#include "ops/cpu/point_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/cell_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

template <class V>
HWY_INLINE V between(V lower, V upper, V fraction) {
  return hn::MulAdd(fraction, hn::Sub(upper, lower), lower);
}

// Two taps are blended as a step from one to the other, which never leaves their range. More are summed as
// differences from the cell's own voxel. Both ways leave equal values exactly as they are.
template <class Wide, int Taps>
class CellBlender {
 public:
  CellBlender(const PointSampling& how, const Wide* block, const Index3& strides, const Cells<Wide>& cells)
      : how_(how), block_(block), y_stride_(strides[1]), z_stride_(strides[2]), cells_(cells) {}

  void run(Index count, Wide* values) {
    // The spare points of the last vector are blended too, as points outside.
    const Index whole = divide_up(count, hn::Lanes(D{})) * hn::Lanes(D{});
    if constexpr (Taps > 2) find_weights(count);
    for (Index i = 0; i < count; ++i) blend_columns(i);
    for (auto& group : columns_) std::fill(group + count * group_taps, group + whole * group_taps, Wide{0});
    std::fill(centres_ + count, centres_ + whole, Wide{0});
    if (blend_along_x(count, values)) return;
    if constexpr (Taps == 2) find_weights(count);
    for (Index i = 0; i < count; ++i) {
      if (cells_.elements[i] >= 0 && !std::isfinite(values[i])) values[i] = careful_sum(i);
    }
  }

 private:
  using D = hn::ScalableTag<Wide>;
  using V = hn::Vec<D>;
  static constexpr int group_taps = Taps == 2 ? 2 : 4;
  static constexpr int groups = (Taps + group_taps - 1) / group_taps;
  using Short = hn::CappedTag<Wide, group_taps>;

  Index centre_offset() const { return (Taps / 2 - 1) * (1 + y_stride_ + z_stride_); }

  void find_weights(Index count) {
    const D d;
    const int degree = how_.kernel->degree;
    for (int tap = 0; tap < Taps; ++tap) {
      const double* coefficients = how_.polynomials.data() + tap * (degree + 1);
      for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
        V fractions[3];
        V sums[3];
        HWY_UNROLL(3)
        for (int axis = 0; axis < 3; ++axis) {
          fractions[axis] = load(d, cells_.fractions[axis].data() + i, lanes);
          sums[axis] = hn::Set(d, static_cast<Wide>(coefficients[degree]));
        }
        for (int power = degree - 1; power >= 0; --power) {
          const V coefficient = hn::Set(d, static_cast<Wide>(coefficients[power]));
          HWY_UNROLL(3)
          for (int axis = 0; axis < 3; ++axis)
            sums[axis] = hn::MulAdd(sums[axis], fractions[axis], coefficient);
        }
        HWY_UNROLL(3)
        for (int axis = 0; axis < 3; ++axis) hn::StoreU(sums[axis], d, weights_[axis][tap] + i);
      });
    }
  }

  HWY_INLINE void blend_columns(Index i) {
    const Short d;
    const Wide* first = block_ + std::max(0, cells_.elements[i]);
    if constexpr (Taps > 2) centres_[i] = first[centre_offset()];
    HWY_UNROLL(4)
    for (int x = 0; x < Taps; x += static_cast<int>(hn::MaxLanes(d)))
      hn::StoreU(column_sums(first + x, i), d, columns_[x / group_taps] + i * group_taps + x % group_taps);
  }

  HWY_INLINE hn::Vec<Short> column_sums(const Wide* first, Index i) const {
    const Short d;
    const auto row = [&](int y, int z)
                         HWY_ATTR { return hn::LoadU(d, first + y * y_stride_ + z * z_stride_); };
    if constexpr (Taps == 2) {
      const auto y = hn::Set(d, cells_.fractions[1][i]);
      return between(between(row(0, 0), row(1, 0), y), between(row(0, 1), row(1, 1), y),
                     hn::Set(d, cells_.fractions[2][i]));
    } else {
      const auto centre = hn::Set(d, centres_[i]);
      auto sum = hn::Zero(d);
      HWY_UNROLL(6)
      for (int z = 0; z < Taps; ++z) {
        auto plane = hn::Mul(hn::Set(d, weights_[1][0][i]), hn::Sub(row(0, z), centre));
        HWY_UNROLL(6)
        for (int y = 1; y < Taps; ++y)
          plane = hn::MulAdd(hn::Set(d, weights_[1][y][i]), hn::Sub(row(y, z), centre), plane);
        sum = hn::MulAdd(hn::Set(d, weights_[2][z][i]), plane, sum);
      }
      return sum;
    }
  }

  template <class Count>
  HWY_INLINE V row_sums(Index i, Count lanes) const {
    const D d;
    V taps[groups * group_taps];
    if constexpr (Taps == 2) {
      hn::LoadInterleaved2(d, columns_[0] + 2 * i, taps[0], taps[1]);
      return between(taps[0], taps[1], load(d, cells_.fractions[0].data() + i, lanes));
    } else {
      HWY_UNROLL(2)
      for (int x = 0; x < Taps; x += 4)
        hn::LoadInterleaved4(d, columns_[x / 4] + 4 * i, taps[x], taps[x + 1], taps[x + 2], taps[x + 3]);
      V sum = hn::Zero(d);
      HWY_UNROLL(6)
      for (int x = 0; x < Taps; ++x) sum = hn::MulAdd(hn::LoadU(d, weights_[0][x] + i), taps[x], sum);
      return hn::Add(hn::LoadU(d, centres_ + i), sum);
    }
  }

  // Returns whether every sum is finite.
  bool blend_along_x(Index count, Wide* values) const {
    const D d;
    const V fill = hn::Set(d, static_cast<Wide>(how_.fill));
    auto finite = hn::Not(hn::MaskFalse(d));
    for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
      const V sum = row_sums(i, lanes);
      const auto outside = hn::Lt(load_wide(d, cells_.elements.data() + i, lanes), hn::Zero(d));
      finite = hn::And(finite, hn::Or(outside, hn::IsFinite(sum)));
      store(hn::IfThenElse(outside, fill, sum), d, values + i, lanes);
    });
    return hn::AllTrue(d, finite);
  }

  // For a point beside NaN or infinity, or whose differences overflow.
  HWY_NOINLINE Wide careful_sum(Index i) const {
    constexpr Wide nan = std::numeric_limits<Wide>::quiet_NaN();
    const Wide* first = block_ + cells_.elements[i];
    const Wide centre = first[centre_offset()];
    if (std::isnan(centre)) return nan;
    double sum = 0;
    bool flat = true;
    for (int tap = 0; tap < Taps * Taps * Taps; ++tap) {
      const int x = tap % Taps;
      const int y = tap / Taps % Taps;
      const int z = tap / Taps / Taps;
      const double weight = double{weights_[0][x][i]} * weights_[1][y][i] * weights_[2][z][i];
      if (weight == 0) continue;
      const Wide value = first[x + y * y_stride_ + z * z_stride_];
      if (std::isnan(value)) return nan;
      sum += weight * value;
      flat &= value == centre;
    }
    return flat ? centre : (std::isnan(sum) ? nan : static_cast<Wide>(sum));
  }

  const PointSampling& how_;
  const Wide* block_;
  Index y_stride_;
  Index z_stride_;
  const Cells<Wide>& cells_;
  alignas(64) Wide weights_[3][Taps][point_batch];
  alignas(64) Wide columns_[groups][group_taps * point_batch];
  alignas(64) Wide centres_[point_batch];
};

template <class Wide, int Taps>
HWY_NOINLINE HWY_FLATTEN void blend_taps(const PointSampling& how, const Wide* block, const Index3& strides,
                                         const Cells<Wide>& cells, Index count, Wide* values) {
  CellBlender<Wide, Taps>(how, block, strides, cells).run(count, values);
}

template <class Wide>
void blend_points(const PointSampling& how, const Wide* block, const Index3& strides,
                  const Cells<Wide>& cells, Index count, Wide* values) {
  constexpr std::array by_radius{blend_taps<Wide, 2>, blend_taps<Wide, 4>, blend_taps<Wide, 6>};
  by_radius.at(static_cast<int>(how.kernel->radius) - 1)(how, block, strides, cells, count, values);
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

void blend_cells(const PointSampling& how, const float* block, const Index3& strides,
                 const Cells<float>& cells, Index count, float* values) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(blend_points<float>)(how, block, strides, cells, count, values);
}

void blend_cells(const PointSampling& how, const double* block, const Index3& strides,
                 const Cells<double>& cells, Index count, double* values) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(blend_points<double>)(how, block, strides, cells, count, values);
}

}  // namespace voxscope::cpu
#endif
