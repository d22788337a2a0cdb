#include "ops/cpu/key_rows.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/key_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

// Calls `body(offset, lanes, keys)` for each vector of a row.
template <class Bits, class Key, class Body>
HWY_INLINE void for_each_key_of(const KeyFormat& format, const std::byte* row, Index count,
                                const Body& body) {
  const hn::ScalableTag<Key> d;
  const bool floating = format.infinity != 0;
  const auto flip = hn::Set(d, static_cast<Key>(format.flip));
  const auto unsigned_part = hn::Set(d, static_cast<Key>(format.highest()));
  const auto infinity = hn::Set(d, static_cast<Key>(format.infinity));
  const auto nan = hn::Set(d, static_cast<Key>(format.nan()));
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    const Bits* from = reinterpret_cast<const Bits*>(row) + i;
    prefetch(from, streaming_distance);
    const auto stored = load(hn::Rebind<Bits, decltype(d)>{}, from, lanes);
    hn::Vec<decltype(d)> bits;
    if constexpr (sizeof(Bits) == sizeof(Key)) {
      bits = stored;
    } else {
      bits = hn::PromoteTo(d, stored);
    }
    if (!floating) return body(i, lanes, hn::Xor(bits, flip));
    const auto magnitude = hn::And(bits, unsigned_part);
    body(i, lanes,
         hn::IfThenElse(hn::Gt(magnitude, infinity), nan,
                        hn::IfNegativeThenNegOrUndefIfZero(bits, magnitude)));
  });
}

template <class Key, class Body>
HWY_INLINE void for_each_key(const KeyFormat& format, const std::byte* row, Index count, const Body& body) {
  if (format.bytes == 1) return for_each_key_of<std::int8_t, Key>(format, row, count, body);
  if (format.bytes == 2) return for_each_key_of<std::int16_t, Key>(format, row, count, body);
  if (format.bytes == 4 || sizeof(Key) == 4)
    return for_each_key_of<std::int32_t, Key>(format, row, count, body);
  for_each_key_of<Key, Key>(format, row, count, body);
}

template <class Key>
HWY_FLATTEN void convert(const KeyFormat& format, const std::byte* row, Index count, Key* keys) {
  for_each_key<Key>(format, row, count, [=](Index i, auto lanes, auto values) HWY_ATTR {
    store(values, hn::ScalableTag<Key>{}, keys + i, lanes);
  });
}

// After the first pass few keys are in range, and whole vectors are skipped.
template <class Key>
void tally(const Key* keys, Index count, KeyRange range, std::span<Index> histogram) {
  const hn::ScalableTag<Key> d;
  const hn::RebindToUnsigned<decltype(d)> bins_d;
  const auto low = hn::Set(d, static_cast<Key>(range.low));
  const auto high = hn::Set(d, static_cast<Key>(range.high));
  const int shift = range.shift(std::countr_zero(histogram.size()));
  constexpr Index batch = 256;
  std::array<hwy::MakeUnsigned<Key>, batch + hn::MaxLanes(d)> bins;
  for (Index done = 0; done < count; done += batch) {
    Index kept = 0;
    for_each_vector(d, std::min(batch, count - done), [&](Index i, auto lanes) HWY_ATTR {
      const auto values = load(d, keys + done + i, lanes);
      const auto inside = only_first(d, lanes, hn::And(hn::Ge(values, low), hn::Le(values, high)));
      if (hn::AllFalse(d, inside)) return;
      const auto found = hn::ShiftRightSame(hn::BitCast(bins_d, hn::Sub(values, low)), shift);
      // In a flat background, each increment would wait for the one before.
      if (hn::AllTrue(d, hn::And(inside, hn::Eq(values, hn::Set(d, hn::GetLane(values)))))) {
        histogram[hn::GetLane(found)] += hn::Lanes(d);
        return;
      }
      kept += store_picked(found, hn::RebindMask(bins_d, inside), bins_d, bins.data() + kept);
    });
    for (const auto bin : std::span(bins).first(kept)) ++histogram[bin];
  }
}

