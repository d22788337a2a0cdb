#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/format.h"
#include "core/io/nifti/header.h"
#include "core/io/nifti/layout.h"
#include "core/io/nifti/quaternion.h"

namespace voxscope {
namespace {

using namespace nifti;

bool is_header_size(std::int32_t size) {
  return size == sizeof(Header1) || size == sizeof(Header2);
}

std::string_view unsupported_type_name(int code) {
  if (code == DT_COMPLEX64) return "COMPLEX64";
  if (code == DT_COMPLEX128) return "COMPLEX128";
  if (code == DT_COMPLEX256) return "COMPLEX256";
  if (code == DT_FLOAT128) return "FLOAT128";
  return code == DT_BINARY ? "BINARY" : "UNKNOWN";
}

template <class Header>
class Parser {
 public:
  Parser(std::string_view head, bool swapped) : swapped_(swapped) {
    if (head.size() < sizeof(Header)) {
      fail(ErrorCode::bad_file, "the NIfTI header is truncated: {} bytes expected, {} found", sizeof(Header),
           head.size());
    }
    head.copy(reinterpret_cast<char*>(&header_), sizeof(Header));
  }

  NiftiHeader parse() && {
    const std::string_view magic(header_.magic, 2);
    result_.is_pair = magic != "n+";
    if (magic != "n+" && magic != "ni") keep_analyze_fields();
    read_fields();
    read_shape();
    read_components();
    read_encoding();
    read_geometry();
    return std::move(result_);
  }

 private:
  template <class T>
  T get(T field) const {
    auto bytes = std::bit_cast<std::array<std::byte, sizeof(T)>>(field);
    if (swapped_) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }

  // Analyze 7.5 has other things where NIfTI has its transforms, units and scaling. Programs disagree on what
  // its signs and its scale factor mean.
  void keep_analyze_fields() {
    if (const double scale = get(header_.scl_slope); std::isnormal(scale) && scale != 1) {
      result_.notices.emplace_back(
          NoticeCode::uncertain_values,
          text("the values are as stored; SPM would multiply them by this Analyze header's {:.6g}", scale));
    }
    Header kept{.datatype = header_.datatype};
    kept.vox_offset = header_.vox_offset;
    for (int axis = 0; axis < 8; ++axis) {
      kept.dim[axis] = header_.dim[axis];
      kept.pixdim[axis] = get(std::abs(get(header_.pixdim[axis])));
    }
    header_ = kept;
  }

  void read_fields() {
    ImageInfo& info = result_.info;
    info.nifti = {
        .version = std::is_same_v<Header, Header2> ? 2 : 1,
        .sform_code = std::max<int>(0, get(header_.sform_code)),
        .qform_code = std::max<int>(0, get(header_.qform_code)),
        .units = get(header_.xyzt_units),
        .intent_code = get(header_.intent_code),
        .intent_parameters = {get(header_.intent_p1), get(header_.intent_p2), get(header_.intent_p3)},
        .time_offset = get(header_.toffset),
        .dim_info = header_.dim_info & 63,
        .slice_code = get(header_.slice_code),
        .slice_start = get(header_.slice_start),
        .slice_end = get(header_.slice_end),
        .slice_duration = get(header_.slice_duration),
    };
    const double step = get(header_.pixdim[4]) * seconds_per_unit(info.nifti.units);
    // The other units of a fourth axis are hertz, parts per million and radians per second.
    const bool timed = XYZT_TO_TIME(info.nifti.units) <= NIFTI_UNITS_USEC;
    if (std::isfinite(step) && step > 0) (timed ? info.frame_step : info.nifti.other_step) = step;
    if (info.nifti.intent_code == NIFTI_INTENT_LABEL || info.nifti.intent_code == NIFTI_INTENT_NEURONAME) {
      info.set_kind(Kind::labels, "the header's intent code says so");
    } else if (info.nifti.intent_code >= NIFTI_FIRST_STATCODE &&
               info.nifti.intent_code <= NIFTI_LAST_STATCODE) {
      info.set_kind(Kind::image, "the header says that it is a statistic");
    }
    info.colour = info.nifti.intent_code == NIFTI_INTENT_RGB_VECTOR ||
                  info.nifti.intent_code == NIFTI_INTENT_RGBA_VECTOR;
  }

