#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/data/geometry.h"
#include "core/data/meaning.h"
#include "core/data/tensor.h"

namespace voxscope {

enum class Kind { image, labels };

/// What a NIfTI header says beyond the geometry, carried through to the output. Numbers only: a header's
/// free text can name a patient.
struct NiftiFields {
  int version = 0;  ///< 1 or 2, or 0 for an image from another format.
  int sform_code = 1;
  int qform_code = 1;
  int units = 10;  ///< Millimetres and seconds.
  int intent_code = 0;
  std::array<double, 3> intent_parameters{};
  double time_offset = 0;  ///< In the header's own unit.
  double other_step = 0;   ///< Of a fourth axis that is no time, such as one in hertz.
  /// The frequency, phase and slice axes, and when each slice was taken. They describe the stored grid.
  int dim_info = 0;
  int slice_code = 0;
  Index slice_start = 0;
  Index slice_end = 0;
  double slice_duration = 0;
};

struct Grid {
  Index3 size{1, 1, 1};
  Geometry geometry;
};

/// The axes that an image had as a bare array.
struct ArrayAxes {
  /// One from "tczyx" for each, slowest first. Empty for an image that was no bare array.
  std::string letters;
  /// False if they were only taken from the array's rank.
  bool stated = false;
};

/// Everything about an image but its voxels.
struct ImageInfo {
  Index3 size{1, 1, 1};
  Index frames = 1;
  Index channels = 1;
  DType dtype = DType::float32;
  Geometry geometry;
  /// False when the file does not say how the patient lay. No view or output then names a side.
  bool oriented = false;
  /// False when the file gives no spacing, so that millimetres stand for its pixels and are no loss to drop.
  bool has_spacing = true;
  /// The channels are grey and alpha, RGB or RGBA.
  bool colour = false;
  /// Low values are meant to be shown white, as in a MONOCHROME1 radiograph. For display only.
  bool inverted = false;
  /// Seconds from one frame to the next, or 0 if unknown.
  double frame_step = 0;
  Kind kind = Kind::image;
  /// Why it is of that kind, as a phrase for the user. Empty until that is decided.
  std::string kind_reason;
  /// False if the voxels fit both kinds. `kind` is then the likelier, and no result may depend on it.
  bool kind_certain = true;
  /// The user gave the kind, and so takes any vectors or tensors as plain numbers.
  bool kind_stated = false;
  Meaning meaning;
  /// The grid that the file had, whatever filters have done since.
  std::optional<Grid> stored_grid;
  NiftiFields nifti;
  ArrayAxes array_axes;

  /// The extent of each ImageAxis.
  Shape shape() const { return {frames, channels, size[2], size[1], size[0]}; }
  void set_shape(const Shape& extents);
  Region region() const { return whole(shape()); }
  double byte_size() const;
  Grid grid() const { return {size, geometry}; }
  bool has_alpha() const { return colour && channels % 2 == 0; }
  /// Whether any voxel may be NaN or padding.
  bool may_lack_data() const { return meaning.padding || (is_floating(dtype) && meaning.may_have_nan); }
  /// What the user says that it is, whatever was recognised.
  void state_kind(Kind stated);
  void set_kind(Kind decided, std::string reason, bool certain = true);
};

struct Image {
  ImageInfo info;
  /// Of shape `info.shape()`, with any strides.
  Tensor voxels;
  /// What the user should know about how the file was read.
  std::vector<std::string> warnings;
};

std::string name(Kind kind);

/// "labels, because its values are true and false".
std::string describe_kind(const ImageInfo& info);

/// The kind, for a result that depends on it. Asks for it to be stated if it is not certain.
Kind certain_kind(const ImageInfo& info);

/// "181 x 217 x 181", leaving out a z of 1.
std::string describe_size(const Index3& size);

/// "181 x 217 x 181, 1 x 1 x 1 mm, uint8".
std::string describe_grid(const ImageInfo& info);

/// "1 x 1 x 2.5 mm", leaving out z for a 2D image.
std::string describe_spacing(const ImageInfo& info);

/// The size of a filter's result, from whole numbers that may be absurd. An axis has at most 2^24 voxels.
Index3 result_size(const Vec3& size);

/// Refuses a result of more than a terabyte, which is a slip of the finger. Call it before allocating
/// anything for one.
void require_room_for(const ImageInfo& result);

Vec3 to_vec3(const Index3& index);

/// An image of 1 mm voxels with no orientation, from a tensor with the five image axes.
Image image_of(Tensor voxels);

}  // namespace voxscope
