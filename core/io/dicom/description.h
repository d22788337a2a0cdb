#pragma once

#include "core/io/dicom/stack.h"

// What the headers say of the values: their kind, unit, background and padding.
namespace voxscope::dicom {

/// After the slice's slope and intercept.
std::optional<Padding> padding_of(const Slice& slice);

/// Sets the slice's slope and intercept or table, its unit and its padding.
void read_scaling(Slice& slice);

/// Fills in the kind and the meaning of a stack whose slices are in place.
void describe_values(Stack& stack);

}  // namespace voxscope::dicom
