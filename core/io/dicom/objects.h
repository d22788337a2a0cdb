#pragma once

#include "core/io/dicom/elements.h"

// What kind of object a DICOM file holds.
namespace voxscope::dicom {

/// Empty if the file was cut before it said.
std::string_view sop_class_of(const Elements& elements);

bool is_capture(const Elements& elements);
bool is_segmentation(const Elements& elements);
bool is_structure_set(const Elements& elements);
/// A DICOMDIR.
bool is_index(const Elements& elements);

/// Whether a file of this class that lacks pixels has lost them. Spectra and vendors' own objects have Rows
/// too.
bool should_have_pixels(const Elements& elements);

/// Says what a file without pixels is, and what reads it.
[[noreturn]] void refuse_object(const Elements& elements);

}  // namespace voxscope::dicom
