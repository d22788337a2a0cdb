#include "ops/sources/distances.h"

#include <algorithm>
#include <cstring>

#include "ops/cpu/ballot.h"

namespace voxscope {
namespace {

void lower(float* __restrict least, const float* __restrict squares, float further, Index count) {
  for (Index i = 0; i < count; ++i) least[i] = std::min(least[i], squares[i] + further);
}

const std::uint8_t* find_flag(const std::uint8_t* from, const std::uint8_t* end, int flag) {
  const void* found = std::memchr(from, flag, end - from);
  return found != nullptr ? static_cast<const std::uint8_t*>(found) : end;
}

template <class Bits>
void keep_better(const float* __restrict scores, Index count, float margin, Bits label,
                 float* __restrict best, Bits* __restrict winners) {
  for (Index i = 0; i < count; ++i) winners[i] = scores[i] > best[i] + margin ? label : winners[i];
  for (Index i = 0; i < count; ++i) best[i] = std::max(best[i], scores[i]);
}

}  // namespace

Index3 reach_of(const Vec3& spacing, double limit) {
  Index3 reach{};
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = static_cast<Index>(std::min(limit / spacing[axis], 0x1p24));
  return reach;
}

Distances::Distances(const Marks& marks, const Vec3& spacing, const Box& wanted, double limit)
    : wanted_(wanted), ceiling_(static_cast<float>(limit * limit)) {
  const Index3 steps = reach_of(spacing, limit);
  for (int axis = 0; axis < 3; ++axis) {
    const Index most = std::min(steps[axis], box_around(marks.box, wanted)[axis].size());
    for (Index step = 0; step <= most; ++step)
      squares_[axis].push_back(static_cast<float>(step * spacing[axis] * (step * spacing[axis])));
  }
  const auto [xs, ys, zs] = overlap_of(marks.box, grown(wanted, steps));
  if (xs.size() * ys.size() == 0) return;
  slices_ = zs;
  within_slices_.assign(zs.size() * wanted[1].size() * wanted[0].size(), ceiling_);
  std::vector row(wanted[0].size(), ceiling_);
  for (Index z = zs.begin; z < zs.end; ++z) {
    for (Index y = ys.begin; y < ys.end; ++y) {
      const Span near = measure_row(marks.row(y, z) + xs.begin - marks.box[0].begin, xs, row.data());
      if (near.size() <= 0) continue;
      for (Index to = std::max(wanted[1].begin, y - reach(1)); to < std::min(wanted[1].end, y + reach(1) + 1);
           ++to)
        lower(&within_slices_[offset(to, z) + near.begin], &row[near.begin], squares_[1][std::abs(to - y)],
              near.size());
      std::fill_n(&row[near.begin], near.size(), ceiling_);
    }
  }
}

Index Distances::offset(Index y, Index z) const {
  return ((z - slices_.begin) * wanted_[1].size() + y - wanted_[1].begin) * wanted_[0].size();
}

Span Distances::measure_row(const std::uint8_t* flags, Span xs, float* row) const {
  const Index width = wanted_[0].size();
  const Index shift = xs.begin - wanted_[0].begin;
  const float* squares = squares_[0].data();
  const std::uint8_t* last = flags + xs.size();
  Span near{width, 0};
  for (const std::uint8_t* at = flags; (at = find_flag(at, last, 1)) != last;) {
    const Index begin = at - flags + shift;
    at = find_flag(at, last, 0);
    const Index end = at - flags + shift;
    near = {std::min(near.begin, std::max<Index>(0, begin - reach(0))), std::min(width, end + reach(0))};
    for (Index x = std::max<Index>(0, begin - reach(0)); x < std::min(width, begin); ++x)
      row[x] = std::min(row[x], squares[begin - x]);
    std::fill(row + std::clamp<Index>(begin, 0, width), row + std::clamp<Index>(end, 0, width), 0);
    for (Index x = std::max<Index>(0, end); x < near.end; ++x)
      row[x] = std::min(row[x], squares[x - end + 1]);
  }
  return near;
}

float Distances::square_at(const Index3& voxel) const {
  const auto [x, y, z] = voxel;
  float least = ceiling_;
  for (Index step = 0; step <= reach(2) && squares_[2][step] < least; ++step) {
    for (const Index slice : {z - step, z + step}) {
      if (slice >= slices_.begin && slice < slices_.end)
        least = std::min(least, within_slices_[offset(y, slice) + x - wanted_[0].begin] + squares_[2][step]);
    }
  }
  return least;
}

void Distances::squares_of_row(Index y, Index z, float* squares) const {
  std::fill_n(squares, wanted_[0].size(), ceiling_);
  for (Index slice = std::max(slices_.begin, z - reach(2)); slice < std::min(slices_.end, z + reach(2) + 1);
       ++slice)
    lower(squares, &within_slices_[offset(y, slice)], squares_[2][std::abs(slice - z)], wanted_[0].size());
}

Tensor signed_distances(const LabelBlock& block, const LabelBox& label, const Vec3& spacing,
                        const Box& wanted, double limit) {
  const Box near = overlap_of(block.box(), grown(wanted, reach_of(spacing, limit)));
  Marks own(overlap_of(near, label.box));
  Marks others(overlap_of(near, grown(label.box, {1, 1, 1})));
  block.mark(label.bits, own);
  block.mark(label.bits, others, true);
  Box measured = wanted;
  Vec3 steps = spacing;
  // Rows of one voxel are slow, and such a slice lies in memory as one whose rows run along y.
  if (near[0].size() == 1 && near[0] == wanted[0]) {
    for (Box* box : {&own.box, &others.box, &measured}) std::ranges::rotate(*box, box->begin() + 1);
    std::ranges::rotate(steps, steps.begin() + 1);
  }
  const Distances to_own(own, steps, measured, limit);
  const Distances to_others(others, steps, measured, limit);
  const Tensor distances(DType::float32, {1, 1, wanted[2].size(), wanted[1].size(), wanted[0].size()});
  std::vector<float> depths(measured[0].size());
  auto* row = distances.data<float>();
  for (Index z = measured[2].begin; z < measured[2].end; ++z) {
    for (Index y = measured[1].begin; y < measured[1].end; ++y) {
      to_own.squares_of_row(y, z, row);
      if (std::ranges::contains(std::span(row, depths.size()), 0))
        to_others.squares_of_row(y, z, depths.data());
      for (const float depth : depths) {
        *row = *row == 0 ? std::sqrt(depth) : -std::sqrt(*row);
        ++row;
      }
    }
  }
  return distances;
}

Contest::Contest(const Tensor& winners, const Box& box, float least, float margin)
    : winners_(winners), box_(box), margin_(margin), best_(voxel_count(box), least) {}

void Contest::offer(std::uint64_t bits, const Box& part, const Tensor& scores) {
  const auto* row = scores.data<float>();
  cpu::visit_bits(winners_.dtype(), [&]<class Bits>(Bits) {
    for (Index z = part[2].begin - box_[2].begin; z < part[2].end - box_[2].begin; ++z) {
      for (Index y = part[1].begin - box_[1].begin; y < part[1].end - box_[1].begin;
           ++y, row += part[0].size()) {
        const Index first = (z * box_[1].size() + y) * box_[0].size() + part[0].begin - box_[0].begin;
        keep_better(row, part[0].size(), margin_, static_cast<Bits>(bits), &best_[first],
                    winners_.data<Bits>() + first);
      }
    }
  });
}

}  // namespace voxscope
