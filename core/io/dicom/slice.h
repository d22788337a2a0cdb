#pragma once

#include <memory>
#include <optional>

#include "core/data/meaning.h"
#include "core/io/dicom/data_set.h"

namespace voxscope::dicom {

enum class Codec { none, rle, jpeg, jpeg_lossless, jpeg_ls, jpeg_2000 };
enum class Colours { grey, inverted_grey, palette, rgb, ycbcr, ycbcr_422 };

/// A DICOM file that holds an image, and how its pixels are stored.
struct SliceFile {
  std::filesystem::path path;
  DataSet data;
  Codec codec = Codec::none;
  Colours colours = Colours::grey;
  Index rows = 0;
  Index columns = 0;
  Index samples = 1;
  DType dtype = DType::uint8;

  /// Of a decoded frame: (y, x, samples).
  Shape shape() const { return {rows, columns, samples}; }
  Index channels() const { return colours == Colours::palette ? 3 : samples; }
  /// A table takes the place of the slope and intercept.
  bool has_modality_lut() const {
    return (colours == Colours::grey || colours == Colours::inverted_grey) &&
           data.shared.values.contains(Tag::lut_descriptor);
  }
  /// Only a table changes the type. Its descriptor's third number is the depth of its entries.
  DType decoded_dtype() const {
    if (colours != Colours::palette && !has_modality_lut()) return dtype;
    const Tag descriptor = has_modality_lut() ? Tag::lut_descriptor : Tag::palette_descriptor;
    return data.shared.word(descriptor, 0, 2) > 8 ? DType::uint16 : DType::uint8;
  }
  bool is_ycbcr() const { return colours == Colours::ycbcr || colours == Colours::ycbcr_422; }
  bool is_planar() const { return samples > 1 && data.shared.word(Tag::planar_configuration, 0) == 1; }
};

/// One frame of a file, and where it lies.
struct Slice {
  std::shared_ptr<const SliceFile> file;
  Index frame = 0;
  std::vector<Span> bytes;

  std::optional<Vec3> position;
  /// Unit vectors along a row and down a column.
  std::optional<std::array<Vec3, 2>> orientation;
  /// Along x and y.
  std::optional<std::array<double, 2>> pixel_spacing;
  double thickness = 1;
  double slope = 1;
  double intercept = 0;
  /// Of the values after the slope and intercept.
  std::optional<Padding> padding;
  std::string_view unit;
  /// Orders the slices that share a position: by time, then echo, then as they were numbered.
  std::array<double, 4> sequence{};

  std::string file_name() const { return file->path.filename().string(); }
};

/// Refuses what cannot be decoded, and pixel data too short for the frames that the header claims.
std::vector<Slice> slices_of(const std::filesystem::path& path, DataSet data);

}  // namespace voxscope::dicom
