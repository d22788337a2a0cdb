#pragma once

#include <string>
#include <string_view>

namespace voxscope::dicom {

/// Text in a Specific Character Set (0008,0005). Controls, and bytes that are no letter, become question
/// marks.
std::string as_utf8(std::string_view bytes, std::string_view character_set);

}  // namespace voxscope::dicom
