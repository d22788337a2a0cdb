#include "ops/measure/statistics.h"

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "core/data/error.h"
#include "ops/contract/kl_div.h"
#include "ops/cpu/flat.h"
#include "ops/cpu/key_rows.h"
#include "ops/cpu/rows.h"
#include "ops/cpu/stretch_rows.h"
#include "ops/cpu/sum_rows.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

using cpu::KeyRange;
using Key = std::int64_t;

// Without a label map, every voxel is in the group whose key is 0.
using Groups = std::map<Key, Statistics>;

// A slab's values, with the label of each.
struct LabelledSlab {
  Tensor values;
  Tensor labels;

  // Calls `visit(label key, elements, count)` on neighbours that share a label, at most a run at a time.
  template <class Visit>
  void for_each_stretch(Span part, const Visit& visit) const {
    const cpu::Flat line(labels);
    cpu::RawRun room;
    cpu::Run<std::int32_t> ends;
    cpu::Run<Key> keys;
    for (const Span& run : pieces(part, cpu::run_length)) {
      if (!labels) {
        visit(0, values.address(run.begin), run.size());
        continue;
      }
      const std::byte* owners = line.read(run, room);
      const Index found = cpu::find_stretches(labels.dtype(), owners, run.size(), ends);
      cpu::make_keys(cpu::KeyFormat(labels.dtype()), owners, found == 1 ? 1 : run.size(), keys.data());
      for (Index i = 0, begin = 0; i < found; begin = ends[i++])
        visit(keys[begin], values.address(run.begin + begin), ends[i] - begin);
    }
  }
};

struct Subject {
  const Source& source;
  const Source* labels;
  const Context& context;

  void for_each(const std::function<void(const LabelledSlab&)>& visit) const {
    for_each_slab(source, source.info().region(), context, [&](Region slab, const Tensor& voxels) {
      if (labels == nullptr) return visit({voxels});
      if (labels->info().frames == 1) slab[frame_axis] = {0, 1};
      if (labels->info().channels == 1) slab[channel_axis] = {0, 1};
      visit({voxels, broadcast_to(labels->read(slab, context.silent()), voxels.shape())});
    });
  }

  Index label_of(Key key) const {
    if (labels == nullptr) return 0;
    const ExactNumber label = cpu::value_of(labels->info().dtype, key);
    if (label.is_value_of(DType::int64)) return static_cast<Index>(label.to_integer());
    fail(ErrorCode::bad_argument, "the label map holds {}; labels must be whole numbers that fit int64",
         label.to_double());
  }

  Statistics& group(Groups& groups, Key key) const {
    constexpr Index most_labels = 100'000;
    const auto [found, is_new] = groups.try_emplace(key);
    if (is_new) label_of(key);
    if (std::ssize(groups) > most_labels) {
      fail(ErrorCode::too_large, "the label map has more than {} different values", most_labels);
    }
    return found->second;
  }
};

void merge(Statistics& into, const Statistics& part) {
  into.moments.merge(part.moments);
  into.min = std::min(into.min, part.min);
  into.max = std::max(into.max, part.max);
  into.not_finite += part.not_finite;
}

Statistics measure_stretch(const ImageInfo& info, const std::byte* elements, Index count) {
  cpu::Run<double> values;
  cpu::widen_row(info.dtype, elements, count, values.data());
  if (info.meaning.padding) replace_padding(std::span(values).first(count), *info.meaning.padding, NAN);
  cpu::Extremes extremes;
  const Index finite = cpu::keep_finite(values.data(), count, extremes);
  return {finite > 0 ? cpu::row_moments(values.data(), finite) : Moments{}, extremes.min, extremes.max,
          count - finite};
}

Groups measure_groups(const Subject& subject) {
  Groups all;
  subject.for_each([&](const LabelledSlab& slab) {
    const std::vector<Span> parts = pieces({0, slab.values.count()}, cpu::task_length);
    std::vector<Groups> found(parts.size());
    parallel_for(std::ssize(parts), subject.context, [&](Index i) {
      slab.for_each_stretch(parts[i], [&](Key label, const std::byte* elements, Index count) {
        merge(subject.group(found[i], label), measure_stretch(subject.source.info(), elements, count));
      });
    });
    for (const Groups& part : found) {
      for (const auto& [label, measures] : part) merge(subject.group(all, label), measures);
    }
  });
  return all;
}

Key key_of(DType dtype, double value) {
  return cpu::key_of(dtype, Tensor::of(dtype, {}, {value}).address());
}

// Searches for the value at several ranks of several groups, with one pass over the image for all of them.
class RankFinder {
 public:
  explicit RankFinder(const Subject& subject) : subject_(subject), dtype_(subject.source.info().dtype) {}

