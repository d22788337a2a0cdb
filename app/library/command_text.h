#pragma once

#include <string>

#include "core/document/layer.h"

namespace voxscope {

/// One word for a POSIX shell, whatever it holds.
std::string shell_quoted(const std::string& word);

/// A line for a POSIX shell that runs `steps` on the file that `origin` names and writes `output`.
std::string command_text(const Origin& origin, Pipeline steps, const std::string& output, Device device);

}  // namespace voxscope
