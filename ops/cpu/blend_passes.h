#pragma once

#include <algorithm>

#include "ops/cpu/blend_rows.h"
#include "ops/cpu/rows.h"
#include "ops/cpu/tiles.h"

// The three passes of a separable blend, in two halves. `fill_band` makes rows of a band from one input
// plane, and `finish` makes rows of an output plane from the bands of its z taps. Rows lie side by side.
namespace voxscope::cpu {

template <class Wide>
RowPlan<Wide> plan_row(const AxisMap& map, Index interleaved) {
  const Index lanes = vector_unit().bytes / sizeof(Wide);
  const Index width = map.output_size() * interleaved;
  RowPlan<Wide> plan{.width = width,
                     .taps = std::max<Index>(1, map.most_taps()),
                     .tap_step = interleaved,
                     .averages = map.averages()};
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

/// Room for the vectors that filter_row reads past a row.
constexpr Index row_slack = 32;

/// The latest rows or bands of a sequence.
template <class Wide>
class Ring {
 public:
  Ring(Index slots, Index length)
      : slots_(dtype_of<Wide>, {std::max<Index>(1, slots), divide_up(length, 32) * 32 + 16}) {}

  Wide* at(Index item) const { return slots_.data<Wide>() + item % slots_.extent(0) * slots_.stride(0); }

  /// The items that an output of `map` reads, each from `offset` on.
  RowStack taps(const AxisMap& map, Index output, Index offset = 0) const {
    const Index first = map.taps(output).begin % slots_.extent(0);
    return {.dtype = dtype_of<Wide>,
            .first = slots_.address(first * slots_.stride(0) + offset),
            .stride = slots_.stride(0) * Index{sizeof(Wide)},
            .weights = map.weights(output),
            .averages = map.averages(),
            .before_wrap = slots_.extent(0) - first,
            .wrapped = slots_.address(offset)};
  }

 private:
  Tensor slots_;  // An odd number of cache lines each, so that they do not evict each other.
};

/// With the vectors along x.
template <class Wide>
class RowPasses {
 public:
  RowPasses(Tile& tile, const RowPlan<Wide>& plan, DType dtype, XPass x_pass)
      : tile_(tile),
        plan_(plan),
        dtype_(dtype),
        x_pass_(x_pass),
        unfiltered_(tile.input_width() + plan.taps * plan.tap_step + row_slack),
        filtered_(x_pass == XPass::first ? tile.y_map().most_taps() : 0, plan.width) {}

  Index band_width() const { return x_pass_ == XPass::last ? tile_.input_width() : plan_.width; }
  /// As many as stay in the first-level cache between the two halves.
  Index rows_at_once() const { return std::max<Index>(1, 2048 / band_width()); }

  /// The rows of a plane must come in order.
  void fill_band(Index plane, Span rows, Wide* band) {
    if (rows.begin == 0) {
      from_ = tile_.read_plane(plane);
      filtered_until_ = 0;
    }
    for (Index y = rows.begin; y < rows.end; ++y, band += band_width()) {
      if (x_pass_ == XPass::first) {
        filter_inputs_of(y);
        blend_rows(filtered_.taps(tile_.y_map(), y), plan_.width, band);
      } else {
        blend_rows(inputs_of(y), tile_.input_width(), x_pass_ == XPass::last ? band : unfiltered_.data());
        if (x_pass_ == XPass::middle) filter_row(plan_, unfiltered_.data(), band);
      }
    }
  }

  void finish(const Ring<Wide>& bands, Index z, Span rows, Wide* to) {
    const auto from_row = [&](Index y) { return bands.taps(tile_.z_map(), z, y * band_width()); };
    if (x_pass_ != XPass::last) return blend_rows(from_row(rows.begin), rows.size() * plan_.width, to);
    for (Index y = rows.begin; y < rows.end; ++y, to += plan_.width) {
      blend_rows(from_row(y), band_width(), unfiltered_.data());
      filter_row(plan_, unfiltered_.data(), to);
    }
  }

 private:
  RowStack inputs_of(Index y) const {
    const AxisMap& y_map = tile_.y_map();
    const Index first = y_map.taps(y).begin;
    const Index next = y_map.taps(std::min(y + 1, y_map.output_size() - 1)).begin;
    return {.dtype = dtype_,
            .first = from_.row(first),
            .stride = from_.row_stride,
            .weights = y_map.weights(y),
            .averages = y_map.averages(),
            .ahead = (next - first) * from_.row_stride};
  }

  // The rows that follow serve as padding, where there are enough of them.
  const Wide* padded_input(Index row) {
    const Index following = (tile_.y_map().input_size() - 1 - row) * from_.row_stride / Index{sizeof(Wide)};
    if (dtype_ == dtype_of<Wide> && tile_.input_width() + following >= std::ssize(unfiltered_))
      return reinterpret_cast<const Wide*>(from_.row(row));
    widen_row(dtype_, from_.row(row), tile_.input_width(), unfiltered_.data());
    return unfiltered_.data();
  }

  void filter_inputs_of(Index y) {
    const Span taps = tile_.y_map().taps(y);
    for (Index row = std::max(filtered_until_, taps.begin); row < taps.end; ++row) {
      filter_row(plan_, padded_input(row), filtered_.at(row));
    }
    filtered_until_ = std::max(filtered_until_, taps.end);
  }

  Tile& tile_;
  const RowPlan<Wide>& plan_;
  DType dtype_;
  XPass x_pass_;
  std::vector<Wide> unfiltered_;
  Ring<Wide> filtered_;
  Index filtered_until_ = 0;
  Plane from_{};
};

/// For a long kernel along x, whose taps would each need a shuffle: many rows are transposed, so that x is
/// blended as y and z are. The passes keep their order, so the bits are those of RowPasses.
template <class Wide>
class TransposedPasses {
 public:
  TransposedPasses(Tile& tile, const AxisMap& x_map, Index interleaved, DType dtype, XPass x_pass)
      : tile_(tile),
        x_map_(x_map),
        interleaved_(interleaved),
        dtype_(dtype),
        x_pass_(x_pass),
        rows_(dtype_of<Wide>, {batch_, tile.input_width()}),
        columns_(dtype_of<Wide>, {tile.input_width() + tile.output_width(), batch_}),
        filtered_(dtype_of<Wide>,
                  {x_pass == XPass::first ? tile.y_map().input_size() : 0, tile.output_width()}) {}

  static bool suits(const Tile& tile, const AxisMap& x_map) {
    return x_map.most_taps() > 8 && x_map.averages() && tile.y_map().output_size() >= 16 &&
           tile.input_width() + tile.output_width() <= 1 << 15 &&
           tile.y_map().input_size() * tile.output_width() <= 1 << 22;
  }

  Index band_width() const { return x_pass_ == XPass::last ? tile_.input_width() : tile_.output_width(); }
  Index rows_at_once() const { return batch_; }

  /// The rows of a plane must come in order.
  void fill_band(Index plane, Span rows, Wide* band) {
    if (rows.begin == 0) start_plane(plane);
    for (const Span& part : pieces(rows, batch_)) {
      Wide* to = band + (part.begin - rows.begin) * band_width();
      const Index width = x_pass_ == XPass::first ? tile_.output_width() : tile_.input_width();
      for (Index y = part.begin; y < part.end; ++y)
        blend_rows(inputs_of(y), width,
                   (x_pass_ == XPass::middle ? rows_.data<Wide>() : to) + (y - part.begin) * width);
      if (x_pass_ == XPass::middle) filter_batch(part.size(), to);
    }
  }

  void finish(const Ring<Wide>& bands, Index z, Span rows, Wide* to) {
    blend_rows(bands.taps(tile_.z_map(), z, rows.begin * band_width()), rows.size() * band_width(),
               x_pass_ == XPass::last ? rows_.data<Wide>() : to);
    if (x_pass_ == XPass::last) filter_batch(rows.size(), to);
  }

 private:
  void start_plane(Index plane) {
    from_ = tile_.read_plane(plane);
    if (x_pass_ != XPass::first) return;
    for (const Span& part : pieces({0, filtered_.extent(0)}, batch_)) {
      for (Index y = part.begin; y < part.end; ++y)
        widen_row(dtype_, from_.row(y), tile_.input_width(),
                  rows_.data<Wide>() + (y - part.begin) * rows_.stride(0));
      filter_batch(part.size(), filtered_.data<Wide>() + part.begin * filtered_.stride(0));
    }
    from_ = {filtered_.address(), filtered_.stride(0) * Index{sizeof(Wide)}};
  }

  RowStack inputs_of(Index y) const {
    const AxisMap& y_map = tile_.y_map();
    return {x_pass_ == XPass::first ? dtype_of<Wide> : dtype_, from_.row(y_map.taps(y).begin),
            from_.row_stride, y_map.weights(y), y_map.averages()};
  }

  // From the first `count` of `rows_`. Whole batches are blended, which is faster than a part.
  void filter_batch(Index count, Wide* to) {
    Wide* inputs = columns_.data<Wide>();
    Wide* outputs = inputs + tile_.input_width() * batch_;
    if (count < batch_) std::fill(inputs, outputs, Wide{0});
    transpose(rows_.data<Wide>(), tile_.input_width(), count, tile_.input_width(), inputs, batch_);
    for (Index x = 0, element = 0; x < x_map_.output_size(); ++x) {
      const std::byte* first = columns_.address(x_map_.taps(x).begin * interleaved_ * batch_);
      blend_rows(
          {dtype_of<Wide>, first, interleaved_ * batch_ * Index{sizeof(Wide)}, x_map_.weights(x), true},
          interleaved_ * batch_, outputs + element);
      element += interleaved_ * batch_;
    }
    transpose(outputs, batch_, tile_.output_width(), count, to, tile_.output_width());
  }

  Index batch_ = 4 * vector_unit().bytes / Index{sizeof(Wide)};
  Tile& tile_;
  const AxisMap& x_map_;
  Index interleaved_;
  DType dtype_;
  XPass x_pass_;
  Tensor rows_;
  Tensor columns_;
  Tensor filtered_;
  Plane from_{};
};

/// With the vectors along y, for a tile one voxel wide, as in a sagittal slice, whose rows would leave them
/// empty. The passes keep their order, so the bits are those of RowPasses.
template <class Wide>
class ColumnPasses {
 public:
  ColumnPasses(const Tile& tile, const AxisMap& x_map, DType dtype, XPass x_pass)
      : tile_(tile),
        x_map_(x_map),
        x_pass_(x_pass),
        plan_(plan_row<Wide>(tile.y_map(), 1)),
        gathered_(dtype, {tile.y_map().input_size()}),
        unfiltered_(gathered_.count() + plan_.taps + row_slack),
        columns_(x_map.input_size(), x_pass == XPass::first ? gathered_.count() : plan_.width) {}

  static bool suits(const Tile& tile, const AxisMap& x_map) {
    return tile.output_width() == 1 && x_map.input_size() <= 64 && x_map.averages() &&
           tile.y_map().averages();
  }

  /// A band holds whole columns, one after another.
  Index band_width() const { return x_pass_ == XPass::last ? x_map_.input_size() : 1; }
  Index rows_at_once() const { return plan_.width; }

  void fill_band(Index plane, Span /*rows*/, Wide* band) {
    for (Index x = 0; x < x_map_.input_size(); ++x) {
      copy(tile_.input_column(plane, x), gathered_);
      Wide* wide = x_pass_ == XPass::first ? columns_.at(x) : unfiltered_.data();
      widen_row(gathered_.dtype(), gathered_.address(), gathered_.count(), wide);
      if (x_pass_ != XPass::first)
        filter_row(plan_, wide, x_pass_ == XPass::last ? band + x * plan_.width : columns_.at(x));
    }
    if (x_pass_ == XPass::middle) blend_rows(columns_.taps(x_map_, 0), plan_.width, band);
    if (x_pass_ == XPass::first) {
      blend_rows(columns_.taps(x_map_, 0), gathered_.count(), unfiltered_.data());
      filter_row(plan_, unfiltered_.data(), band);
    }
  }

  void finish(const Ring<Wide>& bands, Index z, Span /*rows*/, Wide* to) {
    if (x_pass_ != XPass::last) return blend_rows(bands.taps(tile_.z_map(), z), plan_.width, to);
    for (Index x = 0; x < x_map_.input_size(); ++x)
      blend_rows(bands.taps(tile_.z_map(), z, x * plan_.width), plan_.width, columns_.at(x));
    blend_rows(columns_.taps(x_map_, 0), plan_.width, to);
  }

 private:
  const Tile& tile_;
  const AxisMap& x_map_;
  XPass x_pass_;
  RowPlan<Wide> plan_;
  Tensor gathered_;
  std::vector<Wide> unfiltered_;
  Ring<Wide> columns_;
};

}  // namespace voxscope::cpu