// `kept` has room for a vector more than `count`, and is moved on past what was kept.
template <class Key>
HWY_FLATTEN Index sift(const KeyFormat& format, const std::byte* row, Index count, KeyRange range,
                       Key*& kept) {
  const hn::ScalableTag<Key> d;
  const auto low = hn::Set(d, static_cast<Key>(range.low));
  const auto high = hn::Set(d, static_cast<Key>(range.high));
  Key* next = kept;
  auto below = hn::Zero(d);
  for_each_key<Key>(format, row, count, [&](Index, auto lanes, auto values) HWY_ATTR {
    const auto is_below = only_first(d, lanes, hn::Lt(values, low));
    below = hn::Sub(below, hn::VecFromMask(d, is_below));
    next += store_picked(values, hn::AndNot(is_below, only_first(d, lanes, hn::Le(values, high))), d, next);
  });
  kept = next;
  return hn::ReduceSum(d, below);
}

template <class Key>
void match(const Key* keys, Index count, std::span<const Key> wanted, std::uint8_t* matches) {
  constexpr Index longest_scan = 256;
  if (std::ssize(wanted) > longest_scan) {
    for (Index i = 0; i < count; ++i) matches[i] = std::binary_search(wanted.begin(), wanted.end(), keys[i]);
    return;
  }
  const hn::ScalableTag<Key> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes_d;
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    const auto values = load(d, keys + i, lanes);
    auto found = hn::MaskFalse(d);
    for (const Key key : wanted) found = hn::Or(found, hn::Eq(values, hn::Set(d, key)));
    store(hn::DemoteTo(bytes_d, hn::IfThenElseZero(found, hn::Set(d, 1))), bytes_d, matches + i, lanes);
  });
}

template <class Key>
HWY_FLATTEN void take_larger(const KeyFormat& format, const std::byte* row, Index count, Key ordinary,
                             Key label, Key* best, Key* labels) {
  const hn::ScalableTag<Key> d;
  for_each_key<Key>(format, row, count, [=](Index i, auto lanes, auto values) HWY_ATTR {
    const auto so_far = load(d, best + i, lanes);
    const auto wins = hn::Gt(values, hn::Min(so_far, hn::Set(d, ordinary)));
    store(hn::Max(values, so_far), d, best + i, lanes);
    store(hn::IfThenElse(wins, hn::Set(d, label), load(d, labels + i, lanes)), d, labels + i, lanes);
  });
}

// One vector of columns.
template <class Key>
class Columns {
 public:
  using D = hn::ScalableTag<Key>;
  using V = hn::Vec<D>;

  Columns(const Key* keys, Index rows, Index stride) : keys_(keys), rows_(rows), stride_(stride) {}

  // Halves each lane's range of keys until one is left: no key moves, and no branch depends on one lane.
  V kth_key(Index k) const {
    V low = row(0);
    V high = low;
    for (Index i = 1; i < rows_; ++i) {
      low = hn::Min(low, row(i));
      high = hn::Max(high, row(i));
    }
    if (k == 1 || k == rows_) return k == 1 ? low : high;
    while (!hn::AllTrue(D{}, hn::Eq(low, high))) {
      const V middle = hn::Add(hn::And(low, high), hn::ShiftRight<1>(hn::Xor(low, high)));
      const auto is_higher = hn::Gt(count_above(middle), all(rows_ - k));
      low = hn::IfThenElse(is_higher, hn::Add(middle, all(1)), low);
      high = hn::IfThenElse(is_higher, high, middle);
    }
    return low;
  }

  // The equal keys that sort after the kth lie in later rows, so they are counted off from the end.
  V row_of(V key, Index k) const {
    V later = hn::Sub(all(rows_ - k), count_above(key));
    V chosen = all(0);
    for (Index i = rows_ - 1; i > 0; --i) {
      const auto equal = hn::Eq(row(i), key);
      chosen = hn::IfThenElse(hn::And(equal, hn::Eq(later, all(0))), all(i), chosen);
      later = hn::Add(later, hn::VecFromMask(D{}, equal));
    }
    return chosen;
  }

