#pragma once

#include <memory>
#include <optional>

#include "core/data/image.h"
#include "core/io/dicom/data_set.h"
#include "core/io/dicom/identity.h"

namespace voxscope::dicom {

/// `none` has no fragments, and `plain` has one of uncompressed pixels for each frame.
enum class Codec { none, plain, deflate, rle, jpeg, jpeg_ls, jpeg_2000 };
enum class Colours { grey, inverted_grey, palette, rgb, ycbcr, ycbcr_422 };

/// A DICOM file that holds an image, and how its pixels are stored.
struct SliceFile {
  std::filesystem::path path;
  std::shared_ptr<const DataSet> data;
  Codec codec = Codec::none;
  Colours colours = Colours::grey;
  Index frames = 1;
  Index rows = 0;
  Index columns = 0;
  Index samples = 1;
  DType dtype = DType::uint8;
  /// A pixel takes one bit, and is a uint8 once it is decoded.
  bool one_bit = false;

  const Elements& elements() const { return data->shared; }
  std::string name() const { return path.filename().string(); }
  /// Of a decoded frame: (y, x, samples).
  Shape shape() const { return {rows, columns, samples}; }
  Index channels() const { return colours == Colours::palette ? 3 : samples; }
  /// Of a frame that is not compressed.
  Index frame_bytes() const {
    const Index count =
        rows * columns * (colours == Colours::ycbcr_422 && codec == Codec::none ? 2 : samples);
    return one_bit ? divide_up(count, 8) : count * size_of(dtype);
  }
  /// A table takes the place of the slope and intercept.
  bool has_modality_lut() const { return channels() == 1 && elements().has(Tag::lut_descriptor); }
  bool is_signed() const { return elements().word(Tag::pixel_representation, 0) == 1; }
  bool is_ycbcr() const { return colours == Colours::ycbcr || colours == Colours::ycbcr_422; }
  bool is_planar() const { return samples > 1 && elements().word(Tag::planar_configuration, 0) == 1; }
};

/// One frame of a file or one tile of a mosaic: what it is, and where it lies.
struct Slice {
  std::shared_ptr<const SliceFile> file;
  /// The frame's, which `file` owns.
  const Elements* elements = nullptr;
  Index frame = 0;
  std::vector<Span> bytes;
  /// Frames of single bits need not start at a byte.
  int first_bit = 0;
  /// The part of the frame that it takes: its size, and how many pixels come before its first.
  Index rows = 0;
  Index columns = 0;
  Index first_pixel = 0;
  /// Its rows are stored in the reverse of the order that its header states.
  bool upside_down = false;

  std::optional<Vec3> position;
  /// Unit vectors along a row and down a column.
  std::optional<std::array<Vec3, 2>> orientation;
  /// Along x and y.
  std::optional<std::array<double, 2>> pixel_spacing;
  double thickness = 1;
  /// What the user should know of the above. Literals.
  Notices notices;

  double slope = 1;
  double intercept = 0;
  /// The Real World Value Mapping that applies, if it is a table.
  const Elements* value_table = nullptr;
  /// Of the values after the slope and intercept.
  std::optional<Padding> padding;
  std::string_view unit;

  Identity identity;

  std::string file_name() const { return file->name(); }
  bool is_placed() const { return position && orientation; }
  bool is_tile() const { return columns != file->columns; }
  Vec3 normal() const {
    return orientation ? normalized(cross(orientation->front(), orientation->back())) : Vec3{0, 0, 1};
  }
};

/// Refuses what cannot be decoded, and pixel data too short for the frames that the header claims.
std::vector<Slice> slices_of(const std::filesystem::path& path, std::shared_ptr<const DataSet> data);

}  // namespace voxscope::dicom
