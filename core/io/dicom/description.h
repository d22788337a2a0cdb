#pragma once

#include "core/io/dicom/stack.h"

// What the headers say of the values: their kind, unit, background and padding.
namespace voxscope::dicom {

/// From a fixed list, since a header's text can name a patient. Empty if it is not known.
std::string_view unit_of(const Elements& elements);

/// The slice's padding, after its slope and intercept.
std::optional<Padding> padding_of(const Slice& slice);

/// Fills in the kind and the meaning of a stack whose slices are in place.
void describe_values(Stack& stack);

}  // namespace voxscope::dicom
