#pragma once

#include <string>

#include "core/data/context.h"
#include "core/data/tensor.h"
#include "core/io/files/input_file.h"

namespace voxscope {

/// A NumPy array of any rank, as it is stored.
Tensor read_npy(InputFile& file, const Context& context = {});

/// The bytes that come before the row-major elements of an array.
std::string npy_header(DType dtype, const Shape& shape);

}  // namespace voxscope
