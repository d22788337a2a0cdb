#pragma once

#include <vector>

#include "ops/cpu/keys.h"

// Loops over keys. Key is int32 or int64, and at least as wide as the dtype.
namespace voxscope::cpu {

template <class Key>
void make_keys(const KeyFormat& format, const std::byte* row, Index count, Key* keys);

/// Counts the keys that lie in `range` into a histogram whose number of bins is a power of two.
template <class Key>
void count_keys(const Key* keys, Index count, KeyRange range, std::span<Index> histogram);

/// Appends the keys that lie in `range` to `kept`, and returns how many lie below it.
template <class Key>
Index keep_keys(const KeyFormat& format, const std::byte* row, Index count, KeyRange range,
                std::vector<Key>& kept);

/// Sets `matches` to 1 where a key is one of `wanted`, which is sorted, and to 0 elsewhere.
template <class Key>
void match_keys(const Key* keys, Index count, std::span<const Key> wanted, std::uint8_t* matches);

/// Where a key is above `best` or above `ordinary`, it replaces `best` and `label` replaces `labels`.
template <class Key>
void keep_largest(const KeyFormat& format, const std::byte* row, Index count, Key ordinary, Key label,
                  Key* best, Key* labels);

/// `select_in_columns` handles this many columns at once, so every row must have room for a multiple of it.
constexpr Index column_block = 32;

/// For each column of `rows` rows that are `stride` keys apart, the row that a stable sort would put `k`th,
/// counted from 1.
template <class Key>
void select_in_columns(const Key* keys, Index rows, Index stride, Index columns, Index k, Key* chosen);

}  // namespace voxscope::cpu
