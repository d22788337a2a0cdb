#pragma once

#include <array>
#include <cstdint>

#include "ops/contract/warping.h"

// Row loops on positions. They are in double, and none depends on its neighbours, so cutting a row moves
// none.
namespace voxscope::cpu {

/// The most positions that `locate_cells` and `blend_cells` take. What they work out stays in the first
/// cache.
constexpr Index point_batch = 128;

/// A row for each of x, y and z.
using PositionRows = std::array<double*, 3>;
using DisplacementRows = std::array<const float*, 3>;

/// The positions of `count` points that are not listed, from the one numbered `first`.
void place_points(const Points& points, Index first, Index count, const PositionRows& positions);

/// Each position becomes `map` of itself, plus the `steps` times its displacement.
void displace_points(const Geometry& map, const std::array<Vec3, 3>& steps,
                     const DisplacementRows& displacements, Index count, const PositionRows& positions);

/// The lowest and highest position along each axis, of those inside a volume. Low is above high if none is.
struct PositionRange {
  Vec3 low;
  Vec3 high;
};

PositionRange range_inside(const PositionRows& positions, Index count, const Index3& volume_size);

/// How positions in a volume become elements of a block of it. A position's cell is its floor, after `shift`
/// is added.
struct CellGrid {
  Index3 volume_size{};
  Vec3 shift{};
  /// Positions are first clamped to these.
  Vec3 lowest{};
  Vec3 highest{};
  /// The cell that is element 0.
  Vec3 corner{};
  Index3 strides{};
  Index last_element = 0;
};

template <class Wide>
struct Cells {
  /// -1 outside the volume.
  alignas(64) std::array<std::int32_t, point_batch> elements;
  /// How far each position is into its cell, along x, y and z.
  alignas(64) std::array<std::array<Wide, point_batch>, 3> fractions;
};

void locate_elements(const CellGrid& grid, const PositionRows& positions, Index count,
                     std::int32_t* elements);
void locate_cells(const CellGrid& grid, const PositionRows& positions, Index count, Cells<float>& cells);
void locate_cells(const CellGrid& grid, const PositionRows& positions, Index count, Cells<double>& cells);

/// Blends the 2, 4 or 6 taps along each axis that start at each cell's element, and reads up to two elements
/// beyond them along x. Equal values give that value exactly, and a voxel of no weight spreads no NaN.
void blend_cells(const PointSampling& how, const float* block, const Index3& strides,
                 const Cells<float>& cells, Index count, float* values);
void blend_cells(const PointSampling& how, const double* block, const Index3& strides,
                 const Cells<double>& cells, Index count, double* values);

}  // namespace voxscope::cpu
