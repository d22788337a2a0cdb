#pragma once

#include <filesystem>

#include "core/data/registration.h"

namespace voxscope {

/// Reads a registration, known by its content: ITK's text, MATLAB and HDF5 files, a displacement field in any
/// image format, FreeSurfer's LTA, or a bare matrix of a stated convention. A field that there is no room to
/// hold stays on disk. Errors name the file.
Registration read_registration(const std::filesystem::path& path,
                               MatrixConvention convention = MatrixConvention::unstated,
                               const Context& context = {});

/// Whether a file is a transform and no image. A displacement field in an image format is both, and gives
/// false.
bool is_transform_file(const std::filesystem::path& path);

/// Whether it is a matrix whose convention must be stated.
bool is_bare_matrix_file(const std::filesystem::path& path);

}  // namespace voxscope
