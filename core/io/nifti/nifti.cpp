// The voxels never pass through ITK, which zeroes NaN and hides truncation and failed writes.

#include "core/base/paths.h"
#include "core/data/components.h"
#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/nifti/gradient_files.h"
#include "core/io/nifti/header.h"
#include "core/io/nifti/layout.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

bool is_named_gzip(const fs::path& path) {
  return lowercase(path.extension().string()) == ".gz";
}

// The other half of a pair. One that is packed like this half is preferred, as the likelier to be as recent.
std::optional<fs::path> other_half(const fs::path& path, std::string_view lower, std::string_view upper) {
  for (const bool gzip : {is_named_gzip(path), !is_named_gzip(path)}) {
    for (const std::string_view extension : {lower, upper}) {
      for (const char* suffix : {".gz", ".GZ"}) {
        fs::path half = without_gzip(path).replace_extension(extension);
        if (gzip) half += suffix;
        if (std::error_code error; exists(half, error)) return half;
      }
    }
  }
  return std::nullopt;
}

OpenedImage open_voxels(const NiftiHeader& header, InputFile& file, const Context& context) {
  ImageInfo info = header.info;
  std::vector<std::string> warnings = header.warnings;
  info.meaning.gradients = read_gradients_beside(file.path(), info, warnings);
  if (!info.meaning.gradients.empty()) info.set_kind(Kind::image, "it is a diffusion series");
  file.skip(header.voxel_offset);
  return {open_raw(file, header.encoding, info, stored_axes(header.order), context), warnings};
}

OpenedImage open_pair(const NiftiHeader& header, const fs::path& voxels, const Context& context) {
  InputFile file(voxels, is_named_gzip(voxels) ? Packing::detect : Packing::none);
  return open_voxels(header, file, context);
}

OpenedImage open_nifti(InputFile& file, const ReadOptions& /*options*/, const Context& context) {
  const NiftiHeader header = parse_nifti_header(file.head());
  if (!header.is_pair) return open_voxels(header, file, context);
  file.finish();
  const std::optional<fs::path> voxels = other_half(file.path(), ".img", ".IMG");
  if (!voxels || *voxels == file.path()) {
    fail(ErrorCode::system,
         "this is half of a .hdr and .img pair, and the .img is missing; put it beside the .hdr");
  }
  return within(voxels->filename().string(), [&] { return open_pair(header, *voxels, context); });
}

Written write_nifti(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  sink.write_text(encode_nifti_header(info, dtype));
  write_raw(source, dtype, nifti_channel_order(info, dtype), sink, context);
  using enum Property;
  Written written{{spacing, origin, orientation, time_step, intent, slice_timing, gradients}};
  if (!info.meaning.is_tensor()) written.kept.push_back(basis);
  if (has(info, slice_timing) && !has_same_slices(info))
    written.warnings.emplace_back(
        "the slice timing is dropped, since these are not the slices that were acquired");
  if (info.geometry.is_sheared()) {
    written.warnings.emplace_back(
        "the slices are tilted, which the header keeps; ITK, ANTs and nnU-Net refuse such a file, so for "
        "them use "
        "resample with " +
        option("straighten"));
  }
  return written;
}

SourcePtr arranged_for_nifti(const SourcePtr& image) {
  const bool displacements = image->info().nifti.intent_code == NIFTI_INTENT_DISPVECT;
  return with_tensors_as(with_vectors_in(image, displacements ? ras_basis : lps_basis),
                         Components::lower_triangle);
}

}  // namespace

std::optional<OpenedImage> open_pair_by_voxels(const fs::path& path, const Context& context) {
  if (lowercase(without_gzip(path).extension().string()) != ".img") return std::nullopt;
  const std::optional<fs::path> header_path = other_half(path, ".hdr", ".HDR");
  if (!header_path) return std::nullopt;
  const NiftiHeader header = within(header_path->filename().string(), [&] {
    InputFile file(*header_path);
    if (!starts_as_nifti(file.head()))
      fail(ErrorCode::bad_file, "unknown format: not a NIfTI or Analyze header");
    file.finish();
    return parse_nifti_header(file.head());
  });
  return open_pair(header, path, context);
}

Format nifti_format() {
  return {.name = "NIfTI",
          .extensions = {".nii.gz", ".nii"},
          .detached_extensions = {".hdr", ".img", ".hdr.gz", ".img.gz"},
          .dtypes = c_dtypes(),
          .recognises = starts_as_nifti,
          .open = open_nifti,
          .write = write_nifti,
          .arrange = arranged_for_nifti,
          .sidecars = gradient_sidecars,
          .prefers_int32 = true};
}

}  // namespace voxscope
