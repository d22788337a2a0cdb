// Short lines are ranked side by side, a lane each. A long line is read once for the keys near a sampled
// guess or, if that fails, a few times, narrowing a histogram.
// Both find a position, and the value is copied from there, so it keeps its bits.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <optional>

#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/key_rows.h"
#include "ops/cpu/total_rows.h"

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
      const std::optional<Index> quick = position_near_guess(base);
      const Index position = quick ? *quick : position_by_histograms(base);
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

  // `count` takes the pieces of `items`, on all threads.
  std::vector<Index> histogram(Index items, Index step,
                               const std::function<void(Span, std::span<Index>)>& count) const {
    std::vector<Index> total(bins);
    std::mutex mutex;
    for_each_piece(items, step, context_, [&](Span part) {
      std::vector<Index> counts(bins);
      count(part, counts);
      const std::scoped_lock lock(mutex);
      std::ranges::transform(total, counts, total.begin(), std::plus{});
    });
    return total;
  }

  Index position_by_histograms(Index base) const {
    RankSearch search{KeyRange::of(call_.input.dtype()), call_.k - 1};
    const auto count = [&](Span part, std::span<Index> counts) {
      count_part(base, part, search.range, counts);
    };
    while (!search.found()) search.narrow(histogram(ranked_.count(), task_length, count));
    return position_of(base, search, {0, ranked_.count()});
  }

  // Gathered a run at a time, so that the cache misses overlap.
  std::vector<Key> sample(Index base, Index count) const {
    const Tensor values(call_.input.dtype(), {count});
    const Flat written(values);
    for_each_piece(count, run_length, context_, [&](Span run) {
      Run<Index> offsets;
      for (Index i = run.begin; i < run.end; ++i) {
        const double turns = static_cast<double>(i) * std::numbers::phi;
        const auto place = static_cast<Index>((turns - std::floor(turns)) * ranked_.count());
        offsets[i - run.begin] = base + ranked_.offset(place);
      }
      written.write_picked(run, call_.input, offsets.data());
    });
    std::vector<Key> keys(count);
    make_keys(format_, values.address(), count, keys.data());
    return keys;
  }

  // The keys of a sample that lie four standard deviations either side of the rank: 3% of all at most.
  KeyRange guess(Index base) const {
    constexpr Index samples = 1 << 14;
    constexpr Index margin = 256;
    std::vector<Key> keys = sample(base, samples);
    const auto at = [&](Index rank, std::int64_t beyond) -> std::int64_t {
      if (rank < 0 || rank >= samples) return beyond;
      std::ranges::nth_element(keys, keys.begin() + rank);
      return keys[rank];
    };
    const KeyRange all = KeyRange::of(call_.input.dtype());
    const auto rank = static_cast<Index>(static_cast<double>(call_.k) / ranked_.count() * samples);
    return {at(rank - margin, all.low), at(rank + margin, all.high)};
  }

  // Absent if the guess misses, or if ties would make the kept keys take much memory.
  std::optional<Index> position_near_guess(Index base) const {
    const std::vector<Span> parts = pieces({0, ranked_.count()}, task_length);
    if (parts.size() < 4) return std::nullopt;
    RankSearch search{guess(base), call_.k - 1};
    std::vector<std::vector<Key>> kept(parts.size());
    std::atomic<Index> below = 0;
    std::atomic<Index> inside = 0;
    const Index most = ranked_.count() * format_.bytes / (20 * Index{sizeof(Key)});
    parallel_for(std::ssize(parts), context_, [&](Index i) {
      if (inside > most) return;
      Index part_below = 0;
      RawRun room;
      kept[i].reserve(task_length / 28);
      for (const Span& run : pieces(parts[i], run_length))
        part_below += keep_keys(format_, ranked_.read(run, room, base), run.size(), search.range, kept[i]);
      below += part_below;
      inside += std::ssize(kept[i]);
    });
    search.rank -= below;
    if (inside > most || search.rank < 0 || search.rank >= inside) return std::nullopt;

    while (!search.found()) {
      search.narrow(histogram(std::ssize(kept), 16, [&](Span some, std::span<Index> counts) {
        for (const std::vector<Key>& keys : std::span(kept).subspan(some.begin, some.size()))
          count_keys(keys.data(), std::ssize(keys), search.range, counts);
      }));
    }
    for (std::size_t i = 0;; ++i) {
      const Index equal = std::ranges::count(kept.at(i), static_cast<Key>(search.range.low));
      if (search.rank < equal) return position_of(base, search, parts[i]);
      search.rank -= equal;
    }
  }

  // The search ends with the rank among equal keys, which lie in the order of their positions.
  Index position_of(Index base, RankSearch search, Span span) const {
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

// The other kernels take one rank for all lines.
void rank_each_line(const KthOverAxes& call, const Context& context) {
  const Flat lines(call.input, {1, call.input.rank()});
  const Index length = call.input.extent(0);
  const Flat written(call.values ? call.values : call.indices);
  for_each_piece(lines.count(), divide_up(task_length, length), context, [&](Span part) {
    std::vector<std::pair<double, Index>> numbers;
    for (Index line = part.begin; line < part.end; ++line) {
      const Index first = lines.offset(line);
      numbers.clear();
      visit_real(call.input.dtype(), [&]<class T>(T) {
        for (Index i = 0; i < length; ++i) {
          const auto value = static_cast<double>(call.input.data<T>()[first + i * call.input.stride(0)]);
          if (!std::isnan(value)) numbers.emplace_back(value, i);
        }
      });
      const auto chosen = numbers.begin() + (call.rank_without_nan(std::ssize(numbers)) - 1);
      std::ranges::nth_element(numbers, chosen);
      const Index position = numbers.empty() ? 0 : chosen->second;
      const Index offset = first + position * call.input.stride(0);
      call.values ? written.write_picked({line, line + 1}, call.input, &offset)
                  : written.write_indices({line, line + 1}, &position);
    }
  });
}

// A projection's values need no positions, and no more than one look at each row.
bool is_plain_projection(const KthOverAxes& call, Index rows) {
  const DType dtype = call.input.dtype();
  return !call.indices && (call.k == 1 || call.k == rows) && !(is_floating(dtype) && size_of(dtype) == 2);
}

void project(const KthOverAxes& call, const Context& context) {
  const Flat rows(call.input, {0, call.axes});
  const Flat kept(call.input, {call.axes, call.input.rank()});
  const Flat values(call.values);
  const Index per_task = divide_up(task_length, rows.count() * run_length) * run_length;
  for_each_piece(kept.count(), per_task, context, [&](Span task) {
    RawRun room;
    RawRun best;
    for (const Span& run : pieces(task, run_length)) {
      std::copy_n(kept.read(run, room), run.size() * size_of(kept.dtype()), best.data());
      for (Index row = 1; row < rows.count(); ++row) {
        keep_extremes(kept.dtype(), kept.read(run, room, rows.offset(row)), run.size(),
                      kept.address(run.begin, rows.offset(std::min(row + 1, rows.count() - 1))), call.k > 1,
                      best.data());
      }
      values.write(run, best.data());
    }
  });
}

}  // namespace

void compute(const KthOverAxes& call, const Context& context) {
  if (call.rank_without_nan) return rank_each_line(call, context);
  constexpr Index longest_short_line = Index{1} << 14;
  const Index length = Flat(call.input, {0, call.axes}).count();
  const bool is_short = length <= longest_short_line;
  if (is_short && is_plain_projection(call, length)) return project(call, context);
  visit_key(call.input.dtype(), [&]<class Key>(Key) {
    const Selector<Key> selector(call, context);
    return is_short ? selector.select_in_short_lines() : selector.select_in_long_lines();
  });
}

}  // namespace voxscope::cpu
