#include <algorithm>

#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/named_axes.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

const Format& input_format(const Probe& probe) {
  if (const Format* format = find_format(probe)) return *format;
  std::vector<std::string> known;
  for (const Format& format : formats()) {
    if (format.has_signature) known.push_back(format.name);
  }
  fail(
      ErrorCode::bad_file,
      "unknown format: the content is not {}. For bare voxels, open their header (.hdr, .mhd, .nhdr) or give "
      "{} and {}",
      either(known), option("raw-shape"), option("raw-dtype"));
}

ImageInfo as_stored(ImageInfo info) {
  check_geometry(info.geometry);
  info.has_spacing = info.oriented || info.geometry != Geometry{};
  info.stored_grid = info.grid();
  return info;
}

std::vector<fs::file_time_type> write_times(const std::vector<fs::path>& files) {
  std::vector<fs::file_time_type> times;
  std::error_code missing;
  for (const fs::path& file : files) times.push_back(last_write_time(file, missing));
  return times;
}

}  // namespace

std::vector<Member> list_members(const fs::path& path, const ReadOptions& options, const Context& context) {
  const Format* format = nullptr;
  try {
    format = find_format({path, options});
  } catch (const Error&) {
    // What cannot be read has no members, and opening it says why.
    return {};
  }
  if (format == nullptr || format->list_members == nullptr) return {};
  return within(path.string(), [&] { return format->list_members(path, context); });
}

ImageFile open_file(const fs::path& path, const ReadOptions& options, const Context& context,
                    FolderIndex* index) {
  const Format* format = within(path.string(), [&] { return &input_format({path, options}); });
  return checked_file(path, format->holds_arrays, [&] {
    ImageFile file = format->open_indexed != nullptr ? format->open_indexed(path, options, index, context)
                                                     : format->open(path, options, context);
    if (options.suv && file.header.modality != "PT")
      fail(ErrorCode::bad_argument, "is no DICOM PET series, which alone has what SUV needs; leave out {}",
           option("suv"));
    return options.axes.empty() || format->holds_arrays ? file : with_axes_named(std::move(file), options);
  });
}

ImageFile checked_file(const fs::path& path, bool holds_arrays, const std::function<ImageFile()>& open) {
  ImageFile file = within(path.string(), [&] {
    ImageFile opened = open();
    opened.header = as_stored(opened.header);
    opened.holds_arrays = holds_arrays;
    return opened;
  });
  if (file.files.empty()) file.files = {path};
  file.read = [path, opened = file, times = write_times(file.files)](const Context& reading) {
    return within(path.string(), [&] {
      // The header of one version must not be put on the voxels of another.
      if (write_times(opened.files) != times) refuse_changed_file();
      OpenedImage image = opened.read(reading);
      image.source = with_info(image.source, as_stored(image.source->info()));
      std::erase_if(image.notices,
                    [&](const Notice& notice) { return std::ranges::contains(opened.notices, notice); });
      image.notices.insert_range(image.notices.begin(), opened.notices);
      return image;
    });
  };
  return file;
}

OpenedImage read_file(const fs::path& path, const ReadOptions& options, const Context& context) {
  return open_file(path, options, context).read(context);
}

Image read_image(const fs::path& path, const ReadOptions& options, const Context& context) {
  const auto [source, notices] = read_file(path, options, context);
  return {source->info(), source->read(source->info().region(), context), notices};
}

}  // namespace voxscope
