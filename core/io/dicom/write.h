#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/data/source.h"
#include "core/io/files/output_file.h"

namespace voxscope::dicom {

/// Writes one file for each slice into `folder`, which appears whole or not at all. It may exist only if it
/// is empty or, with Overwrite::allow, holds nothing but a series that this function wrote. Returns notices
/// about what DICOM could not hold. Types of over 16 bits, and floats, are read twice: first for their range.
Notices write_series(const Source& source, const std::filesystem::path& folder,
                     const WriteOptions& options = {}, Overwrite overwrite = Overwrite::refuse,
                     const Context& context = {});

/// Refuses a folder that `write_series` would refuse, so that no work is done for nothing.
void check_series_output(const std::filesystem::path& folder, Overwrite overwrite);

}  // namespace voxscope::dicom
