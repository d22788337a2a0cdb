#pragma once

#include <nifti1.h>

#include <array>
#include <cstdint>
#include <utility>

#include "core/data/dtype.h"
#include "core/data/geometry.h"

// What the header's reader and writer both need to know.
namespace voxscope::nifti {

using Header1 = nifti_1_header;

/// ITK's nifticlib has no NIfTI-2. The fields are named as in NIfTI-1, so one template serves both.
struct [[gnu::packed]] Header2 {
  std::int32_t sizeof_hdr;
  char magic[8];
  std::int16_t datatype, bitpix;
  std::int64_t dim[8];
  double intent_p1, intent_p2, intent_p3;
  double pixdim[8];
  std::int64_t vox_offset;
  double scl_slope, scl_inter, cal_max, cal_min, slice_duration, toffset;
  std::int64_t slice_start, slice_end;
  char descrip[80], aux_file[24];
  std::int32_t qform_code, sform_code;
  double quatern_b, quatern_c, quatern_d, qoffset_x, qoffset_y, qoffset_z;
  double srow_x[4], srow_y[4], srow_z[4];
  std::int32_t slice_code, xyzt_units, intent_code;
  char intent_name[16], dim_info, unused[15];
};

static_assert(sizeof(Header1) == 348 && sizeof(Header2) == 540);

constexpr std::array<std::pair<int, DType>, 10> datatypes{{
    {DT_UINT8, DType::uint8},
    {DT_INT8, DType::int8},
    {DT_UINT16, DType::uint16},
    {DT_INT16, DType::int16},
    {DT_UINT32, DType::uint32},
    {DT_INT32, DType::int32},
    {DT_UINT64, DType::uint64},
    {DT_INT64, DType::int64},
    {DT_FLOAT32, DType::float32},
    {DT_FLOAT64, DType::float64},
}};

/// An origin can be stored only with an orientation. This description says that the orientation is made up.
constexpr char unoriented_mark[] = "Voxscope: orientation unknown";

constexpr double millimetres_per_unit(int units) {
  if (XYZT_TO_SPACE(units) == NIFTI_UNITS_METER) return 1e3;
  return XYZT_TO_SPACE(units) == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

constexpr double seconds_per_unit(int units) {
  if (XYZT_TO_TIME(units) == NIFTI_UNITS_MSEC) return 1e-3;
  return XYZT_TO_TIME(units) == NIFTI_UNITS_USEC ? 1e-6 : 1;
}

/// NIfTI's world is RAS and ours is LPS. The conversion is its own inverse, apart from the scale.
inline Geometry flip_and_scale(Geometry geometry, double scale) {
  const auto convert = [&](Vec3& v) { v = scale * Vec3{0 - v[0], 0 - v[1], v[2]}; };
  for (Vec3& axis : geometry.axes) convert(axis);
  convert(geometry.origin);
  return geometry;
}

}  // namespace voxscope::nifti
