#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/data/dtype.h"
#include "ops/devices/ascend/cann/runtime.h"

// What each family of chips takes. Operators are named as CANN names them, less the "aclnn".
namespace voxscope::ascend {

/// `a2` includes the A3, and `ascend950` the 350.
enum class Chip { ascend910, ascend310p, a2, ascend950, ascend310b, unknown };

/// From what aclrtGetSocName returns.
Chip chip_named(std::string_view soc);

/// Why the chip does not take that, or nothing if it does.
std::string dtype_objection(std::string_view operation, DType dtype, Chip chip);

aclDataType code_of(DType dtype);
std::optional<DType> dtype_coded(aclDataType code);

}  // namespace voxscope::ascend
