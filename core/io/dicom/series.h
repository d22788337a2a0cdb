#pragma once

#include "core/io/dicom/stack.h"
#include "core/io/image_file.h"

namespace voxscope::dicom {

/// The volume that a folder or a file stands for, or that `name` picks there, from the headers alone.
/// `open_volume` decodes it.
Stack arrange(const std::filesystem::path& path, const std::string& name, const Context& context);

}  // namespace voxscope::dicom
