#pragma once

#include <optional>
#include <string_view>

#include "core/data/geometry.h"

namespace voxscope::dicom {

/// What is needed of Siemens' private image header, which it calls CSA.
struct SiemensHeader {
  std::optional<double> tile_count;
  /// From each tile to the next.
  std::optional<Vec3> normal;
};

/// Refuses a header that claims more than its bytes hold.
SiemensHeader read_siemens_header(std::string_view bytes);

}  // namespace voxscope::dicom
