#include "core/io/image_file.h"

#include <algorithm>
#include <list>
#include <optional>

#include "core/base/paths.h"
#include "core/data/components.h"
#include "core/data/error.h"
#include "core/io/files/gzip_sink.h"
#include "core/io/format.h"

namespace voxscope {
namespace {

const std::vector<Format>& formats() {
  // DICOM comes first, since its preamble may pose as another format.
  static const std::vector<Format> all{dicom_format(),      nifti_format(), nrrd_format(),
                                       meta_image_format(), tiff_format(),  npy_format(),
                                       png_format(),        jpeg_format(),  bmp_format()};
  return all;
}

const Format& output_format(const std::filesystem::path& path) {
  const std::string file_name = lowercase(path.filename().string());
  std::vector<std::string> known;
  for (const Format& format : formats()) {
    if (format.write == nullptr) continue;
    for (const std::string& extension : format.extensions) {
      if (file_name.ends_with(extension)) return format;
      known.push_back(extension);
    }
  }
  fail(ErrorCode::bad_argument, "the extension names no format that can be written; use {}", either(known));
}

std::optional<DType> stored_dtype(const Format& format, DType dtype) {
  if (std::ranges::contains(format.dtypes, dtype)) return dtype;
  const auto wider =
      std::ranges::find_if(format.dtypes, [&](DType other) { return holds_exactly(other, dtype); });
  return wider == format.dtypes.end() ? std::nullopt : std::optional(*wider);
}

OpenedImage open_as(const Format& format, InputFile& file, const ReadOptions& options,
                    const Context& context) {
  if (format.open != nullptr) return format.open(file, options, context);
  const Image image = format.read(file, options, context);
  return {array_source(image), image.warnings};
}

OpenedImage open_any(const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
  if (options.raw_dtype || !options.raw_shape.empty()) return open_headerless(path, options, context);
  if (std::error_code error; is_directory(path, error)) return open_dicom_folder(path, options, context);
  if (std::optional<OpenedImage> pair = open_pair_by_voxels(path, context)) return *std::move(pair);
  InputFile file(path);
  std::vector<std::string> known;
  for (const Format& format : formats()) {
    if (format.recognises(file.head())) return open_as(format, file, options, context);
    known.push_back(format.name);
  }
  fail(
      ErrorCode::bad_file,
      "unknown format: the content is not {}. For bare voxels, open their header (.hdr, .mhd, .nhdr) or give "
      "{} and {}",
      either(known), option("raw-shape"), option("raw-dtype"));
}

// A result may be larger than the disk, which should not take an hour to find out.
void require_disk_space(const std::filesystem::path& path, double bytes) {
  std::error_code unknown;
  const std::filesystem::space_info disk = space(identity_of(path).parent_path(), unknown);
  // Some file systems report no size at all.
  if (unknown || disk.capacity == 0 || bytes <= static_cast<double>(disk.available)) return;
  fail(ErrorCode::too_large, "is too large: it would take {}, and its disk has {} free; nothing was changed",
       byte_count(bytes), byte_count(static_cast<double>(disk.available)));
}

std::vector<std::string> write_warnings(const Format& format, const ImageInfo& info, const Written& written) {
  std::vector<std::string> warnings = dropped_warnings(info, format.name, written.kept);
  warnings.append_range(written.warnings);
  if (info.inverted) {
    warnings.emplace_back(
        "the input shows low values as white; the output keeps the values, so it looks negative");
  }
  return warnings;
}

}  // namespace

ImageFile open_file(const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
  const OpenedImage image = read_file(path, options, context);
  return {image.source->info(), image.warnings, {path}, [image](const Context&) { return image; }};
}

OpenedImage read_file(const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
  return within(path.string(), [&] {
    const auto [source, warnings] = open_any(path, options, context);
    ImageInfo info = source->info();
    check_geometry(info.geometry);
    info.has_spacing = info.oriented || info.geometry != Geometry{};
    info.stored_grid = info.grid();
    return OpenedImage{described_as(source, info), warnings};
  });
}

Image read_image(const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
  const auto [source, warnings] = read_file(path, options, context);
  return {source->info(), source->read(source->info().region(), context), warnings};
}

std::vector<std::string> write_image(const Source& image, const std::filesystem::path& path,
                                     Overwrite overwrite, const Context& context) {
  return within(path.string(), [&] {
    const Format& format = output_format(path);
    const SourcePtr borrowed(SourcePtr(), &image);
    const SourcePtr arranged = format.arrange != nullptr ? format.arrange(borrowed) : borrowed;
    const Source& source = *arranged;
    const std::optional<DType> dtype = stored_dtype(format, source.info().dtype);
    if (!dtype) {
      std::vector<std::string> names;
      for (const DType storable : format.dtypes) names.push_back(name(storable));
      fail(ErrorCode::bad_argument, "{} cannot hold {} values; save as .nii.gz, or convert with {}",
           format.name, name(source.info().dtype), option("dtype", either(names)));
    }
    OutputFile file(path, overwrite);
    std::vector<std::string> warnings;
    std::list<OutputFile> sidecars;
    for (const Sidecar& sidecar : format.sidecars != nullptr ? format.sidecars(source.info(), path, warnings)
                                                             : std::vector<Sidecar>{}) {
      within(sidecar.path.filename().string(),
             [&] { sidecars.emplace_back(sidecar.path, overwrite).write_text(sidecar.content); });
    }
    std::optional<GzipSink> gzip;
    if (lowercase(path.extension().string()) == ".gz") gzip.emplace(file, context);
    if (!gzip && !format.compresses) require_disk_space(path, source.info().byte_size());
    const Written written = format.write(source, *dtype, gzip ? static_cast<Sink&>(*gzip) : file, context);
    if (gzip) gzip->finish();
    context.check_stop();
    for (OutputFile& sidecar : sidecars) sidecar.commit();
    file.commit();
    warnings.append_range(write_warnings(format, source.info(), written));
    return warnings;
  });
}

void check_image_output(const std::filesystem::path& path, Overwrite overwrite) {
  within(path.string(), [&] {
    output_format(path);
    check_writable(path, overwrite);
  });
}

bool can_store(const std::filesystem::path& path, DType dtype) {
  return within(path.string(), [&] { return stored_dtype(output_format(path), dtype).has_value(); });
}

bool prefers_int32(const std::filesystem::path& path) {
  return within(path.string(), [&] { return output_format(path).prefers_int32; });
}

std::vector<FileType> file_types() {
  std::vector<FileType> types;
  for (const Format& format : formats()) {
    types.push_back({format.name, format.extensions, format.write != nullptr});
    if (!format.detached_extensions.empty()) {
      types.push_back({format.name + " with a separate header", format.detached_extensions});
    }
  }
  types.push_back({"Bare voxels", {".bin", ".raw"}});
  return types;
}

std::vector<DType> c_dtypes() {
  std::vector<DType> dtypes = number_dtypes();
  std::erase_if(dtypes, [](DType dtype) { return is_floating(dtype) && size_of(dtype) == 2; });
  return dtypes;
}

SourcePtr arranged_for_itk(const SourcePtr& image) {
  return with_tensors_as(with_vectors_in(image, lps_basis), Components::upper_triangle);
}

}  // namespace voxscope
