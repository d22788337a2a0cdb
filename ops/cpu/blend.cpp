// Each input plane is blended along y and filtered along x once, into a ring of bands; each output plane then
// blends the bands of its z taps. The order of the three passes is fixed, since it decides the rounding.

#include <algorithm>
#include <array>
#include <optional>

#include "ops/cpu/blend_rows.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/rows.h"
#include "ops/cpu/tiles.h"

namespace voxscope::cpu {
namespace {

template <class Wide>
constexpr DType dtype_of = sizeof(Wide) == 4 ? DType::float32 : DType::float64;

template <class Wide>
RowPlan<Wide> plan_row(const AxisMap& map, Index interleaved) {
  const Index lanes = vector_unit().bytes / sizeof(Wide);
  const Index width = map.output_size() * interleaved;
  RowPlan<Wide> plan{
      .taps = std::max<Index>(1, map.most_taps()), .tap_step = interleaved, .averages = map.averages()};
  const Index padded_width = divide_up(width, lanes) * lanes;
  plan.offsets.resize(padded_width);
  plan.weights.resize(padded_width * plan.taps, AxisMap::skipped);
  const auto first_tap = [&](Index i) {
    return map.taps(i / interleaved).begin * interleaved + i % interleaved;
  };
  for (const Span& block : pieces({0, width}, lanes)) {
    Index base = first_tap(block.begin);
    for (Index i = block.begin; i < block.end; ++i) base = std::min(base, first_tap(i));
    plan.bases.push_back(base);
    for (Index i = block.begin; i < block.end; ++i) {
      const std::span<const double> weights = map.weights(i / interleaved);
      plan.offsets[i] = first_tap(i) - base;
      plan.spread = std::max<Index>(plan.spread, plan.offsets[i] + 1);
      for (Index tap = 0; tap < std::ssize(weights); ++tap) {
        plan.weights[block.begin * plan.taps + tap * lanes + i - block.begin] =
            static_cast<Wide>(weights[tap]);
      }
    }
  }
  return plan;
}

// Room for the vectors that filter_row reads and writes past a row.
constexpr Index slack = 32;

// For a tile one voxel wide, as in a sagittal slice, whose rows would leave the vectors empty. It runs the
// same two passes with the vectors along y, so the bits are the same.
template <class Wide>
class ColumnFilter {
 public:
  ColumnFilter(const Tile& tile, const AxisMap& x_map, DType dtype)
      : tile_(tile),
        x_map_(x_map),
        plan_(plan_row<Wide>(tile.y_map(), 1)),
        gathered_(dtype, {tile.y_map().input_size()}),
        column_(gathered_.count() + plan_.taps + slack),
        filtered_(dtype_of<Wide>, {x_map.input_size(), tile.y_map().output_size() + slack}) {}

  static bool suits(const Tile& tile, const AxisMap& x_map) {
    return tile.output_width() == 1 && x_map.input_size() <= 64 && x_map.averages() &&
           tile.y_map().averages();
  }

  void filter_plane(Index plane, Wide* band) {
    for (Index x = 0; x < x_map_.input_size(); ++x) {
      copy(tile_.input_column(plane, x), gathered_);
      widen_row(gathered_.dtype(), gathered_.address(), gathered_.count(), column_.data());
      filter_row(plan_, column_.data(), filtered_.data<Wide>() + x * filtered_.stride(0));
    }
    blend_rows({dtype_of<Wide>, filtered_.address(), filtered_.stride(0) * Index{sizeof(Wide)},
                x_map_.weights(0), true},
               tile_.y_map().output_size(), band);
  }

 private:
  const Tile& tile_;
  const AxisMap& x_map_;
  RowPlan<Wide> plan_;
  Tensor gathered_;
  std::vector<Wide> column_;
  Tensor filtered_;
};

template <class Wide>
class TileBlender {
 public:
  TileBlender(const MapAxes& call, const AxisMap& x_map, const RowPlan<Wide>& plan, Tile& tile)
      : call_(call),
        plan_(plan),
        tile_(tile),
        width_(tile.output_width()),
        height_(tile.y_map().output_size()),
        band_stride_(width_ * height_ + slack),
        ring_size_(std::max<Index>(1, tile.z_map().most_taps())),
        ring_(dtype_of<Wide>, {ring_size_, band_stride_}),
        row_(tile.input_width() + plan.taps * plan.tap_step + slack) {
    if (ColumnFilter<Wide>::suits(tile, x_map)) columns_.emplace(tile, x_map, call.input.dtype());
  }