  void read_shape() {
    const Index rank = get(header_.dim[0]);
    if (rank < 1 || rank > 7) {
      fail(ErrorCode::bad_file, "the header is corrupt: it claims {} axes, and NIfTI has 1 to 7", rank);
    }
    std::array<Index, 8> dim{};
    for (int axis = 1; axis < 8; ++axis) {
      dim[axis] = axis <= rank ? get(header_.dim[axis]) : 1;
      // Many programs write a length of 0 for an axis beyond z that they do not use.
      if (axis > 3 && dim[axis] == 0) dim[axis] = 1;
      if (dim[axis] < 1) {
        fail(ErrorCode::bad_file, "the image is empty or its header is corrupt: axis {} has length {}", axis,
             dim[axis]);
      }
    }
    if (dim[6] > 1 || dim[7] > 1) {
      fail(ErrorCode::bad_file, "it has {} axes; at most 5 are supported: x, y, z, frames and channels",
           rank);
    }
    result_.info.set_shape({dim[4], dim[5], dim[3], dim[2], dim[1]});
    result_.info.colour &= dim[5] == 3 || dim[5] == 4;
  }

  void read_components() {
    ImageInfo& info = result_.info;
    const int intent = info.nifti.intent_code;
    if ((intent == NIFTI_INTENT_DISPVECT || intent == NIFTI_INTENT_VECTOR) &&
        (info.channels == 2 || info.channels == 3)) {
      info.meaning.components = Components::vector;
      info.meaning.basis = intent == NIFTI_INTENT_DISPVECT ? ras_basis : lps_basis;
    }
    if (intent == NIFTI_INTENT_SYMMATRIX && info.channels == 6)
      info.meaning.components = Components::lower_triangle;
    if (intent == NIFTI_INTENT_GENMATRIX && info.channels == 9) info.meaning.components = Components::matrix;
    // Many programs give any image of several channels the vector intent, so that one tells nothing.
    if (info.meaning.is_tensor() || intent == NIFTI_INTENT_DISPVECT)
      info.set_kind(Kind::image, "the header's intent code says so");
  }

  void read_encoding() {
    Encoding& encoding = result_.encoding;
    encoding.byte_order = swapped_ ? std::endian::big : std::endian::little;
    const auto offset = static_cast<double>(get(header_.vox_offset));
    if (!(offset >= 0 && offset < 0x1p53)) {
      fail(ErrorCode::bad_file, "the header is corrupt: the voxels are said to start at byte {}", offset);
    }
    result_.voxel_offset = static_cast<Index>(offset);
    // Some writers leave the offset 0, and put the voxels after the four bytes that announce extensions.
    if (!result_.is_pair && offset < sizeof(Header)) result_.voxel_offset = sizeof(Header) + 4;

    const int code = get(header_.datatype);
    if ((code == DT_RGB24 || code == DT_RGBA32) && result_.info.channels == 1) {
      result_.info.channels = code == DT_RGB24 ? 3 : 4;
      result_.info.colour = true;
      result_.order = ChannelOrder::within_voxels;
      return;
    }
    const auto* type = std::ranges::find(datatypes, code, &std::pair<int, DType>::first);
    if (type == datatypes.end()) {
      fail(ErrorCode::bad_file, "the data type {} (code {}) is not supported; store real numbers or RGB",
           unsupported_type_name(code), code);
    }
    encoding.dtype = type->second;
    const double slope = get(header_.scl_slope);
    const double intercept = get(header_.scl_inter);
    if (std::isfinite(slope) && slope != 0) {
      encoding.slope = slope;
      encoding.intercept = std::isfinite(intercept) ? intercept : 0;
    }
  }

  // Axes beyond the rank often hold 0, which is no fault.
  double pixdim(int axis) const {
    const double value = get(header_.pixdim[axis + 1]);
    return result_.info.size[axis] == 1 && !(std::isfinite(value) && value > 0) ? 1 : value;
  }

