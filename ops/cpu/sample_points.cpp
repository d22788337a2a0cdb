#include <algorithm>
#include <bit>
#include <cstring>

#include "core/data/field_of_view.h"
#include "ops/cpu/ballot.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/point_rows.h"
#include "ops/cpu/rows.h"

namespace voxscope::cpu {
namespace {

// Calls `visit(first, count, positions)` on one batch after another.
template <class Visit>
void for_each_batch(const Points& points, const Visit& visit) {
  alignas(64) std::array<std::array<double, point_batch>, 3> placed;
  for (Index first = 0, all = points.count(); first < all; first += point_batch) {
    const Index count = std::min(point_batch, all - first);
    PositionRows rows{};
    for (int axis = 0; axis < 3; ++axis) {
      rows[axis] = points.listed ? points.listed.data<double>() + axis * points.listed.stride(0) + first
                                 : placed[axis].data();
    }
    if (!points.listed) place_points(points, first, count, rows);
    visit(first, count, rows);
  }
}

Index3 size_of_block(const Tensor& block) {
  return {block.extent(2), block.extent(1), block.extent(0)};
}

// The block's own voxels as cells, with positions kept between the volume's outermost centres.
CellGrid grid_of_block(const SamplePoints& call) {
  CellGrid grid{.volume_size = call.how.input_size,
                .shift = {voxel_tolerance, voxel_tolerance, voxel_tolerance},
                .highest = to_vec3(call.how.input_size) - Vec3{1, 1, 1},
                .corner = to_vec3(call.input_corner),
                .strides = {1, call.input.stride(1), call.input.stride(0)}};
  for (int axis = 0; axis < 3; ++axis)
    grid.last_element += (size_of_block(call.input)[axis] - 1) * grid.strides[axis];
  return grid;
}

template <class Bits>
Bits fill_bits(const SamplePoints& call) {
  const Tensor fill(call.output.dtype(), {1});
  fill_with(fill, call.how.fill);
  return *fill.data<Bits>();
}

template <class Bits>
void pick(const SamplePoints& call) {
  CellGrid grid = grid_of_block(call);
  for (int axis = 0; axis < 3; ++axis) grid.shift[axis] = call.how.rounding(axis);
  const Bits fill = fill_bits<Bits>(call);
  const Bits* block = call.input.data<Bits>();
  for_each_batch(call.points, [&, fill, block](Index first, Index count, const PositionRows& positions) {
    alignas(64) std::array<std::int32_t, point_batch> elements;
    locate_elements(grid, positions, count, elements.data());
    Bits* __restrict picked = call.output.data<Bits>() + first;
    // Without a branch, which would be mispredicted at the edge in every row.
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) {
      const auto outside = static_cast<Bits>(elements[i] >> 31);
      picked[i] = (block[std::max(elements[i], 0)] & ~outside) | (fill & outside);
    }
  });
}

// Among the eight voxels of each point's cell.
template <class Bits>
void vote_in_cells(const SamplePoints& call) {
  const CellGrid grid = grid_of_block(call);
  const Bits fill = fill_bits<Bits>(call);
  const Bits* block = call.input.data<Bits>();
  Ballot<Bits> ballot(call.input);
  Cells<double> cells;
  const auto winner = [&, strides = grid.strides](Index i) {
    const Bits* corner = block + cells.elements[i];
    const Vec3 past{cells.fractions[0][i], cells.fractions[1][i], cells.fractions[2][i]};
    const Index x = past[0] > 0 ? 1 : 0;
    const Index y = past[1] > 0 ? strides[1] : 0;
    const Index z = past[2] > 0 ? strides[2] : 0;
    if (cells.elements[i] + x + y + z > grid.last_element) return *corner;
    const auto differs = [&](Index row) { return (corner[row] ^ *corner) | (corner[row + x] ^ *corner); };
    if ((differs(0) | differs(y) | differs(z) | differs(y + z)) == 0) return *corner;
    // The nearest voxel's label mostly has a clear majority, and then no other need be counted.
    const Bits nearest =
        corner[x * Index{past[0] > 0.5} + y * Index{past[1] > 0.5} + z * Index{past[2] > 0.5}];
    const auto along = [&](int axis, double lower, double upper) {
      return lower + past[axis] * (upper - lower);
    };
    const auto row = [&](Index at) { return along(0, corner[at] == nearest, corner[at + x] == nearest); };
    if (along(2, along(1, row(0), row(y)), along(1, row(z), row(y + z))) > 0.501) return nearest;
    const std::array weights{1 - past[0], past[0], 1 - past[1], past[1], 1 - past[2], past[2]};
    const auto taps = [&](int axis) {
      return Taps{0, std::span(weights).subspan(2 * axis, past[axis] > 0 ? 2 : 1)};
    };
    return ballot.elect(corner, {taps(0), taps(1), taps(2)});
  };
  for_each_batch(call.points, [&](Index first, Index count, const PositionRows& positions) {
    locate_cells(grid, positions, count, cells);
    Bits* __restrict voted = call.output.data<Bits>() + first;
    for (Index i = 0; i < count; ++i) voted[i] = cells.elements[i] < 0 ? fill : winner(i);
  });
}

template <class Bits>
void vote_widely(const SamplePoints& call) {
  const PointSampling& how = call.how;
  const Bits fill = fill_bits<Bits>(call);
  const Bits* block = call.input.data<Bits>();
  const Index3 block_size = size_of_block(call.input);
  Ballot<Bits> ballot(call.input);
  std::array<std::vector<double>, 3> weights;
  const auto winner = [&](Vec3 position) {
    std::array<Span, 3> box;
    for (int axis = 0; axis < 3; ++axis) {
      const auto size = static_cast<double>(block_size[axis]);
      const double at = position[axis] =
          std::clamp(position[axis] - static_cast<double>(call.input_corner[axis]), -0.5, size - 0.5);
      box[axis] = {static_cast<Index>(std::max(0.0, at - how.widening[axis] + 1)),
                   static_cast<Index>(std::min(size, at + how.widening[axis] + 1))};
    }
    if (ballot.is_unanimous(block, box)) return ballot.row(block, box[1].begin, box[2].begin)[box[0].begin];
    std::array<Taps, 3> taps{};
    for (int axis = 0; axis < 3; ++axis) {
      taps[axis].first =
          kernel_taps(*how.kernel, position[axis], how.widening[axis], block_size[axis], weights[axis]);
      taps[axis].weights = weights[axis];
    }
    return ballot.elect(block, taps);
  };
  for_each_batch(call.points, [&](Index first, Index count, const PositionRows& positions) {
    for (Index i = 0; i < count; ++i) {
      const Vec3 position{positions[0][i], positions[1][i], positions[2][i]};
      call.output.data<Bits>()[first + i] = is_inside(position, how.input_size) ? winner(position) : fill;
    }
  });
}

// The block as `Wide`, with its edge repeated wherever taps leave the volume, so that no tap is clamped.
template <class Wide>
class PaddedBlock {
 public:
  explicit PaddedBlock(const SamplePoints& call) : grid_(grid_of_block(call)) {
    const auto radius = static_cast<Index>(call.how.kernel->radius);
    const Index3 given = size_of_block(call.input);
    for (Index axis = 0, stride = 1; axis < 3; stride *= size_[axis++]) {
      const Index corner = call.input_corner[axis];
      const Index beyond = corner + given[axis] - call.how.input_size[axis];
      // Every tap across a single row or slice reads that one.
      const bool single = call.how.input_size[axis] == 1;
      const bool shared = single && axis > 0;
      before_[axis] = corner <= 0 && !shared ? std::max<Index>(0, radius + corner) : 0;
      const Index after = beyond >= 0 && !shared ? std::max<Index>(0, radius - beyond) : 0;
      size_[axis] = shared ? 1 : std::max(2 * radius, before_[axis] + given[axis] + after);
      grid_.strides[axis] = shared ? 0 : stride;
      grid_.corner[axis] = static_cast<double>(corner - before_[axis] + radius - 1);
      grid_.lowest[axis] = single ? 0 : -0.5;
      grid_.highest[axis] -= grid_.lowest[axis];
    }
    grid_.last_element = 0;
    for (int axis = 0; axis < 3; ++axis)
      grid_.last_element += (size_[axis] - 2 * radius) * grid_.strides[axis];
    convert(call.input);
  }

