#pragma once

#include "core/io/dicom/encoding.h"
#include "core/io/image_file.h"

namespace voxscope::dicom {

/// The study that an output joins.
struct Study {
  /// Of the patient and the study. A study that is new has only a UID.
  Attributes attributes;
  bool is_new = true;
  std::string uid;
  /// These are of the series that it was read from.
  std::string frame_of_reference;
  Index series_number = 0;
};

/// That of a DICOM file or of the scan in a folder. A new one if the path is empty.
Study study_of(const std::filesystem::path& path, const Context& context);

/// For a file whose own text is beyond ASCII. Others keep the very bytes that the archive knows the patient
/// by.
Study in_utf8(Study study);

/// What every file of a new series in the study has. Its number is the source's plus `offset`.
Attributes filing_attributes(const Study& study, Index offset, std::string_view description);

}  // namespace voxscope::dicom
