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
  /// As FD.
  Dicom& set_doubles(std::uint32_t tag, const Values& values);
  /// Encapsulated pixel data, and the transfer syntax that `file` then states.
  Dicom& set_fragments(const std::string& syntax_uid, const std::vector<std::string>& fragments);
  Dicom& erase(std::uint32_t tag);

  std::string elements() const;
  /// With a preamble and a meta header.
  std::string file() const;

 private:
  std::map<std::uint32_t, std::string> encoded_;
  std::string syntax_ = "1.2.840.10008.1.2.1";
};

/// The image of these files in one folder, and the message with which reading them fails.
Image read_all(const std::vector<Dicom>& files);
std::string error_of_all(const std::vector<Dicom>& files);

/// The first pixel of each slice, frame by frame.
Values first_pixels(const Image& image);

/// Siemens' private header, with these fields and their items.
std::string siemens_header(const std::map<std::string, std::vector<std::string>>& fields);

/// Three sagittal slices of 2 x 1 pixels, 4 mm apart, in a mosaic of 4 x 2 pixels that count up from 0.
/// `normal_x` is the way that they run.
Dicom siemens_mosaic(const std::string& normal_x);

/// Five axial slices of one pixel in a UIH grid of 3 x 2 pixels that count up from 0. They run downwards.
Dicom uih_grid();

/// A segmentation with the segments 1 and 2, whose frames are given by their z and their segment. Its pixels
/// are 3 x 3 and its slices 2 mm apart.
Dicom segmentation(const std::string& type, const std::vector<std::pair<double, int>>& frames,
                   const std::string& pixels);

struct Roi {
  std::string name;
  std::vector<std::vector<Vec3>> contours;
  std::string type = "CLOSED_PLANAR";
};

/// Numbered from 1, and coloured by that number. It cites the series of `Dicom::slice`, and the frame 1.2.9.
Dicom structure_set(const std::vector<Roi>& rois);

/// An axial square.
std::vector<Vec3> square(double low, double high, double z);

/// A file in another transfer syntax, converted by GDCM.
std::string transcoded(const std::string& file, const std::string& syntax_uid);

}  // namespace voxscope::testing
