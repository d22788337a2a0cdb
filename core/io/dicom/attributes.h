#pragma once

#include "core/io/dicom/quantise.h"
#include "core/io/dicom/write.h"
#include "core/io/libraries.h"

// What the files of a written series say. Where a tag comes twice, the later value counts.
namespace voxscope::dicom {

using Attributes = std::vector<libraries::Attribute>;

/// Those of the patient and the study: copied from `file`, or empty but for a new UID if there is none.
Attributes study_attributes(const std::filesystem::path& file);

/// The others that all slices share. `geometry` has right angles.
Attributes series_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality,
                             const Quantiser& quantiser);

/// Those of one slice, but for its pixels.
Attributes slice_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality, Index frame,
                            Index z);

}  // namespace voxscope::dicom