  Geometry from_pixdim() const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!std::isfinite(pixdim(axis)) || pixdim(axis) <= 0) {
        fail(ErrorCode::bad_file, "the spacing along {} (pixdim) is {}; it must be finite and above 0",
             "xyz"[axis], pixdim(axis));
      }
    }
    return Geometry{}.sampled({}, {pixdim(0), pixdim(1), pixdim(2)});
  }

  Geometry from_sform() const {
    const auto column = [&](int i) {
      return Vec3{get(header_.srow_x[i]), get(header_.srow_y[i]), get(header_.srow_z[i])};
    };
    Geometry geometry{.axes = {column(0), column(1), column(2)}, .origin = column(3)};
    if (result_.info.size[2] == 1 && length(geometry.axes[2]) == 0 && length(geometry.axes[0]) > 0) {
      geometry.axes[2] = normalized(cross(geometry.axes[0], geometry.axes[1]));
    }
    return geometry;
  }

  Geometry from_qform() const {
    const Quaternion rotation{{get(header_.quatern_b), get(header_.quatern_c), get(header_.quatern_d)},
                              get(header_.pixdim[0]) < 0};
    const Geometry unit{.axes = unit_axes_of(rotation),
                        .origin = {get(header_.qoffset_x), get(header_.qoffset_y), get(header_.qoffset_z)}};
    return unit.sampled({}, from_pixdim().spacing());
  }

  void compare_with_qform(const Geometry& sform, double millimetres) {
    ImageInfo& info = result_.info;
    try {
      const double shift = millimetres * largest_shift(sform, from_qform(), to_vec3(info.size));
      // A quaternion in float32 is coarse near a half turn.
      if (shift <= 0.1 * millimetres * std::ranges::min(sform.spacing())) return;
      result_.notices.emplace_back(
          NoticeCode::uncertain_geometry,
          text("the header's sform and qform disagree by up to {:.3g} mm; the sform is used", shift));
    } catch (const Error& error) {
      result_.notices.emplace_back(NoticeCode::uncertain_geometry,
                                   text("{}; the sform's spacing is used", error.what()));
    }
    // An output's qform repeats the sform, so it must not claim the old qform's space.
    info.nifti.qform_code = info.nifti.sform_code;
  }

  void read_geometry() {
    ImageInfo& info = result_.info;
    const double millimetres = millimetres_per_unit(info.nifti.units);
    if (info.nifti.sform_code > 0 && info.nifti.qform_code > 0 && from_sform().spacing() == Vec3{}) {
      result_.notices.emplace_back(NoticeCode::uncertain_geometry,
                                   "the header's sform is empty, so the qform is used");
      info.nifti.sform_code = 0;
    }
    if (info.nifti.sform_code > 0) {
      const Geometry sform = from_sform();
      within("sform", [&] { check_geometry(sform); });
      if (info.nifti.qform_code > 0) compare_with_qform(sform, millimetres);
      info.geometry = flip_and_scale(sform, millimetres);
    } else if (info.nifti.qform_code > 0) {
      info.geometry = flip_and_scale(from_qform(), millimetres);
    } else {
      info.geometry = from_pixdim().sampled({}, {millimetres, millimetres, millimetres});
    }
    info.oriented = (info.nifti.sform_code > 0 || info.nifti.qform_code > 0) &&
                    std::memcmp(header_.descrip, unoriented_mark, sizeof unoriented_mark) != 0;
    if (!info.oriented) result_.notices.push_back(no_orientation());
  }

  Header header_{};
  bool swapped_;
  NiftiHeader result_;
};

}  // namespace

bool starts_as_nifti(std::string_view head) {
  const auto field = integer_at<std::int32_t>(head, 0);
  return is_header_size(field) || is_header_size(std::byteswap(field));
}

NiftiHeader parse_nifti_header(std::string_view head) {
  const auto field = integer_at<std::int32_t>(head, 0);
  const bool swapped = !is_header_size(field);
  if ((swapped ? std::byteswap(field) : field) == sizeof(Header1))
    return Parser<Header1>(head, swapped).parse();
  return Parser<Header2>(head, swapped).parse();
}

}  // namespace voxscope
