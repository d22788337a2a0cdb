// Each input plane is blended once, into a ring of bands; each output plane then blends the bands of its z
// taps.

#include "ops/cpu/blend_passes.h"
#include "ops/cpu/kernels.h"

namespace voxscope::cpu {
namespace {

template <class Wide, class Passes>
class TileBlender {
 public:
  TileBlender(const MapAxes& call, Tile& tile, Passes passes)
      : call_(call),
        tile_(tile),
        passes_(std::move(passes)),
        chunks_(pieces({0, tile.y_map().output_size()}, passes_.rows_at_once())),
        sums_(chunks_.front().size() * tile.output_width()) {}

  /// Returns how many values saturated.
  Index run() {
    keeps_planes() ? run_plane_by_plane() : run_through_bands();
    return clipped_;
  }

 private:
  // As in 2D. The pass along z would then change no bit.
  bool keeps_planes() const {
    const AxisMap& z_map = tile_.z_map();
    for (Index z = 0; z < z_map.output_size(); ++z) {
      if (z_map.taps(z) != Span{z, z + 1} || z_map.weights(z).front() != 1) return false;
    }
    return x_pass_for(call_.maps) != XPass::last;
  }

  void run_plane_by_plane() {
    for (Index z = 0; z < tile_.z_map().output_size(); ++z) {
      for (const Span& rows : chunks_) write(z, rows, [&](Wide* to) { passes_.fill_band(z, rows, to); });
    }
  }

  // A band's rows go on to every output that they complete while they are still in the cache.
  void run_through_bands() {
    const AxisMap& z_map = tile_.z_map();
    const Ring<Wide> bands(z_map.most_taps(), tile_.y_map().output_size() * passes_.band_width());
    const auto fill_band = [&](Index plane, Span rows) {
      passes_.fill_band(plane, rows, bands.at(plane) + rows.begin * passes_.band_width());
    };
    Span planes;
    for (Span outputs; outputs.end < z_map.output_size(); outputs.begin = outputs.end) {
      const Span taps = z_map.taps(outputs.begin);
      planes = {std::max(planes.end, taps.begin), std::max(planes.end, taps.end)};
      while (outputs.end < z_map.output_size() && z_map.taps(outputs.end).end <= planes.end) ++outputs.end;
      for (Index plane = planes.begin; plane < planes.end - 1; ++plane)
        fill_band(plane, {0, chunks_.back().end});
      for (const Span& rows : chunks_) {
        if (planes.size() > 0) fill_band(planes.end - 1, rows);
        for (Index z = outputs.begin; z < outputs.end; ++z)
          write(z, rows, [&](Wide* to) { passes_.finish(bands, z, rows, to); });
      }
    }
  }

  // `produce` makes the rows side by side, and in place if that is how the output holds them.
  template <class Produce>
  void write(Index z, Span rows, const Produce& produce) {
    const DType dtype = call_.output.dtype();
    const Index width = tile_.output_width();
    const Plane to = tile_.start_rows(z, rows);
    const bool adjacent = rows.size() == 1 || to.row_stride == width * size_of(dtype);
    if (adjacent && dtype == dtype_of<Wide>) {
      produce(reinterpret_cast<Wide*>(to.first));
    } else {
      produce(sums_.data());
      for (Index y = 0; y < (adjacent ? 1 : rows.size()); ++y) {
        clipped_ += narrow_row(sums_.data() + y * width, adjacent ? rows.size() * width : width, dtype,
                               call_.overflow == Overflow::saturate, to.row(y));
      }
    }
    tile_.end_rows(z, rows);
  }

  const MapAxes& call_;
  Tile& tile_;
  Passes passes_;
  std::vector<Span> chunks_;
  std::vector<Wide> sums_;
  Index clipped_ = 0;
};

template <class Wide, class Passes>
Index blend_tile(const MapAxes& call, Tile& tile, Passes passes) {
  return TileBlender<Wide, Passes>(call, tile, std::move(passes)).run();
}

template <class Wide>
void blend_voxels(const MapAxes& call, const Context& context) {
  const DType dtype = call.input.dtype();
  const XPass x_pass = x_pass_for(call.maps);
  for_each_tile(call, context, [&](const AxisMap& x_map, Index interleaved) -> TileKernel {
    return [&, x_map, interleaved, plan = plan_row<Wide>(x_map, interleaved)](Tile& tile) {
      if (TransposedPasses<Wide>::suits(tile, x_map)) {
        return context.count_clipped(
            blend_tile<Wide>(call, tile, TransposedPasses<Wide>(tile, x_map, interleaved, dtype, x_pass)));
      }
      context.count_clipped(ColumnPasses<Wide>::suits(tile, x_map)
                                ? blend_tile<Wide>(call, tile, ColumnPasses<Wide>(tile, x_map, dtype, x_pass))
                                : blend_tile<Wide>(call, tile, RowPasses<Wide>(tile, plan, dtype, x_pass)));
    };
  });
}

}  // namespace

void compute(const MapAxes& call, const Context& context) {
  if (call.output.count() == 0) return;
  if (call.arithmetic == Arithmetic::copy) return pick_voxels(call, context);
  if (call.arithmetic == Arithmetic::float32) return blend_voxels<float>(call, context);
  blend_voxels<double>(call, context);
}

}  // namespace voxscope::cpu