  void ask(Key label, const Statistics& measures, const std::vector<Index>& ranks) {
    // A double does not name one 64-bit integer.
    const KeyRange finite = holds_exactly(DType::float64, dtype_)
                                ? KeyRange{key_of(dtype_, measures.min), key_of(dtype_, measures.max)}
                                : KeyRange::of(dtype_);
    for (const Index rank : ranks) searches_[label].try_emplace(rank, finite, rank);
  }

  void search() {
    cpu::visit_key(dtype_, [&]<class Narrow>(Narrow) {
      while (list_open_ranges()) narrow(count<Narrow>());
    });
  }

  double answer(Key label, Index rank) const {
    return cpu::value_of(dtype_, searches_.at(label).at(rank).range.low).to_double();
  }

 private:
  // Searches that are still in one range share its histogram. Their ranks are neighbours.
  bool list_open_ranges() {
    ranges_.clear();
    ranges_of_.clear();
    for (const auto& [label, searches] : searches_) {
      const Index first = std::ssize(ranges_);
      for (const auto& [rank, search] : searches) {
        const bool listed = std::ssize(ranges_) > first && ranges_.back() == search.range;
        if (!search.found() && !listed) ranges_.push_back(search.range);
      }
      ranges_of_[label] = {first, std::ssize(ranges_)};
    }
    if (ranges_.empty()) return false;
    int bits = 0;
    for (const KeyRange& range : ranges_) bits = std::clamp(range.shift(0), bits, 16);
    bins_ =
        std::clamp<Index>(std::bit_floor(counters_per_thread / ranges_.size()), 4, std::max(4, 1 << bits));
    return true;
  }

  template <class Narrow>
  std::vector<Index> count() const {
    const Index size = std::ssize(ranges_) * bins_;
    const Index threads = std::clamp<Index>(4 * counters_per_thread / size, 1, subject_.context.threads());
    std::vector<Index> counts(threads * size);
    const cpu::KeyFormat format(dtype_);
    subject_.for_each([&](const LabelledSlab& slab) {
      const Index share = divide_up(slab.values.count(), threads);
      cpu::for_each_piece(slab.values.count(), share, subject_.context, [&](Span part) {
        const std::span own = std::span(counts).subspan(part.begin / share * size, size);
        cpu::Run<Narrow> keys;
        slab.for_each_stretch(part, [&](Key label, const std::byte* elements, Index length) {
          const auto open = ranges_of_.find(label);
          if (open == ranges_of_.end()) return;
          subject_.context.check_stop();
          cpu::make_keys(format, elements, length, keys.data());
          for (Index i = open->second.begin; i < open->second.end; ++i) {
            cpu::count_keys(keys.data(), length, ranges_[i], own.subspan(i * bins_, bins_));
          }
        });
      });
    });
    for (Index thread = 1; thread < threads; ++thread) {
      for (Index i = 0; i < size; ++i) counts[i] += counts[thread * size + i];
    }
    return counts;
  }

  void narrow(const std::vector<Index>& counts) {
    for (auto& [label, searches] : searches_) {
      Index i = ranges_of_.at(label).begin;
      for (auto& [rank, search] : searches) {
        if (search.found()) continue;
        if (ranges_[i] != search.range) ++i;
        search.narrow(std::span(counts).subspan(i * bins_, bins_));
      }
    }
  }

  static constexpr std::size_t counters_per_thread = std::size_t{1} << 20;

  const Subject& subject_;
  DType dtype_;
  std::map<Key, std::map<Index, cpu::RankSearch>> searches_;  // By label, and then by rank.
  std::vector<KeyRange> ranges_;
  std::unordered_map<Key, Span> ranges_of_;
  Index bins_ = 0;
};

// Where a percentile lies among the sorted values.
struct Rank {
  Rank(double percent, Index count)
      : position(std::clamp(percent, 0.0, 100.0) * static_cast<double>(count - 1) / 100),
        below(static_cast<Index>(position)),
        above(std::min(static_cast<Index>(std::ceil(position)), count - 1)) {}

  double position;
  Index below;
  Index above;
};

void set_percentiles(Statistics& measures, const std::vector<double>& percents,
                     const std::function<double(Index rank)>& value_at) {
  for (std::size_t i = 0; i < percents.size(); ++i) {
    const Rank place(percents[i], measures.moments.count);
    measures.percentiles[i] = std::lerp(value_at(place.below), value_at(place.above),
                                        place.position - static_cast<double>(place.below));
  }
}

using GroupList = std::vector<Groups::value_type*>;

Index voxels_in(const Statistics& group) {
  return group.moments.count + group.not_finite;
}

