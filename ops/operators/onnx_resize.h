#pragma once

#include "ops/operators/operator_spec.h"

namespace voxscope {

OperatorSpec onnx_resize();

}  // namespace voxscope
