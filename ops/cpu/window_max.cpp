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
  // The rows of a window, which are labelled z * height + y.
  struct Rows {
    Index base;
    Span z;
    Span y;
  };

  // The rank of a key decides, and then its tie-break: the position, negated unless the key is NaN.
  struct Best {
    Key key = std::numeric_limits<Key>::min();
    Index tie_break = INT64_MIN;
  };

  void best_of_rows(const Rows& rows, Span columns, Run<Key>& best, Run<Key>& labels) const {
    const Index height = call_.input.extent(y_axis);
    std::fill_n(best.begin(), columns.size(), std::numeric_limits<Key>::min());
    std::fill_n(labels.begin(), columns.size(), rows.z.begin * height + rows.y.begin);
    RawRun room;
    Run<Key> keys;
    for (Index z = rows.z.begin; z < rows.z.end; ++z) {
      context_.check_stop();
      for (Index y = rows.y.begin; y < rows.y.end; ++y) {
        const Index base = rows.base + z * call_.input.stride(z_axis) + y * call_.input.stride(y_axis);
        make_keys(format_, input_row_.read(columns, room, base), columns.size(), keys.data());
        keep_largest<Key>(keys.data(), columns.size(), ordinary_, z * height + y, best.data(), labels.data());
      }
    }
  }

  void best_of_columns(const Rows& rows, std::span<const Span> windows, std::vector<Best>& winners) const {
    const Index width = call_.input.extent(x_axis);
    Run<Key> keys;
    Run<Key> labels;
    for (const Span& columns : pieces({windows.front().begin, windows.back().end}, run_length)) {
      best_of_rows(rows, columns, keys, labels);
      auto window = std::ranges::upper_bound(windows, columns.begin, {}, &Span::end);
      for (; window != windows.end() && window->begin < columns.end; ++window) {
        Best& winner = winners[window - windows.begin()];
        const Span part{std::max(window->begin, columns.begin), std::min(window->end, columns.end)};
        Key top = winner.key;
        for (Index x = part.begin; x < part.end; ++x) top = std::max(top, keys[x - columns.begin]);
        const Index sign = top > ordinary_ ? 1 : -1;
        Index tie_break = top == winner.key ? winner.tie_break : INT64_MIN;
        for (Index x = part.begin; x < part.end; ++x) {
          // Arithmetic, since a branch here would be mispredicted half the time.
          const Index loses = -static_cast<Index>(keys[x - columns.begin] != top);
          const Index own = sign * (labels[x - columns.begin] * width + x);
          tie_break = std::max(tie_break, (own & ~loses) | (INT64_MIN & loses));
        }
        winner = {top, tie_break};
      }
    }
  }

  void pool(Index output_row, Span strip) const {
    const auto& [x_windows, y_windows, z_windows] = call_.windows;
    const Index plane = output_row / std::ssize(y_windows);
    const Rows rows{volumes_.offset(plane / std::ssize(z_windows)), z_windows[plane % z_windows.size()],
                    y_windows[output_row % y_windows.size()]};
    std::vector<Best> winners(strip.size());
    best_of_columns(rows, std::span(x_windows).subspan(strip.begin, strip.size()), winners);

    const Flat volume(call_.input, {z_axis, image_rank});
    Run<Index> positions;
    Run<Index> offsets;
    for (Index i = 0; i < strip.size(); ++i) {
      positions[i] = std::abs(winners[i].tie_break);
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
  const bool many_rows = call.input.extent(z_axis) * call.input.extent(y_axis) > INT32_MAX;
  visit_key(many_rows ? DType::int64 : call.input.dtype(),
            [&]<class Key>(Key) { MaxPooler<Key>(call, context).run(); });
}

}  // namespace voxscope::cpu
