#include <algorithm>

#include "core/io/format.h"

// A file of each format defines the function that its line names. First come those that the reading options
// or the names of files decide, and then DICOM, whose preamble may pose as another format.
#define VOXSCOPE_FORMATS(FORMAT) \
  FORMAT(headerless_format)      \
  FORMAT(nifti_voxels_format)    \
  FORMAT(dump_folder_format)     \
  FORMAT(slice_folder_format)    \
  FORMAT(dicom_format)           \
  FORMAT(nifti_format)           \
  FORMAT(nrrd_format)            \
  FORMAT(meta_image_format)      \
  FORMAT(mgh_format)             \
  FORMAT(tiff_format)            \
  FORMAT(npy_format)             \
  FORMAT(npz_format)             \
  FORMAT(torch_format)           \
  FORMAT(safetensors_format)     \
  FORMAT(atb_format)             \
  FORMAT(png_format)             \
  FORMAT(jpeg_format)            \
  FORMAT(bmp_format)             \
  FORMAT(refused_formats)

namespace voxscope {

#define VOXSCOPE_DECLARE(function) Format function();
VOXSCOPE_FORMATS(VOXSCOPE_DECLARE)

const std::vector<Format>& formats() {
#define VOXSCOPE_CALL(function) function(),
  static const std::vector<Format> all{VOXSCOPE_FORMATS(VOXSCOPE_CALL)};
  return all;
}

const Format* find_format(const Probe& probe) {
  const auto found =
      std::ranges::find_if(formats(), [&](const Format& format) { return format.recognises(probe); });
  return found == formats().end() ? nullptr : &*found;
}

std::vector<FileType> file_types() {
  std::vector<FileType> types;
  for (const Format& format : formats()) {
    if (!format.extensions.empty())
      types.push_back({format.name, format.extensions, format.write != nullptr});
    if (!format.detached_extensions.empty()) {
      types.push_back({format.name + " with a separate header", format.detached_extensions});
    }
  }
  std::ranges::stable_partition(types, &FileType::writable);
  return types;
}

}  // namespace voxscope
