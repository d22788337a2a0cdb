#include "app/library/voxscope.h"

#include <algorithm>
#include <cmath>

#include "ops/cpu/cpu_backend.h"
#include "ops/devices/devices.h"

namespace voxscope {

std::string version() {
  return VOXSCOPE_VERSION;
}

std::string vector_instructions() {
  return instruction_set();
}

void require_device(Device device) {
  if (device != Device::automatic) choose_device(device);
}

void shut_down() {
  shut_down_devices();
}

Index memory_size(const std::string& size) {
  const std::string typed = uppercase(size);
  const std::size_t digits = std::min(typed.find_first_not_of("0123456789."), typed.size());
  const std::string_view unit = trim(std::string_view(typed).substr(digits));
  double bytes = unit.empty() || unit == "B" ? 1 : 0;
  for (int power = 1; const std::string prefix : {"K", "M", "G", "T"}) {
    if (unit == prefix || unit == prefix + "B" || unit == prefix + "IB") bytes = std::pow(1024, power);
    ++power;
  }
  bytes *= parse_number(typed.substr(0, digits)).value_or(0);
  if (bytes < 1024)
    fail(ErrorCode::bad_argument, "memory is {:?}; use a size of at least 1K, such as 512M or 8G", size);
  return static_cast<Index>(std::min(bytes, 0x1p60));
}

}  // namespace voxscope
