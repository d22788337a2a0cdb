#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data/dtype.h"

namespace voxscope::cpu {

/// Which input byte each byte of an output row is, as byte shuffles. It serves every dtype and channel count.
struct PickPlan {
  static constexpr Index block_bytes = 16;
  static constexpr std::uint8_t unused = 0x80;

  /// One load from the input, and where in the output block its bytes go.
  struct Shuffle {
    Index offset;
    std::array<std::uint8_t, block_bytes> sources;
  };

  Index input_bytes = 0;
  Index output_bytes = 0;
  Index shuffles_per_block = 0;
  std::vector<Shuffle> shuffles;
};

/// Touches nothing outside the two rows.
void pick_row(const PickPlan& plan, const std::byte* row, std::byte* picked);

}  // namespace voxscope::cpu
