#pragma once

#include <bit>
#include <string_view>

#include "core/data/dtype.h"

namespace voxscope {

/// The integer stored at `offset`. Bytes beyond the end count as 0.
template <class Integer>
Integer integer_at(std::string_view bytes, Index offset, std::endian order = std::endian::little) {
  Integer value = 0;
  if (offset >= 0 && offset < std::ssize(bytes))
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return order == std::endian::native ? value : std::byteswap(value);
}

/// Number `index` in a row of `bits`-bit numbers that are packed highest bit first.
inline unsigned packed_number(const unsigned char* row, Index index, int bits) {
  unsigned value = 0;
  for (Index bit = index * bits; bit < (index + 1) * bits; ++bit) {
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  }
  return value;
}

}  // namespace voxscope
