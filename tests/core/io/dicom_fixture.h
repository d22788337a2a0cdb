#pragma once

#include <map>

#include "peers.h"

namespace voxscope::testing {

/// A DICOM data set, encoded here from the standard.
class Dicom {
 public:
  static constexpr std::uint32_t position = 0x0020'0032, orientation = 0x0020'0037,
                                 pixel_spacing = 0x0028'0030, series = 0x0020'000e, slope = 0x0028'1053,
                                 intercept = 0x0028'1052, photometric = 0x0028'0004, frames = 0x0028'0008,
                                 pixel_data = 0x7fe0'0010;

  /// An axial int16 CT slice of 3 x 2 pixels that count up from `first`, with a patient's details.
  static Dicom slice(int number, double z, double first = 0);

  Dicom& set(std::uint32_t tag, const std::string& type, std::string value);
  Dicom& set_word(std::uint32_t tag, int value);
  /// Of undefined length, or of a length that is given.
  Dicom& set_items(std::uint32_t tag, const std::vector<Dicom>& items, bool delimited = true);
  Dicom& set_pixels(const Values& values, DType dtype, int rows, int columns, int samples = 1);
  Dicom& erase(std::uint32_t tag);

  std::string elements() const;
  /// With a preamble and a meta header.
  std::string file() const;

 private:
  std::map<std::uint32_t, std::string> encoded_;
};

/// A file in another transfer syntax, converted by GDCM.
std::string transcoded(const std::string& file, const std::string& syntax_uid);

}  // namespace voxscope::testing
