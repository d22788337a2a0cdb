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
/// about what DICOM could not hold. The source is read twice: first for its range.
Notices write_series(const Source& source, const std::filesystem::path& folder,
                     const WriteOptions& options = {}, Overwrite overwrite = Overwrite::refuse,
                     const Context& context = {});

/// Writes a label map on the grid of the scan `options.patient_from` as one file: a segmentation or a
/// structure set, which cites that scan.
Notices write_labels(const Source& source, const std::filesystem::path& path, const WriteOptions& options,
                     OutputGroup& files, const Context& context = {});

/// Refuses labels that name no scan.
void require_scan(const WriteOptions& options);

/// Refuses a folder that `write_series` would refuse, so that no work is done for nothing.
void check_series_output(const std::filesystem::path& folder, Overwrite overwrite);

}  // namespace voxscope::dicom
