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

ImageFile open_voxels(NiftiHeader header, const fs::path& path, Packing packing) {
  ImageInfo& info = header.info;
  info.meaning.gradients = read_gradients_beside(path, info, header.notices);
  if (!info.meaning.gradients.empty()) info.set_kind(Kind::image, "it is a diffusion series");
  ImageFile file = raw_image_file(
      info, {path, packing, header.voxel_offset, header.encoding, stored_axes(header.order)}, header.notices);
  file.files.append_range(gradient_files_beside(path));
  return file;
}

ImageFile open_pair(const NiftiHeader& header, const fs::path& header_path, const fs::path& voxels) {
  ImageFile file = open_voxels(header, voxels, is_named_gzip(voxels) ? Packing::detect : Packing::none);
  file.files.insert(file.files.begin(), header_path);
  return file;
}

ImageFile open_nifti(const fs::path& path, const ReadOptions& /*options*/, const Context& /*context*/) {
  InputFile file(path);
  const NiftiHeader header = parse_nifti_header(file.head());
  if (!header.is_pair) return open_voxels(header, path, Packing::detect);
  file.finish();
  const std::optional<fs::path> voxels = other_half(path, ".img", ".IMG");
  if (!voxels || *voxels == path) {
    fail(ErrorCode::system,
         "this is half of a .hdr and .img pair, and the .img is missing; put it beside the .hdr");
  }
  ImageFile pair = open_pair(header, path, *voxels);
  pair.read = [name = voxels->filename().string(), read = pair.read](const Context& context) {
    return within(name, [&] { return read(context); });
  };
  return pair;
}

std::optional<fs::path> header_beside(const fs::path& voxels) {
  if (lowercase(without_gzip(voxels).extension().string()) != ".img") return std::nullopt;
  return other_half(voxels, ".hdr", ".HDR");
}

ImageFile open_by_voxels(const fs::path& path, const ReadOptions& /*options*/, const Context& /*context*/) {
  const fs::path header_path = header_beside(path).value_or(path);
  const NiftiHeader header = within(header_path.filename().string(), [&] {
    InputFile file(header_path);
    if (!starts_as_nifti(file.head()))
      fail(ErrorCode::bad_file, "unknown format: not a NIfTI or Analyze header");
    file.finish();
    return parse_nifti_header(file.head());
  });
  return open_pair(header, header_path, path);
}

Written write_nifti(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  sink.write_text(encode_nifti_header(info, dtype));
  write_raw(source, dtype, nifti_channel_order(info, dtype), sink, context);
  using enum Property;
  Written written{{spacing, origin, orientation, time_step, intent, slice_timing, gradients}};
  if (!info.meaning.is_tensor()) written.kept.push_back(basis);
  if (has(info, slice_timing) && !has_same_slices(info))
    written.notices.emplace_back(
        NoticeCode::not_kept,
        "the slice timing is dropped, since these are not the slices that were acquired");
  if (info.geometry.is_sheared()) {
    written.notices.emplace_back(
        NoticeCode::tilted_slices,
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

std::vector<Sidecar> nifti_sidecars(const ImageInfo& info, const fs::path& path, Notices& notices) {
  std::vector<Sidecar> files = gradient_sidecars(info, path, notices);
  files.append_range(label_sidecars(info, path, notices));
  return files;
}

}  // namespace

Format nifti_voxels_format() {
  return {.name = "The .img of a NIfTI or Analyze pair",
          .recognises = [](const Probe& probe) { return !probe.is_folder() && header_beside(probe.path()); },
          .open = open_by_voxels,
          .has_signature = false};
}

Format nifti_format() {
  return {.name = "NIfTI",
          .extensions = {".nii.gz", ".nii"},
          .detached_extensions = {".hdr", ".img", ".hdr.gz", ".img.gz"},
          .dtypes = c_dtypes(),
          .recognises = [](const Probe& probe) { return starts_as_nifti(probe.head()); },
          .open = open_nifti,
          .write = write_nifti,
          .arrange = arranged_for_nifti,
          .sidecars = nifti_sidecars,
          .prefers_int32 = true};
}

}  // namespace voxscope
