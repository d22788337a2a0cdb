#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/io/nifti/header.h"
#include "core/io/nifti/layout.h"
#include "core/io/nifti/quaternion.h"
#include "core/io/properties.h"

namespace voxscope {
namespace {

using namespace nifti;

template <class Header>
void set_shape(Header& header, const ImageInfo& info, DType dtype) {
  const bool interleaved = nifti_channel_order(info, dtype) == ChannelOrder::within_voxels;
  const Index components = interleaved ? 1 : info.channels;
  const Index rank = components > 1 ? 5 : (info.frames > 1 ? 4 : 3);
  const std::array<Index, 8> dim{rank, info.size[0], info.size[1], info.size[2], info.frames, components, 1,
                                 1};
  for (int axis = 0; axis < 8; ++axis) {
    header.dim[axis] = dim[axis];
    header.pixdim[axis] = 1;
  }
  header.datatype = std::ranges::find(datatypes, dtype, &std::pair<int, DType>::second)->first;
  if (interleaved) header.datatype = info.channels == 3 ? DT_RGB24 : DT_RGBA32;
  header.bitpix = 8 * size_of(dtype) * info.channels / components;
  header.scl_slope = 1;
}

int intent_code(const ImageInfo& info, DType dtype) {
  const int code = info.nifti.intent_code;
  if (nifti_channel_order(info, dtype) == ChannelOrder::within_voxels) return NIFTI_INTENT_NONE;
  if (info.colour && info.channels == 3) return NIFTI_INTENT_RGB_VECTOR;
  if (info.colour && info.channels == 4) return NIFTI_INTENT_RGBA_VECTOR;
  if (info.meaning.components == Components::lower_triangle) return NIFTI_INTENT_SYMMATRIX;
  if (info.meaning.components == Components::matrix) return NIFTI_INTENT_GENMATRIX;
  if (code == NIFTI_INTENT_LABEL || code == NIFTI_INTENT_NEURONAME) {
    return info.kind == Kind::labels ? code : NIFTI_INTENT_NONE;
  }
  if (has(info, Property::segments) && info.channels == 1) return NIFTI_INTENT_LABEL;
  // Without an intent, ITK reads the channels as a fifth spatial axis.
  return code == NIFTI_INTENT_NONE && info.channels > 1 ? NIFTI_INTENT_VECTOR : code;
}

template <class Header>
void set_qform(Header& header, const Geometry& ras) {
  const auto [bcd, left_handed] = quaternion_of(ras.axes);
  header.quatern_b = bcd[0];
  header.quatern_c = bcd[1];
  header.quatern_d = bcd[2];
  header.pixdim[0] = left_handed ? -1 : 1;
  header.qoffset_x = ras.origin[0];
  header.qoffset_y = ras.origin[1];
  header.qoffset_z = ras.origin[2];
}

template <class Header>
void set_geometry(Header& header, const ImageInfo& info) {
  // ITK refuses a header with the least shear.
  const Geometry ras = flip_and_scale(info.geometry.without_rounding_shear(to_vec3(info.size)),
                                      1 / millimetres_per_unit(info.nifti.units));
  for (int axis = 0; axis < 3; ++axis) header.pixdim[axis + 1] = ras.spacing()[axis];

  const bool no_forms = info.nifti.sform_code == 0 && info.nifti.qform_code == 0;
  if (no_forms && info.geometry == Geometry{}.sampled({}, info.geometry.spacing())) return;
  if (!info.oriented) std::memcpy(header.descrip, unoriented_mark, sizeof unoriented_mark);

  for (int column = 0; column < 4; ++column) {
    const Vec3& v = column < 3 ? ras.axes[column] : ras.origin;
    header.srow_x[column] = v[0];
    header.srow_y[column] = v[1];
    header.srow_z[column] = v[2];
  }
  header.sform_code = no_forms ? NIFTI_XFORM_ALIGNED_ANAT : info.nifti.sform_code;
  // A qform cannot hold shear, and a reader that preferred it would move the anatomy.
  if (ras.is_sheared()) {
    if (header.sform_code == 0) header.sform_code = info.nifti.qform_code;
    return;
  }
  header.qform_code = no_forms ? NIFTI_XFORM_ALIGNED_ANAT : info.nifti.qform_code;
  set_qform(header, ras);
}

// The axis of the image that runs along one of the stored grid.
std::optional<int> axis_along(const ImageInfo& info, int stored_axis) {
  const Vec3 stored = normalized(info.stored_grid.value_or(info.grid()).geometry.axes[stored_axis]);
  for (int axis = 0; axis < 3; ++axis) {
    if (length(cross(stored, normalized(info.geometry.axes[axis]))) < 1e-3) return axis;
  }
  return std::nullopt;
}

template <class Header>
void set_acquisition(Header& header, const ImageInfo& info) {
  const NiftiFields& fields = info.nifti;
  const bool same_slices = has_same_slices(info);
  // Two bits each for the frequency, phase and slice axes, counted from 1.
  for (const int shift : {0, 2, 4}) {
    const int stored = fields.dim_info >> shift & 3;
    if (stored > 0 && (shift < 4 || same_slices))
      header.dim_info |= (axis_along(info, stored - 1).value_or(-1) + 1) << shift;
  }
  if (!same_slices) return;
  header.slice_code = fields.slice_code;
  header.slice_start = fields.slice_start;
  header.slice_end = fields.slice_end;
  header.slice_duration = fields.slice_duration;
}

template <class Header>
std::string encode(const ImageInfo& info, DType dtype, std::string_view magic) {
  Header header{};
  header.sizeof_hdr = sizeof(Header);
  std::ranges::copy(magic, header.magic);
  header.vox_offset = sizeof(Header) + 4;
  set_shape(header, info, dtype);
  set_geometry(header, info);

  const NiftiFields& fields = info.nifti;
  header.xyzt_units = fields.units | (XYZT_TO_SPACE(fields.units) == 0 ? NIFTI_UNITS_MM : 0);
  header.pixdim[4] =
      fields.other_step > 0 ? fields.other_step : info.frame_step / seconds_per_unit(fields.units);
  header.toffset = fields.time_offset;
  header.intent_code = intent_code(info, dtype);
  header.intent_p1 = fields.intent_parameters[0];
  header.intent_p2 = fields.intent_parameters[1];
  header.intent_p3 = fields.intent_parameters[2];
  if (info.meaning.components == Components::lower_triangle || info.meaning.components == Components::matrix)
    header.intent_p1 = 3;
  if (info.meaning.components == Components::matrix) header.intent_p2 = 3;
  set_acquisition(header, info);

  std::string bytes(sizeof(Header) + 4, '\0');
  std::memcpy(bytes.data(), &header, sizeof(Header));
  return bytes;
}

}  // namespace

bool has_same_slices(const ImageInfo& info) {
  const Grid stored = info.stored_grid.value_or(info.grid());
  const int stated = info.nifti.dim_info >> 4;
  const int across = stated > 0 ? stated - 1 : 2;
  const std::optional<int> axis = stated > 0 ? axis_along(info, across) : 2;
  if (!axis || info.size[*axis] != stored.size[across]) return false;
  const Geometry map = index_map(stored.geometry, info.geometry);
  double drift = std::abs(map.origin[across]);
  for (int along = 0; along < 3; ++along)
    drift += std::abs(map.axes[along][across] - (along == *axis ? 1 : 0)) *
             static_cast<double>(info.size[along] - 1);
  return drift < 0.01;
}

ChannelOrder nifti_channel_order(const ImageInfo& info, DType dtype) {
  const bool rgb = info.colour && info.channels >= 3 && dtype == DType::uint8;
  return rgb ? ChannelOrder::within_voxels : ChannelOrder::around_frames;
}

std::string encode_nifti_header(const ImageInfo& info, DType dtype) {
  using std::string_view_literals::operator""sv;
  if (info.nifti.version == 2 || std::ranges::max(info.shape()) > std::numeric_limits<std::int16_t>::max()) {
    return encode<Header2>(info, dtype, "n+2\0\r\n\x1a\n"sv);
  }
  return encode<Header1>(info, dtype, "n+1"sv);
}

}  // namespace voxscope
