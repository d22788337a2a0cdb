#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/data/exact_number.h"

// A key is a signed integer that sorts as its value does, with every NaN equal and last, and -0 equal to +0.
// Comparing keys lets one kernel serve every real dtype exactly.
namespace voxscope::cpu {

/// How the bits of a dtype, read as a signed integer of its size, become a key.
struct KeyFormat {
  explicit KeyFormat(DType dtype);

  Index bytes;
  /// The key of infinity, or 0 for integers.
  std::int64_t infinity = 0;
  /// For unsigned integers, the bits to invert.
  std::int64_t flip = 0;

  std::int64_t highest() const { return INT64_MAX >> (64 - 8 * bytes); }
  std::int64_t nan() const { return infinity + 1; }
};

/// Calls `visit(Key{})` with the narrower of int32 and int64 that holds the dtype's keys.
template <class Visit>
void visit_key(DType dtype, const Visit& visit) {
  return size_of(dtype) == 8 ? visit(std::int64_t{}) : visit(std::int32_t{});
}

std::int64_t key_of(DType dtype, const void* element);
ExactNumber value_of(DType dtype, std::int64_t key);

/// The keys from `low` to `high`, both included.
struct KeyRange {
  std::int64_t low;
  std::int64_t high;

  /// The keys that a dtype can have.
  static KeyRange of(DType dtype);
  /// A key goes in bin `(key - low) >> shift` of a histogram with 2^`bits` bins.
  int shift(int bits) const;
  bool operator==(const KeyRange&) const = default;
};

/// Finds the key of one rank without moving any data: each pass over the values fills a histogram of the
/// range, which then shrinks to one bin.
struct RankSearch {
  KeyRange range;
  /// Among the keys in the range, counted from 0.
  Index rank;

  bool found() const { return range.low == range.high; }
  /// The number of bins is a power of two.
  void narrow(std::span<const Index> histogram);
};

}  // namespace voxscope::cpu
