// The voxels never pass through ITK, which zeroes NaN and hides truncation and failed writes.

#include "core/io/format.h"
#include "core/io/nifti_header.h"
#include "core/io/nifti_layout.h"

namespace voxscope {
namespace {

Image read_nifti(InputFile& file, const ReadOptions& /*options*/, const Context& context) {
  NiftiHeader header = parse_nifti_header(file.head());
  file.expect(static_cast<double>(header.voxel_offset));
  file.skip(header.voxel_offset);
  const Tensor stored = read_raw(file, header.encoding, stored_shape(header.info, header.order), context);
  header.info.dtype = stored.dtype();
  return {header.info, as_image_axes(stored, header.order), header.warnings};
}

std::vector<std::string> write_nifti(const Source& source, DType dtype, Sink& sink, const Context& context) {
  sink.write_text(encode_nifti_header(source.info(), dtype));
  write_raw(source, dtype, nifti_channel_order(source.info(), dtype), sink, context);
  return {};
}

}  // namespace

Format nifti_format() {
  Format format{.name = "NIfTI",
                .extensions = {".nii.gz", ".nii"},
                .recognises = starts_as_nifti,
                .read = read_nifti,
                .write = write_nifti};
  for (const auto& [code, dtype] : nifti::datatypes) format.dtypes.push_back(dtype);
  return format;
}

}  // namespace voxscope
