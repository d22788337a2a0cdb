#include <cstring>

#include "ops/cpu/affine_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/interior_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

// A batch of samples, each inside a cell of eight voxels. Every step runs over the whole batch, so that no
// load waits for the store before it.
class Cells {
 public:
  static constexpr Index batch = 64;

  explicit Cells(const SampleLine& line) : line_(line) {
    const auto [width, height, depth] = line.block_size;
    strides_ = {1, height > 1 ? width : 0, depth > 1 ? width * height : 0};
  }

  void locate(Index first, Index count) {
    const D d;
    auto samples = hn::Iota(d, first);
    for (Index i = 0; i < count; i += hn::Lanes(d)) {
      auto corner = hn::Zero(d);
      HWY_UNROLL(3)
      for (int axis = 0; axis < 3; ++axis) {
        const auto position =
            hn::MulAdd(samples, hn::Set(d, line_.step[axis]), hn::Set(d, line_.start[axis]));
        const auto below = hn::Floor(hn::Add(position, hn::Set(d, voxel_tolerance)));
        hn::StoreU(hn::Sub(position, below), d, fractions_[axis] + i);
        corner = hn::MulAdd(hn::Sub(below, hn::Set(d, line_.block_corner[axis])), hn::Set(d, strides_[axis]),
                            corner);
      }
      const hn::Rebind<std::int32_t, D> ints;
      hn::StoreU(hn::DemoteInRangeTo(ints, corner), ints, corners_ + i);
      samples = hn::Add(samples, hn::Set(d, hn::Lanes(d)));
    }
  }

  // Plain moves of both ends of an edge along x, which beat a gather instruction.
  void fetch(const float* block, Index count) {
    const auto y = static_cast<Index>(strides_[1]);
    const auto z = static_cast<Index>(strides_[2]);
    for (Index i = 0; i < count; ++i) {
      const float* corner = block + corners_[i];
      HWY_UNROLL(4)
      for (int edge = 0; edge < 4; ++edge)
        std::memcpy(edges_[edge] + 2 * i, corner + edge % 2 * y + edge / 2 * z, 2 * sizeof(float));
    }
    // The last vector's spare lanes.
    for (auto& edge : edges_) std::fill_n(edge + 2 * count, 2 * hn::MaxLanes(D{}), 0.0F);
  }

  void blend(Index count, double* values) const {
    const D d;
    for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
      const V x = hn::LoadU(d, fractions_[0] + i);
      const V y = hn::LoadU(d, fractions_[1] + i);
      const auto edge = [&](int which) HWY_ATTR {
        const hn::Rebind<float, D> floats;
        hn::Vec<decltype(floats)> left;
        hn::Vec<decltype(floats)> right;
        hn::LoadInterleaved2(floats, edges_[which] + 2 * i, left, right);
        return between(hn::PromoteTo(d, left), hn::PromoteTo(d, right), x);
      };
      const V z = hn::LoadU(d, fractions_[2] + i);
      const V sum = between(between(edge(0), edge(1), y), between(edge(2), edge(3), y), z);
      store(with_one_nan(sum), d, values + i, lanes);
    });
  }

 private:
  using D = hn::ScalableTag<double>;
  using V = hn::Vec<D>;

  static V between(V lower, V upper, V fraction) {
    const D d;
    const V sum = hn::MulAdd(upper, fraction, hn::Mul(lower, hn::Sub(hn::Set(d, 1), fraction)));
    return hn::IfThenElse(hn::Or(hn::Le(fraction, hn::Set(d, voxel_tolerance)), hn::Eq(lower, upper)), lower,
                          sum);
  }

  SampleLine line_;
  std::array<double, 3> strides_;
  std::int32_t corners_[batch];
  double fractions_[3][batch];
  float edges_[4][2 * (batch + hn::MaxLanes(D{}))];
};

HWY_FLATTEN void interpolate_cells(const SampleLine& line, const float* block, double* values) {
  Cells cells(line);
  for (Index done = 0; done < line.count; done += Cells::batch) {
    const Index count = std::min(Cells::batch, line.count - done);
    cells.locate(line.first + done, count);
    cells.fetch(block, count);
    cells.blend(count, values + done);
  }
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(interpolate_cells);

void interpolate_interior(const SampleLine& line, const float* block, double* values) {
  HWY_DYNAMIC_DISPATCH(interpolate_cells)(line, block, values);
}

}  // namespace voxscope::cpu
#endif