  const CellGrid& grid() const { return grid_; }
  const Wide* voxels() const { return voxels_.get(); }

 private:
  void convert(const Tensor& block) {
    const auto [width, height, depth] = size_of_block(block);
    constexpr Index spare = 2;
    voxels_ = std::make_unique_for_overwrite<Wide[]>(size_[0] * size_[1] * size_[2] + spare);
    Wide* row = voxels_.get();
    for (Index z = 0; z < size_[2]; ++z) {
      const Index plane = std::clamp<Index>(z - before_[2], 0, depth - 1) * block.stride(0);
      for (Index y = 0; y < size_[1]; ++y, row += size_[0]) {
        Wide* first = row + before_[0];
        widen_row(block.dtype(),
                  block.address(plane + std::clamp<Index>(y - before_[1], 0, height - 1) * block.stride(1)),
                  width, first);
        std::fill(row, first, *first);
        std::fill(first + width, row + size_[0], first[width - 1]);
      }
    }
    std::fill_n(row, spare, Wide{0});
  }

  CellGrid grid_;
  Index3 before_{};
  Index3 size_{};
  std::unique_ptr<Wide[]> voxels_;
};

template <class Wide>
void blend(const SamplePoints& call) {
  const PaddedBlock<Wide> block(call);
  Cells<Wide> cells;
  for_each_batch(call.points, [&](Index first, Index count, const PositionRows& positions) {
    locate_cells(block.grid(), positions, count, cells);
    blend_cells(call.how, block.voxels(), block.grid().strides, cells, count,
                call.output.data<Wide>() + first);
  });
}

// As around a head or an atlas. No point need then be placed, whether it is inside or not.
bool holds_only_fill(const SamplePoints& call) {
  const Tensor& block = call.input;
  double first = 0;
  to_doubles(block.dtype(), block.address(), {&first, 1});
  if (std::bit_cast<std::uint64_t>(first) != std::bit_cast<std::uint64_t>(call.how.fill) ||
      !(std::abs(first) < 0x1p53))
    return false;
  const auto [width, height, depth] = size_of_block(block);
  const Index element = size_of(block.dtype());
  if (std::memcmp(block.address(), block.address() + element, (width - 1) * element) != 0) return false;
  for (Index z = 0; z < depth; ++z) {
    for (Index y = 0; y < height; ++y) {
      if (std::memcmp(block.address(), block.address(z * block.stride(0) + y * block.stride(1)),
                      width * element) != 0)
        return false;
    }
  }
  return true;
}

}  // namespace

// The blocks are small, so it is their caller that spreads them over the threads.
void compute(const SamplePoints& call, const Context& /*context*/) {
  if (holds_only_fill(call)) return fill_with(call.output, call.how.fill);
  if (call.how.kernel->blends())
    return call.output.dtype() == DType::float32 ? blend<float>(call) : blend<double>(call);
  visit_bits(call.input.dtype(), [&]<class Bits>(Bits) {
    if (call.how.kernel->use == KernelUse::pick) return pick<Bits>(call);
    std::ranges::max(call.how.widening) > 1 ? vote_widely<Bits>(call) : vote_in_cells<Bits>(call);
  });
}

}  // namespace voxscope::cpu
