#pragma once

#include "core/io/dicom/quantise.h"
#include "core/io/dicom/study.h"

// What the files of a written series say.
namespace voxscope::dicom {

/// PET's term for a unit, or NONE.
std::string_view pet_units(std::string_view unit);

/// Those that all slices share. `geometry` has right angles.
Attributes series_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality,
                             const Study& study);
Attributes value_attributes(const ImageInfo& info, Modality modality, const Quantiser& quantiser,
                            const ValueRange& range);

/// Those of one slice, but for its pixels.
Attributes slice_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality, Index frame,
                            Index z);

}  // namespace voxscope::dicom
