// Each column first finds its best among the rows of a window; each output then takes the best of its
// columns. Values are copied from the winning position, so they keep their bits.

#include <algorithm>
#include <limits>

#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/key_rows.h"

namespace voxscope::cpu {
namespace {

template <class Key>
class MaxPooler {
 public:
  MaxPooler(const WindowMax& call, const Context& context)
      : call_(call),
        context_(context),
        format_(call.input.dtype()),
        ordinary_(format_.infinity != 0 ? format_.infinity : format_.highest()),
        volumes_(call.input, {0, z_axis}),
        input_row_(call.input, {x_axis, image_rank}),
        output_(call.output),
        indices_(call.indices) {}

  void run() const {
    const std::vector<Span> strips = pieces({0, call_.output.extent(x_axis)}, run_length);
    const Index count = call_.output.count() / call_.output.extent(x_axis) * std::ssize(strips);
    const Index work = std::max(call_.input.count(), call_.output.count());
    for_each_piece(count, divide_up(task_length, divide_up(work, count)), context_, [&](Span task) {
      for (Index i = task.begin; i < task.end; ++i) pool(i / std::ssize(strips), strips[i % strips.size()]);
    });
  }

 private:
  // The rows of a window.
  struct Rows {
    Index base;
    Span z;
    Span y;
  };

  // A key in the upper half, and in the lower its position, inverted unless the key is NaN: the highest bid
  // is then the first of the largest values, or the last NaN.
  using Bid = std::conditional_t<sizeof(Key) == 4, std::int64_t, __int128_t>;
  static constexpr int half = 8 * sizeof(Key);

  Key inverted_unless_nan(Key key, Key position) const {
    return position ^ (key > ordinary_ ? 0 : std::numeric_limits<Key>::max());
  }

  void bid_in_columns(const Rows& rows, Span columns, Run<Bid>& bids) const {
    const auto start_of = [&](Index z, Index y) {
      return static_cast<Key>((z * call_.input.extent(y_axis) + y) * call_.input.extent(x_axis) +
                              columns.begin);
    };
    const Index count = columns.size();
    Run<Key> best;
    Run<Key> starts;
    std::fill_n(best.begin(), count, std::numeric_limits<Key>::min());
    std::fill_n(starts.begin(), count, start_of(rows.z.begin, rows.y.begin));
    RawRun room;
    for (Index z = rows.z.begin; z < rows.z.end; ++z) {
      context_.check_stop();
      for (Index y = rows.y.begin; y < rows.y.end; ++y) {
        const Index base = rows.base + z * call_.input.stride(z_axis) + y * call_.input.stride(y_axis);
        keep_largest(format_, input_row_.read(columns, room, base), count, ordinary_, start_of(z, y),
                     best.data(), starts.data());
      }
    }
    for (Key x = 0; x < static_cast<Key>(count); ++x)
      bids[x] = Bid{best[x]} << half | inverted_unless_nan(best[x], starts[x] + x);
  }

  void highest_bids(const Rows& rows, std::span<const Span> windows, Run<Bid>& winners) const {
    std::fill_n(winners.begin(), windows.size(), Bid{std::numeric_limits<Key>::min()} << half);
    Run<Bid> bids;
    for (const Span& columns : pieces({windows.front().begin, windows.back().end}, run_length)) {
      bid_in_columns(rows, columns, bids);
      auto window = std::ranges::upper_bound(windows, columns.begin, {}, &Span::end);
      for (; window != windows.end() && window->begin < columns.end; ++window) {
        const Index end = std::min(window->end, columns.end) - columns.begin;
        Bid highest = winners[window - windows.begin()];
        for (Index x = std::max<Index>(0, window->begin - columns.begin); x < end; ++x)
          highest = std::max(highest, bids[x]);
        winners[window - windows.begin()] = highest;
      }
    }
  }

  void pool(Index output_row, Span strip) const {
    const auto& [x_windows, y_windows, z_windows] = call_.windows;
    const Index plane = output_row / std::ssize(y_windows);
    const Rows rows{volumes_.offset(plane / std::ssize(z_windows)), z_windows[plane % z_windows.size()],
                    y_windows[output_row % y_windows.size()]};
    Run<Bid> winners;
    highest_bids(rows, std::span(x_windows).subspan(strip.begin, strip.size()), winners);

    const Flat volume(call_.input, {z_axis, image_rank});
    Run<Index> positions;
    Run<Index> offsets;
    for (Index i = 0; i < strip.size(); ++i) {
      positions[i] = inverted_unless_nan(static_cast<Key>(winners[i] >> half), static_cast<Key>(winners[i]));
      offsets[i] = rows.base + volume.offset(positions[i]);
    }
    const Index first = output_row * std::ssize(x_windows);
    const Span outputs{first + strip.begin, first + strip.end};
    output_.write_picked(outputs, call_.input, offsets.data());
    if (call_.indices) indices_.write_indices(outputs, positions.data());
  }

  const WindowMax& call_;
  const Context& context_;
  KeyFormat format_;
  Key ordinary_;  // The highest key that is not NaN.
  Flat volumes_;
  Flat input_row_;
  Flat output_;
  Flat indices_;
};

}  // namespace

void compute(const WindowMax& call, const Context& context) {
  if (call.output.count() == 0) return;
  const bool far_positions = Flat(call.input, {z_axis, image_rank}).count() > INT32_MAX;
  visit_key(far_positions ? DType::int64 : call.input.dtype(),
            [&]<class Key>(Key) { MaxPooler<Key>(call, context).run(); });
}

}  // namespace voxscope::cpu
