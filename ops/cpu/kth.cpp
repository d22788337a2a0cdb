// Short lines are ranked side by side, a lane each. A long line is read a few times, narrowing a histogram.
// Both find a position, and the value is copied from there, so it keeps its bits.

#include <algorithm>
#include <mutex>

#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/key_rows.h"

namespace voxscope::cpu {
namespace {

template <class Key>
class Selector {
 public:
  Selector(const KthOverAxes& call, const Context& context)
      : call_(call),
        context_(context),
        format_(call.input.dtype()),
        ranked_(call.input, {0, call.axes}),
        kept_(call.input, {call.axes, call.input.rank()}),
        values_(call.values),
        indices_(call.indices) {}

  void select_in_short_lines() const {
    const Index rows = ranked_.count();
    std::vector<Index> row_offsets(rows);
    ranked_.offsets({0, rows}, row_offsets.data());
    const Index width = std::clamp<Index>(1024 / rows, 1, 8) * column_block;
    // An odd number of cache lines, so that a column's rows do not evict each other.
    const Index stride = width + 64 / Index{sizeof(Key)};
    const Index per_task = divide_up(task_length, rows * width) * width;
    for_each_piece(kept_.count(), per_task, context_, [&](Span task) {
      std::vector<Key> keys(rows * stride);
      RawRun room;
      Run<Key> chosen;
      Run<Index> positions;
      Run<Index> offsets;
      for (const Span& columns : pieces(task, width)) {
        for (Index row = 0; row < rows; ++row) {
          make_keys(format_, kept_.read(columns, room, row_offsets[row]), columns.size(),
                    &keys[row * stride]);
        }
        select_in_columns(keys.data(), rows, stride, columns.size(), call_.k, chosen.data());
        kept_.offsets(columns, offsets.data());
        for (Index i = 0; i < columns.size(); ++i) {
          positions[i] = chosen[i];
          offsets[i] += row_offsets[chosen[i]];
        }
        write(columns, positions.data(), offsets.data());
      }
    });
  }

  void select_in_long_lines() const {
    parallel_for(kept_.count(), context_, [&](Index line) {
      const Index base = kept_.offset(line);
      RankSearch search{KeyRange::of(call_.input.dtype()), call_.k - 1};
      while (!search.found()) search.narrow(histogram(base, search.range));
      const Index position = position_of(base, search);
      const Index offset = base + ranked_.offset(position);
      write({line, line + 1}, &position, &offset);
    });
  }

 private:
  static constexpr Index bins = 2048;

  void write(Span outputs, const Index* positions, const Index* offsets) const {
    if (call_.values) values_.write_picked(outputs, call_.input, offsets);
    if (call_.indices) indices_.write_indices(outputs, positions);
  }

  void count_part(Index base, Span part, KeyRange range, std::span<Index> counts) const {
    RawRun room;
    Run<Key> keys;
    for (const Span& run : pieces(part, run_length)) {
      make_keys(format_, ranked_.read(run, room, base), run.size(), keys.data());
      count_keys(keys.data(), run.size(), range, counts);
    }
  }

  std::vector<Index> histogram(Index base, KeyRange range) const {
    std::vector<Index> total(bins);
    std::mutex mutex;
    for_each_piece(ranked_.count(), task_length, context_, [&](Span part) {
      std::vector<Index> counts(bins);
      count_part(base, part, range, counts);
      const std::scoped_lock lock(mutex);
      std::ranges::transform(total, counts, total.begin(), std::plus{});
    });
    return total;
  }

  // The search ends with the rank among equal keys, which lie in the order of their positions.
  Index position_of(Index base, RankSearch search) const {
    Span span{0, ranked_.count()};
    for (const Index step : {task_length, run_length, Index{32}, Index{1}}) {
      const std::vector<Span> parts = pieces(span, step);
      std::vector<Index> counts(parts.size());
      for_each_piece(std::ssize(parts), task_length / step, context_, [&](Span some) {
        for (Index i = some.begin; i < some.end; ++i)
          count_part(base, parts[i], search.range, {&counts[i], 1});
      });
      std::size_t part = 0;
      for (; search.rank >= counts.at(part); ++part) search.rank -= counts[part];
      span = parts[part];
    }
    return span.begin;
  }

  const KthOverAxes& call_;
  const Context& context_;
  KeyFormat format_;
  Flat ranked_;
  Flat kept_;
  Flat values_;
  Flat indices_;
};

}  // namespace

void compute(const KthOverAxes& call, const Context& context) {
  constexpr Index longest_short_line = Index{1} << 14;
  const bool is_short = Flat(call.input, {0, call.axes}).count() <= longest_short_line;
  visit_key(call.input.dtype(), [&]<class Key>(Key) {
    const Selector<Key> selector(call, context);
    return is_short ? selector.select_in_short_lines() : selector.select_in_long_lines();
  });
}

}  // namespace voxscope::cpu
