#include <algorithm>
#include <optional>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/files/gzip_sink.h"
#include "core/io/format.h"

namespace voxscope {
namespace {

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
  fail(
      ErrorCode::bad_argument,
      "the extension names no format that can be written; use {}, or {} for a DICOM series and {} for labels",
      either(known), option("format", "dicom"), option("format", "dicom-seg or rtstruct"));
}

std::optional<DType> stored_dtype(const Format& format, DType dtype) {
  if (std::ranges::contains(format.dtypes, dtype)) return dtype;
  const auto wider =
      std::ranges::find_if(format.dtypes, [&](DType other) { return holds_exactly(other, dtype); });
  return wider == format.dtypes.end() ? std::nullopt : std::optional(*wider);
}

[[noreturn]] void refuse_dtype(const Format& format, const ImageInfo& info) {
  std::vector<std::string> names;
  for (const DType storable : format.dtypes) names.push_back(name(storable));
  // A picture's few levels would clip most intensities to white.
  const bool clips = info.kind == Kind::image && !stored_dtype(format, DType::float32);
  fail(ErrorCode::bad_argument, "{} cannot hold {} values; save as .nii.gz, or {}", format.name,
       name(info.dtype),
       clips ? "map them onto its range with rescale" : "convert with " + option("dtype", either(names)));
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

Notices write_notices(const Format& format, const ImageInfo& info, const Written& written) {
  Notices notices = dropped_notices(info, format.name, written.kept);
  notices.append_range(written.notices);
  if (info.inverted) {
    notices.emplace_back(
        NoticeCode::not_kept,
        "the input shows low values as white; the output keeps the values, so it looks negative");
  }
  return notices;
}

}  // namespace

Notices write_image(const Source& source, const std::filesystem::path& path, Overwrite overwrite,
                    const Context& context) {
  OutputGroup files(overwrite);
  Notices notices = write_image(source, path, files, context);
  files.commit();
  return notices;
}

Notices write_image(const Source& source, const std::filesystem::path& path, OutputGroup& files,
                    const Context& context) {
  return within(path.string(), [&] {
    const Format& format = output_format(path);
    const SourcePtr borrowed(SourcePtr(), &source);
    const SourcePtr arranged = format.arrange != nullptr ? format.arrange(borrowed) : borrowed;
    const Source& stored = *arranged;
    const std::optional<DType> dtype = stored_dtype(format, stored.info().dtype);
    if (!dtype) refuse_dtype(format, stored.info());
    OutputFile& file = files.add(path);
    Notices notices;
    for (const Sidecar& sidecar : format.sidecars != nullptr ? format.sidecars(stored.info(), path, notices)
                                                             : std::vector<Sidecar>{}) {
      within(sidecar.path.filename().string(), [&] { files.add(sidecar.path).write_text(sidecar.content); });
    }
    std::optional<GzipSink> gzip;
    const std::string extension = lowercase(path.extension().string());
    if (extension == ".gz" || extension == format.gzip_extension) gzip.emplace(file, context);
    if (!gzip && !format.compresses) require_disk_space(path, stored.info().byte_size());
    Written written = format.write(stored, *dtype, gzip ? static_cast<Sink&>(*gzip) : file, context);
    if (format.sidecars != nullptr && names_fit_a_table(stored.info()))
      written.kept.push_back(Property::segments);
    if (gzip) gzip->finish();
    context.check_stop();
    notices.append_range(write_notices(format, stored.info(), written));
    return notices;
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

}  // namespace voxscope
