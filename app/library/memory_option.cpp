#include "app/library/memory_option.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {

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
