#include "ops/cpu/keys.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "ops/cpu/key_rows.h"

namespace voxscope::cpu {
namespace {

std::int64_t infinity_bits(DType dtype) {
  // clang-format off
  switch (dtype) {
    case DType::float16: return 0x7c00;
    case DType::bfloat16: return 0x7f80;
    case DType::float32: return 0x7f80'0000;
    case DType::float64: return 0x7ff0'0000'0000'0000;
    default: return 0;
  }
  // clang-format on
}

// Unsigned, since two keys can be more than 2^63 apart.
std::uint64_t width_of(const KeyRange& range) {
  return static_cast<std::uint64_t>(range.high) - static_cast<std::uint64_t>(range.low);
}

}  // namespace

KeyFormat::KeyFormat(DType dtype) : bytes(size_of(dtype)), infinity(infinity_bits(dtype)) {
  if (!holds_exactly(dtype, DType::int8)) flip = ~highest();
}

std::int64_t key_of(DType dtype, const void* element) {
  std::int64_t key = 0;
  make_keys(KeyFormat(dtype), static_cast<const std::byte*>(element), 1, &key);
  return key;
}

ExactNumber value_of(DType dtype, std::int64_t key) {
  const KeyFormat format(dtype);
  if (dtype == DType::uint64) return static_cast<std::uint64_t>(key ^ format.flip);
  if (format.infinity == 0) return key - format.flip;
  static_assert(std::endian::native == std::endian::little);
  const std::int64_t magnitude = std::abs(key);
  return visit_real(dtype, [&]<class T>(T value) {
    std::memcpy(&value, &magnitude, sizeof value);
    return std::copysign(static_cast<double>(value), static_cast<double>(key));
  });
}

KeyRange KeyRange::of(DType dtype) {
  const std::int64_t highest = KeyFormat(dtype).highest();
  return {~highest, highest};
}

int KeyRange::shift(int bits) const {
  return std::max(0, std::bit_width(width_of(*this)) - bits);
}

void RankSearch::narrow(std::span<const Index> histogram) {
  const int shift = range.shift(std::countr_zero(histogram.size()));
  std::uint64_t bin = 0;
  for (; bin + 1 < histogram.size() && rank >= histogram[bin]; ++bin) rank -= histogram[bin];
  range.low = static_cast<std::int64_t>(range.low + (bin << shift));
  range.high =
      static_cast<std::int64_t>(range.low + std::min(width_of(range), (std::uint64_t{1} << shift) - 1));
}

}  // namespace voxscope::cpu
