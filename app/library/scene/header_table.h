#pragma once

#include "core/base/table.h"
#include "core/document/layer.h"

namespace voxscope {

/// What a layer's file says about its image, a field to a row.
Table header_table(const Layer& layer);

}  // namespace voxscope
