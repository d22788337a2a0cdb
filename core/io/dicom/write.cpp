#include "core/io/dicom/write.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/data/error.h"
#include "core/io/dicom/attributes.h"
#include "core/io/dicom/data_set.h"
#include "core/io/dicom/output_folder.h"

namespace voxscope::dicom {
namespace {

constexpr Index max_side = 65'535;
constexpr Index max_area = Index{1} << 30;

Modality modality_of(const ImageInfo& info) {
  const std::string& unit = info.meaning.unit;
  const std::string own = !info.modality.empty()              ? info.modality
                          : unit == "HU"                      ? "CT"
                          : unit == "Bq/ml" || unit == "g/ml" ? "PT"
                          : unit == "Gy"                      ? "RTDOSE"
                                                              : "MR";
  if (own == "CT" || own == "MR" || own == "PT")
    return own == "CT" ? Modality::ct : own == "MR" ? Modality::mr : Modality::pt;
  fail(ErrorCode::bad_argument,
       "the image is {}, and a series can only be CT, MR or PT; save as .nii.gz, or pass it off as one with "
       "{}",
       own, option("modality"));
}

void require_storable(const ImageInfo& info, Modality modality) {
  // Its Image Index has 16 bits.
  const Index max_slices = modality == Modality::pt ? max_side : max_frames;
  if (is_complex(info.dtype)) refuse_complex(info.dtype);
  if (info.channels > 1)
    fail(ErrorCode::bad_argument, "a DICOM series cannot hold {} channels; save as .nii.gz", info.channels);
  if (!info.oriented) {
    fail(ErrorCode::bad_argument,
         "DICOM names the patient's sides, and this image has no orientation; give it one with convert and "
         "{}, or save as .nii.gz",
         option("geometry", "FILE"));
  }
  if (info.geometry.is_sheared()) {
    fail(ErrorCode::bad_argument,
         "a DICOM series needs axes at right angles, and this image is sheared; straighten it first with "
         "resample and {}",
         option("straighten"));
  }
  if (std::max(info.size[0], info.size[1]) > max_side || info.size[0] * info.size[1] > max_area ||
      info.size[2] * info.frames > max_slices) {
    fail(ErrorCode::too_large,
         "a DICOM series may have {} slices of {} pixels a side and 2^30 in all, and this has {} of {} x {}; "
         "save as .nii.gz",
         max_slices, max_side, info.size[2] * info.frames, info.size[0], info.size[1]);
  }
}

// The pixel data of a contiguous slice. Raises `largest_error` to what storing it costs.
std::string pixel_bytes(const Tensor& slice, const Quantiser& quantiser, double& largest_error) {
  std::string bytes(2 * slice.count(), '\0');
  std::vector<double> values;
  for (const Span& part : pieces({0, slice.count()}, 1 << 14)) {
    values.resize(part.size());
    to_doubles(slice.dtype(), slice.address(part.begin), values);
    for (Index i = part.begin; const double value : values) {
      const int number = quantiser.stored(value);
      if (const double error = std::abs(quantiser.value_of(number) - value); error > largest_error)
        largest_error = error;
      const auto bits = static_cast<std::uint16_t>(number);
      std::memcpy(bytes.data() + 2 * i++, &bits, 2);
    }
  }
  return bytes;
}

Notices notices_of(const ImageInfo& info, Modality modality, const Quantiser& quantiser, bool has_nan,
                   double largest_error) {
  Notices notices;
  if (largest_error > 0) {
    notices.emplace_back(
        NoticeCode::inexact_values,
        text("the values are scaled to fit DICOM's 16 bits, in steps of {:.5g}; the largest error is {:.5g}",
             quantiser.slope, largest_error));
  }
  if (has_nan) {
    notices.emplace_back(NoticeCode::not_kept,
                         text("DICOM has no NaN, so voxels without data hold {:.6g}{}", quantiser.value_of(0),
                              quantiser.has_nan ? ", which the files name as padding" : ""));
  }
  std::vector<std::string> dropped;
  if (modality == Modality::ct && info.frames > 1 && info.frame_step > 0) dropped.emplace_back("time step");
  if (!info.meaning.segments.empty() || !info.meaning.palette.empty())
    dropped.emplace_back("labels' names and colours");
  if (const std::string& unit = info.meaning.unit;
      !unit.empty() && (modality == Modality::pt ? pet_units(unit) == "NONE" : unit != "HU"))
    dropped.emplace_back("unit");
  if (!info.meaning.gradients.empty()) dropped.emplace_back("diffusion gradients");
  if (!dropped.empty())
    notices.emplace_back(NoticeCode::not_kept, text("the series does not keep the {}", either(dropped)));
  return notices;
}

Context share_of(const Context& whole, double from, double to) {
  Context part = whole.silent();
  part.progress = [&whole, from, to](double done) { whole.report(from + done * (to - from)); };
  return part;
}

// Calls `visit` on each contiguous slice in order, and holds only a slab of them at a time.
void for_each_slice(const Source& source, const Context& context,
                    const std::function<void(Index frame, Index z, const Tensor& slice)>& visit) {
  const ImageInfo& info = source.info();
  const Index area = info.size[0] * info.size[1];
  // The voxels, their pixels, and GDCM's copies of those.
  context.require_memory(static_cast<double>(area * (size_of(info.dtype) + 8)),
                         "a DICOM slice, which must be written whole,");
  for (Index frame = 0; frame < info.frames; ++frame) {
    for (const Span& run : pieces({0, info.size[2]}, std::max<Index>(1, slab_voxels(info.dtype) / area))) {
      Region region = info.region();
      region[frame_axis] = {frame, frame + 1};
      region[z_axis] = run;
      const Tensor slab = source.read(region, context.silent());
      for (Index z = run.begin; z < run.end; ++z) {
        context.check_stop();
        visit(frame, z, slab.slice(z_axis, {z - run.begin, z - run.begin + 1}).contiguous());
        context.report(static_cast<double>(frame * info.size[2] + z + 1) /
                       static_cast<double>(info.frames * info.size[2]));
      }
    }
  }
}

}  // namespace

Notices write_series(const Source& source, const std::filesystem::path& folder, const WriteOptions& options,
                     Overwrite overwrite, const Context& context) {
  const Study study = study_of(options.patient_from, context.silent());
  return within(folder.string(), [&] {
    const ImageInfo& info = source.info();
    const Modality modality = options.modality ? *options.modality : modality_of(info);
    require_storable(info, modality);
    const Geometry geometry = info.geometry.without_rounding_shear(to_vec3(info.size));
    OutputFolder output(folder, overwrite, context);
    constexpr double measuring = 0.3;
    const ValueRange range = range_of(source, share_of(context, 0, measuring));
    const Quantiser quantiser = quantiser_for(info, range, modality == Modality::pt);
    Attributes shared = series_attributes(info, geometry, modality, study);
    shared.append_range(value_attributes(info, modality, quantiser, range));
    double largest_error = 0;
    for_each_slice(source, share_of(context, measuring, 1), [&](Index frame, Index z, const Tensor& slice) {
      Attributes attributes = shared;
      attributes.append_range(slice_attributes(info, geometry, modality, frame, z));
      attributes.push_back({0x7fe0'0010, "OW", pixel_bytes(slice, quantiser, largest_error)});
      output.add(encode(attributes));
    });
    context.check_stop();
    output.commit();
    return notices_of(info, modality, quantiser, range.has_nan, largest_error);
  });
}

void check_series_output(const std::filesystem::path& folder, Overwrite overwrite) {
  within(folder.string(), [&] { files_to_replace(folder, overwrite); });
}

}  // namespace voxscope::dicom
