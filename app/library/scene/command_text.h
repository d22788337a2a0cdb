#pragma once

#include <string>

#include "app/library/scene/layer_case.h"

namespace voxscope {

/// One word for a POSIX shell, whatever it holds.
std::string shell_quoted(const std::string& word);

/// A line for a POSIX shell that writes the result of one layer to `output`.
std::string command_text(LayerCase made, LayerId layer, const std::string& output, Device device);

}  // namespace voxscope
