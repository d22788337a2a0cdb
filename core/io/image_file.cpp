#include "core/io/image_file.h"

#include <algorithm>
#include <optional>

#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/gzip_sink.h"

namespace voxscope {
namespace {

const std::vector<Format>& formats() {
  static const std::vector<Format> all{nifti_format(), npy_format(), png_format(), jpeg_format()};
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

}  // namespace

Image read_image(const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
  return within(path.string(), [&] {
    InputFile file(path);
    std::vector<std::string> known;
    for (const Format& format : formats()) {
      if (format.recognises(file.head())) {
        Image image = format.read(file, options, context);
        check_geometry(image.info.geometry);
        return image;
      }
      known.push_back(format.name);
    }
    fail(ErrorCode::bad_file, "unknown format: the content is not {}", either(known));
  });
}

std::vector<std::string> write_image(const Source& source, const std::filesystem::path& path,
                                     Overwrite overwrite, const Context& context) {
  return within(path.string(), [&]() -> std::vector<std::string> {
    const Format& format = output_format(path);
    const std::optional<DType> dtype = stored_dtype(format, source.info().dtype);
    if (!dtype) {
      std::vector<std::string> names;
      for (const DType storable : format.dtypes) names.push_back(name(storable));
      fail(ErrorCode::bad_argument, "{} cannot hold {} values; save as .nii.gz, or convert with --dtype {}",
           format.name, name(source.info().dtype), either(names));
    }
    OutputFile file(path, overwrite);
    std::optional<GzipSink> gzip;
    if (lowercase(path.extension().string()) == ".gz") gzip.emplace(file, context);
    const auto dropped = format.write(source, *dtype, gzip ? static_cast<Sink&>(*gzip) : file, context);
    if (gzip) gzip->finish();
    context.check_stop();
    file.commit();
    if (dropped.empty()) return {};
    return {text("{} does not keep the {}; .nii.gz would", format.name, either(dropped))};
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

std::vector<FileType> file_types() {
  std::vector<FileType> types;
  for (const Format& format : formats())
    types.push_back({format.name, format.extensions, format.write != nullptr});
  return types;
}

std::vector<std::string> beyond_voxels(const ImageInfo& info) {
  const Geometry plain;
  std::vector<std::string> dropped;
  if (info.geometry.spacing() != plain.spacing()) dropped.emplace_back("spacing");
  if (info.geometry.origin != plain.origin) dropped.emplace_back("origin");
  if (info.oriented) dropped.emplace_back("orientation");
  if (info.frames > 1 && info.frame_step > 0) dropped.emplace_back("time step");
  return dropped;
}

}  // namespace voxscope
