#pragma once

#include <functional>

#include "ops/contract/backend.h"

namespace voxscope::cpu {

/// A two-dimensional view whose rows are adjacent elements.
struct Plane {
  std::byte* first;
  Index row_stride;  ///< In bytes.

  std::byte* row(Index y) const { return first + y * row_stride; }
};

/// A box of one output volume, with the part of the input that it reads.
class Tile {
 public:
  /// The tensors are (z, y, x), with interleaved channels counted into x.
  Tile(Tensor input, Tensor output, AxisMap z_map, AxisMap y_map);

  const AxisMap& z_map() const { return z_map_; }
  const AxisMap& y_map() const { return y_map_; }
  Index input_width() const { return input_.extent(2); }
  Index output_width() const { return output_.extent(2); }

  /// As it lies in memory.
  Tensor input_column(Index z, Index x) const;
  /// Valid until the next call.
  Plane read_plane(Index z);
  /// Room for some rows of output plane `z`, which count as written after `end_rows`.
  Plane start_rows(Index z, Span rows) const;
  void end_rows(Index z, Span rows) const;

 private:
  Tensor input_;
  Tensor output_;
  AxisMap z_map_;
  AxisMap y_map_;
  // Stand in for a plane whose rows are strided.
  Tensor staged_input_;
  Tensor staged_output_;
};

/// Where a blend's pass along x comes. The pass along y always comes before the one along z.
enum class XPass { first, middle, last };

/// Where there are the fewest rows, since it costs the most. The order decides the rounding, so a window of
/// the maps gets that of the whole.
XPass x_pass_for(const AxisMaps& maps);

using TileKernel = std::function<void(Tile& tile)>;

/// Runs a separable kernel over tiles, on all threads. `prepare` is called once for each strip of columns,
/// with the strip's map and the number of channels that are interleaved in its rows.
void for_each_tile(const MapAxes& call, const Context& context,
                   const std::function<TileKernel(const AxisMap& x_map, Index interleaved)>& prepare);

}  // namespace voxscope::cpu
