#pragma once

#include <array>
#include <string>
#include <utility>

namespace voxscope {

/// Where a step is asked to run.
enum class Device {
  automatic,  ///< An NPU where it should be faster, and otherwise the CPU. Never the emulator.
  cpu,
  ascend,    ///< An NPU, or an error.
  emulator,  ///< The NPU's back end on the CANN emulator if it can, and otherwise the CPU.
};

/// Refuses a word that `name` does not give.
Device device_named(const std::string& word);

/// As --device spells it.
inline std::string name(Device device) {
  return std::array{"auto", "cpu", "ascend", "emulator"}.at(std::to_underlying(device));
}

}  // namespace voxscope
