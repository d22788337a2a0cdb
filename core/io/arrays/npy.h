#pragma once

#include <string>

#include "core/io/tensors/stored_tensor.h"

namespace voxscope {

/// Describes an array from its header. `read_text` gives so many more bytes.
StoredTensor parse_npy_header(const std::function<std::string(Index count)>& read_text);

/// A NumPy array of any rank, as it is stored.
Tensor read_npy(InputFile& file, const Context& context = {});

/// The bytes that come before the row-major elements of an array.
std::string npy_header(DType dtype, const Shape& shape);

}  // namespace voxscope
