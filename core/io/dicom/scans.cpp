#include "core/io/dicom/scans.h"

#include <algorithm>
#include <ranges>

#include "core/base/paths.h"
#include "core/io/dicom/folder.h"

namespace voxscope::dicom {
namespace {

namespace fs = std::filesystem;

// A case has a few folders. More are a cohort, which is not searched.
constexpr std::size_t max_folders = 32;

bool is_scan(const Entry& entry) {
  const Elements& elements = entry.elements();
  return entry.is_image() && elements.words(Tag::modality) != "RTDOSE" && !is_segmentation(elements) &&
         !is_capture(elements) && !elements.words(Tag::image_type).contains("LOCALIZER");
}

// The first `count` files or folders, in no order.
std::vector<fs::path> some_of(const fs::path& folder, fs::file_type type, std::size_t count) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end && paths.size() < count;
       entry.increment(error)) {
    if (std::error_code broken; entry->status(broken).type() == type) paths.push_back(entry->path());
  }
  return paths;
}

// None unless they are one series.
std::optional<Stack> only_scan(const std::vector<Entry>& entries,
                               const std::function<bool(const Entry&)>& fits, const Context& context) {
  const auto first = std::ranges::find_if(entries, fits);
  if (first == entries.end()) return std::nullopt;
  const std::string series(first->series());
  if (std::ranges::any_of(entries,
                          [&](const Entry& entry) { return fits(entry) && entry.series() != series; }))
    return std::nullopt;
  try {
    return stack_among(entries, series, context);
  } catch (const Error& error) {
    // The series is several volumes.
    if (error.code() != ErrorCode::missing_argument) throw;
    return std::nullopt;
  }
}

}  // namespace

Stack scan_at(const fs::path& path, const Context& context) {
  if (std::error_code error; !is_directory(path, error)) {
    if (const Entry entry = examine(path); !entry.fault && !is_scan(entry))
      fail(ErrorCode::bad_argument, "is no DICOM scan; name the scan's folder, or one of its files");
    return stack_at(path, context);
  }
  std::optional<Stack> scan = only_scan(scan_folder(path, context), is_scan, context);
  if (!scan) fail(ErrorCode::bad_argument, "holds no DICOM scan, or several; name one file of the scan");
  return std::move(*scan);
}

std::optional<Grid> grid_beside(const fs::path& file, std::string_view series, std::string_view frame,
                                const Context& context) {
  const auto fits = [&](const Entry& entry) {
    const std::string_view own = entry.elements().words(Tag::frame_of_reference);
    return is_scan(entry) &&
           (series.empty() ? !frame.empty() && own == frame
                           : entry.series() == series && (own == frame || own.empty() || frame.empty()));
  };
  const fs::path home = absolute_name(file).parent_path();
  try {
    std::vector<Entry> entries =
        scan_beside(Entry{.path = file, .data = std::make_shared<DataSet>()}, context);
    for (const fs::path& parent : {home, home.parent_path()}) {
      const std::vector<fs::path> folders = some_of(parent, fs::file_type::directory, max_folders + 1);
      if (folders.size() > max_folders || std::ranges::any_of(entries, fits)) continue;
      for (const fs::path& folder : folders) {
        // A few files show what a folder holds.
        if (std::ranges::any_of(some_of(folder, fs::file_type::regular, 4), fits, examine))
          entries.append_range(scan_folder(folder, context));
      }
    }
    if (const std::optional<Stack> scan = only_scan(entries, fits, context)) return scan->info.grid();
  } catch (const Error& error) {
    // The contours do not need their scan, so a damaged one is as good as none.
    if (error.code() == ErrorCode::cancelled) throw;
  }
  return std::nullopt;
}

}  // namespace voxscope::dicom
