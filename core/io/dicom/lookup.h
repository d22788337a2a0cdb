#pragma once

#include "core/data/tensor.h"
#include "core/io/dicom/slice.h"

// Tables that stored values are indices into. Indices come as a plane, (1, y, x).
namespace voxscope::dicom {

/// Red, green and blue planes, as uint8 or uint16.
Tensor palette_colours(const Tensor& indices, const SliceFile& file);

/// The values that the file's Modality LUT, or the slice's table of real-world values, gives.
Tensor table_values(const Tensor& indices, const Slice& slice);

/// The type of the slice's pixels once any table is applied.
DType decoded_dtype(const Slice& slice);

}  // namespace voxscope::dicom