 private:
  static V all(Index value) { return hn::Set(D{}, static_cast<Key>(value)); }
  V row(Index i) const { return hn::LoadU(D{}, keys_ + i * stride_); }

  V count_above(V limit) const {
    // A true lane is -1.
    const auto above = [&](Index i) HWY_ATTR { return hn::VecFromMask(D{}, hn::Gt(row(i), limit)); };
    V count = all(0);
    Index i = 0;
    for (; i + 4 <= rows_; i += 4) {
      count = hn::Sub(count, hn::Add(hn::Add(above(i), above(i + 1)), hn::Add(above(i + 2), above(i + 3))));
    }
    for (; i < rows_; ++i) count = hn::Sub(count, above(i));
    return count;
  }

  const Key* keys_;
  Index rows_;
  Index stride_;
};

template <class Key>
void choose(const Key* keys, Index rows, Index stride, Index columns, Index k, Key* chosen) {
  const hn::ScalableTag<Key> d;
  static_assert(column_block % hn::MaxLanes(d) == 0);
  for (Index i = 0; i < columns; i += hn::Lanes(d)) {
    const Columns<Key> block(keys + i, rows, stride);
    hn::StoreU(block.row_of(block.kth_key(k), k), d, chosen + i);
  }
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

template <class Key>
void make_keys(const KeyFormat& format, const std::byte* row, Index count, Key* keys) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(convert<Key>)(format, row, count, keys);
}

template <class Key>
void count_keys(const Key* keys, Index count, KeyRange range, std::span<Index> histogram) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(tally<Key>)(keys, count, range, histogram);
}

template <class Key>
Index keep_keys(const KeyFormat& format, const std::byte* row, Index count, KeyRange range,
                std::vector<Key>& kept) {
  constexpr Index batch = 2048;
  std::array<Key, batch + column_block> room;
  HWY_EXPORT_T(table, sift<Key>);
  Index below = 0;
  for (Index done = 0; done < count; done += batch) {
    Key* end = room.data();
    below += HWY_DYNAMIC_DISPATCH_T(table)(format, row + done * format.bytes, std::min(batch, count - done),
                                           range, end);
    kept.insert(kept.end(), room.data(), end);
  }
  return below;
}

template <class Key>
void match_keys(const Key* keys, Index count, std::span<const Key> wanted, std::uint8_t* matches) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(match<Key>)(keys, count, wanted, matches);
}

template <class Key>
void keep_largest(const KeyFormat& format, const std::byte* row, Index count, Key ordinary, Key label,
                  Key* best, Key* labels) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(take_larger<Key>)(format, row, count, ordinary, label, best, labels);
}

template <class Key>
void select_in_columns(const Key* keys, Index rows, Index stride, Index columns, Index k, Key* chosen) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(choose<Key>)(keys, rows, stride, columns, k, chosen);
}

using std::int32_t;
using std::int64_t;
template void make_keys(const KeyFormat&, const std::byte*, Index, int32_t*);
template void make_keys(const KeyFormat&, const std::byte*, Index, int64_t*);
template void count_keys(const int32_t*, Index, KeyRange, std::span<Index>);
template void count_keys(const int64_t*, Index, KeyRange, std::span<Index>);
template Index keep_keys(const KeyFormat&, const std::byte*, Index, KeyRange, std::vector<int32_t>&);
template Index keep_keys(const KeyFormat&, const std::byte*, Index, KeyRange, std::vector<int64_t>&);
template void match_keys(const int32_t*, Index, std::span<const int32_t>, std::uint8_t*);
template void match_keys(const int64_t*, Index, std::span<const int64_t>, std::uint8_t*);
template void keep_largest(const KeyFormat&, const std::byte*, Index, int32_t, int32_t, int32_t*, int32_t*);
template void keep_largest(const KeyFormat&, const std::byte*, Index, int64_t, int64_t, int64_t*, int64_t*);
template void select_in_columns(const int32_t*, Index, Index, Index, Index, int32_t*);
template void select_in_columns(const int64_t*, Index, Index, Index, Index, int64_t*);

}  // namespace voxscope::cpu
#endif
