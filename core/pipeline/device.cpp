#include "core/pipeline/device.h"

#include "core/data/error.h"

namespace voxscope {

Device device_named(const std::string& word) {
  std::vector<std::string> names;
  for (const Device device : {Device::automatic, Device::cpu, Device::ascend, Device::emulator}) {
    if (names.emplace_back(name(device)) == word) return device;
  }
  fail(ErrorCode::bad_argument, "device is {:?}; use {}", word, either(names));
}

}  // namespace voxscope
