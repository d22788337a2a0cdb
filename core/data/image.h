#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/data/dtype.h"
#include "core/data/error.h"
#include "core/data/geometry.h"
#include "core/data/tensor.h"

namespace [[gnu::visibility("default")]] voxscope {

/// Red, green, blue and alpha.
using Rgba = std::array<std::uint8_t, 4>;

/// One named structure of a label map.
struct Segment {
  std::string name;
  double label = 1;
  /// The channel that holds it. Segments that overlap are in different ones.
  Index layer = 0;
  /// Red, green and blue from 0 to 1.
  std::optional<Vec3> colour;
  /// What 3D Slicer knows it by, and its coded anatomy in Slicer's notation. Either may be empty.
  std::string id;
  std::string terminology;
};

/// Values that stand for no measurement, such as the corners outside a CT's circle.
struct Padding {
  /// What is written where a result has no data.
  double value = 0;
  /// The values that count as padding, `value` among them.
  double low = value;
  double high = value;

  bool covers(double number) const { return number >= low && number <= high; }
};

/// How one frame of a diffusion series was weighted.
struct Gradient {
  /// In s/mm².
  double b_value = 0;
  /// In LPS, so it holds on any grid. A unit vector, or zero.
  Vec3 direction{};
};

/// What the channels of a voxel make together.
enum class Components {
  unrelated,
  vector,
  lower_triangle,   ///< A symmetric tensor as NIfTI has it: xx, xy, yy, xz, yz, zz.
  upper_triangle,   ///< As NRRD and ITK have it: xx, xy, xz, yy, yz, zz.
  masked_triangle,  ///< A confidence, and then the upper triangle.
  matrix,           ///< All nine, row by row.
};

/// The LPS direction of the x, y and z that components refer to.
using Basis = std::array<Vec3, 3>;
constexpr Basis lps_basis{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr Basis ras_basis{{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};

/// What is known of an image's values. It goes from the reader to the writer through every filter that keeps
/// the quantity, and any other filter starts it afresh.
struct Meaning {
  /// Such as "HU" or "Gy", or empty. A reader takes it from a list, since a header's text can name a patient.
  std::string unit;
  /// What lies outside the subject: one value, or one for each channel. Empty until that is decided.
  std::vector<double> background;
  std::optional<Padding> padding;
  /// False only where that is known, which saves looking for NaN.
  bool may_have_nan = true;
  /// The step between the values that the file could store, if it stored integers with a slope. Otherwise 0.
  double value_step = 0;
  /// The centre and the width of the values that the file asks a viewer to show.
  std::optional<std::array<double, 2>> window;

  std::vector<Segment> segments;
  /// The colour of each label from 0 on.
  std::vector<Rgba> palette;

  Components components = Components::unrelated;
  /// Absent if the file does not say.
  std::optional<Basis> basis;
  /// One for each frame, or none.
  std::vector<Gradient> gradients;

  double background_of(Index channel) const;
  bool is_tensor() const { return components > Components::vector; }
  /// Null if there is none.
  const Segment* segment(double label, Index layer) const;
};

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

/// Whose millimetres a geometry is in, as DICOM knows it.
struct FrameOfReference {
  /// Empty if the file names none. It leads to a patient, so no message shows it.
  std::string uid;
  /// A step has moved the anatomy out of its file's frame.
  bool moved = false;
  /// The image means nothing on a scan of another frame, as with contours.
  bool binding = false;
};

/// The axes that an image had as a bare array.
struct ArrayAxes {
  /// One from "tczyx" for each, slowest first. Empty for an image that was no bare array.
  std::string letters;
  /// False if they were only taken from the array's rank.
  bool stated = false;
  /// There are four, and nothing says whether the second holds slices or channels.
  bool in_doubt = false;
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
  /// It was read from a PNG, JPEG or BMP file, which shows a slice upright and not as that is stored.
  bool is_picture = false;
  /// Seconds from one frame to the next, or 0 if unknown.
  double frame_step = 0;
  Kind kind = Kind::image;
  /// Why it is of that kind, as a phrase for the user. Empty until that is decided.
  std::string kind_reason;
  /// False if the voxels fit both kinds. `kind` is then the likelier, and no result may depend on it.
  bool kind_certain = true;
  /// The user gave the kind, and so takes any vectors or tensors as plain numbers.
  bool kind_stated = false;
  /// The user or the header gave the kind, so it is no guess.
  bool kind_declared = false;
  Meaning meaning;
  /// The grid that the file had, whatever filters have done since.
  std::optional<Grid> stored_grid;
  FrameOfReference frame_of_reference;
  /// DICOM's term for what measured it, such as "PT", from a list. Empty for other formats.
  std::string modality;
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
  Notices notices;
};

std::string name(Kind kind);

/// "labels, because its values are true and false".
std::string describe_kind(const ImageInfo& info);

/// The kind, for a result that depends on it. Asks for it to be stated if it is not certain.
Kind certain_kind(const ImageInfo& info);

/// Refuses to lay contours on a scan of another frame of reference. Either may be the contours.
void require_same_frame(const ImageInfo& a, const ImageInfo& b);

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

/// What a file does not say itself, or says wrongly.
struct ReadOptions {
  /// One letter from "tczyx" for each axis of a bare array, slowest first. Empty: by its rank.
  std::string axes;
  /// Which image of several to read, such as a series in a DICOM folder. Empty: the only one.
  std::string member;
  /// With both of these, the file is read as bare little-endian elements. Slowest axis first.
  Shape raw_shape;
  std::optional<DType> raw_dtype;
  /// Overrides what the file says and what its voxels look like. A picture with a palette then gives its
  /// indices as labels, or its colours as an image.
  std::optional<Kind> kind;
  /// The type that an array's elements really have, if their bits were saved as another of that width.
  std::optional<DType> bits_of;
  /// An accelerator's layout that an array is stored in, such as NC1HWC0, and its shape without the padding.
  std::string stored_layout;
  Shape true_shape;
  /// Four axes from a framework's file are N, C, H and W, since no verdict depends on it, and no fraction is
  /// rounded.
  bool for_comparing = false;
  /// A PET series gives body-weight SUV, and anything else is refused.
  bool suv = false;

  bool operator==(const ReadOptions&) const = default;
};

}  // namespace voxscope