// One pass gathers the keys of all of them.
void sort_groups(const Subject& subject, const std::vector<double>& percents, const GroupList& groups) {
  const DType dtype = subject.source.info().dtype;
  std::unordered_map<Key, std::atomic<Index>> ends(groups.size());
  Index total = 0;
  for (const auto* group : groups)
    ends[group->first] = std::exchange(total, total + voxels_in(group->second));
  const Tensor all(DType::int64, {total});
  Key* const keys = all.data<Key>();
  const cpu::KeyFormat format(dtype);
  subject.for_each([&](const LabelledSlab& slab) {
    cpu::for_each_piece(slab.values.count(), cpu::task_length, subject.context, [&](Span part) {
      slab.for_each_stretch(part, [&](Key label, const std::byte* elements, Index length) {
        const auto end = ends.find(label);
        const Index place = end == ends.end() ? total : end->second.fetch_add(length);
        if (place + length <= total) cpu::make_keys(format, elements, length, keys + place);
      });
    });
  });
  cpu::for_each_piece(std::ssize(groups), 256, subject.context, [&](Span some) {
    for (auto* group : std::span(groups).subspan(some.begin, some.size())) {
      const Index size = voxels_in(group->second);
      const std::span own(keys + std::min<Index>(ends.at(group->first), total) - size, size);
      std::ranges::sort(own);
      const auto is_below = [&](Key key) {
        return cpu::value_of(dtype, key).to_double() < group->second.min;
      };
      const Index lowest = std::ranges::partition_point(own, is_below) - own.begin();
      set_percentiles(group->second, percents, [&](Index rank) {
        return cpu::value_of(dtype, own[std::min(lowest + rank, size - 1)]).to_double();
      });
    }
  });
}

void search_groups(const Subject& subject, const std::vector<double>& percents, const GroupList& groups) {
  RankFinder finder(subject);
  for (const auto* group : groups) {
    std::vector<Index> ranks;
    for (const double percent : percents) {
      const Rank place(percent, group->second.moments.count);
      ranks.append_range(std::array{place.below, place.above});
    }
    finder.ask(group->first, group->second, ranks);
  }
  finder.search();
  for (auto* group : groups)
    set_percentiles(group->second, percents, [&](Index rank) { return finder.answer(group->first, rank); });
}

void add_percentiles(const Subject& subject, const std::vector<double>& percents, Groups& groups) {
  constexpr std::size_t most_percentiles = 1'000'000;
  if (groups.size() * percents.size() > most_percentiles) {
    fail(ErrorCode::too_large, "{} percentiles of {} labels are too many; ask for at most {} in all",
         percents.size(), groups.size(), most_percentiles);
  }
  // Many groups would leave each only a few bins, and so need many passes. Most of them are then small.
  constexpr std::size_t many_groups = 1000;
  constexpr Index largest_sorted = 512;
  constexpr Index most_sorted_at_once = Index{1} << 22;
  GroupList sorted;
  GroupList searched;
  Index keys = 0;
  for (auto& group : groups) {
    group.second.percentiles.assign(percents.size(), NAN);
    if (percents.empty() || group.second.moments.count == 0) continue;
    const bool sorts = groups.size() > many_groups && voxels_in(group.second) <= largest_sorted;
    (sorts ? sorted : searched).push_back(&group);
    keys += sorts ? voxels_in(group.second) : 0;
    if (keys < most_sorted_at_once) continue;
    sort_groups(subject, percents, std::exchange(sorted, {}));
    keys = 0;
  }
  if (!sorted.empty()) sort_groups(subject, percents, sorted);
  search_groups(subject, percents, searched);
}

// Ranks are counted between a group's extremes, which leaves out padding unless it lies among the data.
SourcePtr ranked_values(const Source& source, const Groups& groups) {
  SourcePtr borrowed(SourcePtr(), &source);
  const ImageInfo& info = source.info();
  if (!info.meaning.padding) return borrowed;
  const Padding padding = *info.meaning.padding;
  const auto surrounds = [&](const auto& group) {
    return group.second.min < padding.low && group.second.max > padding.high;
  };
  if (holds_exactly(DType::float64, info.dtype) && std::ranges::none_of(groups, surrounds)) return borrowed;
  return pointwise_source(borrowed, float_holding(info.dtype),
                          [=](std::span<double> values, Index) { replace_padding(values, padding, NAN); });
}

std::vector<LabelStatistics> measure_all(const Subject& subject, const std::vector<double>& percents) {
  Groups groups = measure_groups(subject);
  const SourcePtr ranked = ranked_values(subject.source, groups);
  add_percentiles({*ranked, subject.labels, subject.context}, percents, groups);
  std::vector<LabelStatistics> rows;
  for (auto& [key, measures] : groups) rows.push_back({subject.label_of(key), std::move(measures)});
  return rows;
}

}  // namespace

Statistics measure(const Source& source, const std::vector<double>& percents, const Context& context) {
  return measure_all({source, nullptr, context}, percents).front().measures;
}

std::vector<LabelStatistics> measure_labels(const Source& source, const Source& labels,
                                            const std::vector<double>& percents, const Context& context) {
  return measure_all({source, &labels, context}, percents);
}

}  // namespace voxscope