  /// Returns how many values saturated.
  Index run() {
    const AxisMap& z_map = tile_.z_map();
    if (z_map.input_size() == 1 && z_map.output_size() == 1) {
      run_row_by_row();
      return clipped_;
    }
    for (Index z = 0, filtered_until = 0; z < z_map.output_size(); ++z) {
      const Span taps = z_map.taps(z);
      for (Index plane = std::max(filtered_until, taps.begin); plane < taps.end; ++plane) filter_plane(plane);
      filtered_until = std::max(filtered_until, taps.end);
      tile_.write_plane(z, [&](const Plane& to) { blend_plane(z, to); });
    }
    return clipped_;
  }

 private:
  static constexpr Index chunk = 2048;

  Wide* band(Index plane) const { return ring_.data<Wide>() + plane % ring_size_ * band_stride_; }

  void filter_line(const Plane& from, Index y, Wide* filtered) {
    const AxisMap& y_map = tile_.y_map();
    blend_rows({call_.input.dtype(), from.row(y_map.taps(y).begin), from.row_stride, y_map.weights(y),
                y_map.averages()},
               tile_.input_width(), row_.data());
    filter_row(plan_, row_.data(), filtered);
  }

  void filter_plane(Index plane) {
    if (columns_) return columns_->filter_plane(plane, band(plane));
    const Plane from = tile_.read_plane(plane);
    for (Index y = 0; y < height_; ++y) filter_line(from, y, band(plane) + y * width_);
  }

  // With one plane in and out, as in 2D, each row goes on to the output while it is still in the cache.
  void run_row_by_row() {
    const Plane from = tile_.read_plane(0);
    tile_.write_plane(0, [&](const Plane& to) {
      for (Index y = 0; y < height_; ++y) {
        filter_line(from, y, band(0));
        blend_run(0, {0, width_}, to.row(y));
      }
    });
  }

  void blend_plane(Index z, const Plane& to) {
    if (to.row_stride == width_ * size_of(call_.output.dtype()))
      return blend_run(z, {0, width_ * height_}, to.first);
    for (Index y = 0; y < height_; ++y) blend_run(z, {y * width_, (y + 1) * width_}, to.row(y));
  }

  void blend_run(Index z, Span run, std::byte* to) {
    const DType dtype = call_.output.dtype();
    if (dtype == dtype_of<Wide>)
      return blend_rows(bands_at(z, run.begin), run.size(), reinterpret_cast<Wide*>(to));
    std::array<Wide, chunk> sums;
    for (Index done = 0; done < run.size(); done += chunk) {
      const Index count = std::min(chunk, run.size() - done);
      blend_rows(bands_at(z, run.begin + done), count, sums.data());
      clipped_ += narrow_row(sums.data(), count, dtype, call_.overflow == Overflow::saturate,
                             to + done * size_of(dtype));
    }
  }

  RowStack bands_at(Index z, Index offset) const {
    const AxisMap& z_map = tile_.z_map();
    const Index first = z_map.taps(z).begin;
    return {.dtype = dtype_of<Wide>,
            .first = reinterpret_cast<const std::byte*>(band(first) + offset),
            .stride = band_stride_ * Index{sizeof(Wide)},
            .weights = z_map.weights(z),
            .averages = z_map.averages(),
            .before_wrap = ring_size_ - first % ring_size_,
            .wrapped = ring_.address(offset)};
  }

  const MapAxes& call_;
  const RowPlan<Wide>& plan_;
  Tile& tile_;
  Index width_;
  Index height_;
  Index band_stride_;
  Index ring_size_;
  Tensor ring_;
  std::vector<Wide> row_;
  std::optional<ColumnFilter<Wide>> columns_;
  Index clipped_ = 0;
};

template <class Wide>
void blend_voxels(const MapAxes& call, const Context& context) {
  for_each_tile(call, context, [&](const AxisMap& x_map, Index interleaved) -> TileKernel {
    return [&, x_map, plan = plan_row<Wide>(x_map, interleaved)](Tile& tile) {
      context.count_clipped(TileBlender<Wide>(call, x_map, plan, tile).run());
    };
  });
}

}  // namespace

void compute(const MapAxes& call, const Context& context) {
  if (call.arithmetic == Arithmetic::copy) return pick_voxels(call, context);
  if (call.arithmetic == Arithmetic::float32) return blend_voxels<float>(call, context);
  blend_voxels<double>(call, context);
}

}  // namespace voxscope::cpu
