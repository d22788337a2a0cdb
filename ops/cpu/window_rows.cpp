#include "ops/cpu/window_rows.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/window_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

HWY_FLATTEN void merge(MomentRows a, Index a_values, MomentRows b, Index b_values, Index count,
                       MomentRows merged) {
  const hn::ScalableTag<double> d;
  const double b_share = static_cast<double>(b_values) / static_cast<double>(a_values + b_values);
  const auto share = hn::Set(d, b_share);
  const auto weight = hn::Set(d, b_share * static_cast<double>(a_values));
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    const auto mean = load(d, a.means + i, lanes);
    const auto gap = hn::Sub(load(d, b.means + i, lanes), mean);
    const auto squares = hn::Add(load(d, a.squares + i, lanes), load(d, b.squares + i, lanes));
    store(hn::MulAdd(gap, share, mean), d, merged.means + i, lanes);
    store(hn::MulAdd(hn::Mul(gap, weight), gap, squares), d, merged.squares + i, lanes);
  });
}

HWY_FLATTEN void finish(MomentRows rows, Index count, double divisor) {
  const hn::ScalableTag<double> d;
  const auto nan = hn::Set(d, std::numeric_limits<double>::quiet_NaN());
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    const auto variances = hn::Div(load(d, rows.squares + i, lanes), hn::Set(d, divisor));
    store(hn::IfThenElse(hn::IsFinite(load(d, rows.means + i, lanes)), variances, nan), d, rows.squares + i,
          lanes);
  });
}

// A window that remembers one rank, its pivot, and how many of its voxels rank below that. A step changes the
// count by two faces only, and the next answer lies a short walk from the last in the sorted block.
class SlidingWindow {
 public:
  SlidingWindow(const RankedBlock& block, const Index3& window)
      : block_(block), window_(window), strides_{1, block.size[0], block.size[0] * block.size[1]} {}

  void jump_to(Index x) {
    corner_ = {x, 0, 0};
    V below = hn::Zero(D{});
    for (Index z = 0; z < window_[2]; ++z) below = hn::Add(below, below_in_face(2, z));
    below_ = hn::ReduceSum(D{}, below);
  }

  // By one voxel, forwards or backwards, along y (1) or z (2).
  void step(int axis, Index direction) {
    if (direction < 0) --corner_[axis];
    below_ +=
        direction * hn::ReduceSum(D{}, hn::Sub(below_in_face(axis, window_[axis]), below_in_face(axis, 0)));
    if (direction > 0) ++corner_[axis];
  }

  // The voxel that has `lower` of the window's voxels below it. It becomes the pivot.
  WindowIndex select(Index lower) {
    const auto lanes = static_cast<Index>(hn::Lanes(D{}));
    // Both walks keep `below_` true for `pivot_`, and end with the answer in the vector from there on.
    while (below_ > lower) {
      pivot_ -= lanes;
      below_ -= hn::CountTrue(D{}, inside(pivot_));
    }
    for (Index members = 0; below_ + (members = hn::CountTrue(D{}, inside(pivot_))) <= lower; pivot_ += lanes)
      below_ += members;
    std::int32_t member_lanes[hn::MaxLanes(D{})];
    store_picked(hn::Iota(D{}, 0), inside(pivot_), D{}, member_lanes);
    pivot_ += member_lanes[lower - below_];
    below_ = lower;
    return block_.places[pivot_];
  }

 private:
  using D = hn::ScalableTag<std::int32_t>;
  using V = hn::Vec<D>;

  // The lanes add up to how many voxels rank below the pivot in the face that lies `depth` along `axis`.
  V below_in_face(int axis, Index depth) const {
    const D d;
    const auto lanes = static_cast<Index>(hn::Lanes(d));
    const int across = 3 - axis;
    const std::int32_t* face = block_.ranks + corner_[0] + corner_[1] * strides_[1] +
                               corner_[2] * strides_[2] + depth * strides_[axis];
    V below = hn::Zero(d);
    for (Index x = 0; x < window_[0]; x += lanes) {
      // No rank is below zero, and a true lane is -1.
      const V limit = hn::IfThenElseZero(hn::Lt(hn::Iota(d, x), hn::Set(d, window_[0])), hn::Set(d, pivot_));
      for (Index row = 0; row < window_[across]; ++row)
        below = hn::Sub(below,
                        hn::VecFromMask(d, hn::Lt(hn::LoadU(d, face + row * strides_[across] + x), limit)));
    }
    return below;
  }

  // Which of the ranks from `first` on lie in the window. A coordinate before the corner wraps round.
  hn::Mask<D> inside(Index first) const {
    const hn::RebindToUnsigned<D> places;
    const hn::Repartition<std::uint8_t, D> bytes;
    const auto all = [&](Index x, Index y, Index z)
                         HWY_ATTR { return hn::BitCast(bytes, hn::Set(places, place_of(x, y, z))); };
    const auto from_corner = hn::Sub(hn::BitCast(bytes, hn::LoadU(places, block_.places + first)),
                                     all(corner_[0], corner_[1], corner_[2]));
    const auto beyond = hn::SaturatedSub(from_corner, all(window_[0] - 1, window_[1] - 1, window_[2] - 1));
    return hn::Eq(hn::BitCast(D{}, beyond), hn::Zero(D{}));
  }

  RankedBlock block_;
  Index3 window_;
  Index3 strides_;
  Index3 corner_{};
  Index pivot_ = 0;
  Index below_ = 0;
};

// The window snakes through y and z, where its faces are made of rows.
HWY_FLATTEN void slide(const RankedBlock& block, const Index3& window, const std::int32_t* ks,
                       WindowIndex* chosen) {
  static_assert(hn::MaxLanes(hn::ScalableTag<std::int32_t>{}) <= RankedBlock::margin);
  const Index width = block.size[0] - window[0] + 1;
  const Index height = block.size[1] - window[1] + 1;
  const Index depth = block.size[2] - window[2] + 1;
  SlidingWindow sliding(block, window);
  for (Index x = 0; x < width; ++x) {
    sliding.jump_to(x);
    for (Index z = 0; z < depth; ++z) {
      if (z > 0) sliding.step(2, 1);
      for (Index i = 0; i < height; ++i) {
        if (i > 0) sliding.step(1, z % 2 == 0 ? 1 : -1);
        const Index y = z % 2 == 0 ? i : height - 1 - i;
        const Index output = (z * height + y) * width + x;
        chosen[output] = sliding.select(ks[output] - 1);
      }
    }
  }
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(merge);
HWY_EXPORT(finish);
HWY_EXPORT(slide);

void merge_moments(MomentRows a, Index a_values, MomentRows b, Index b_values, Index count,
                   MomentRows merged) {
  HWY_DYNAMIC_DISPATCH(merge)(a, a_values, b, b_values, count, merged);
}

void finish_variances(MomentRows rows, Index count, double divisor) {
  HWY_DYNAMIC_DISPATCH(finish)(rows, count, divisor);
}

void select_in_windows(const RankedBlock& block, const Index3& window, const std::int32_t* ks,
                       WindowIndex* chosen) {
  HWY_DYNAMIC_DISPATCH(slide)(block, window, ks, chosen);
}

}  // namespace voxscope::cpu
#endif
