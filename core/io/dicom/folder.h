#pragma once

#include "core/data/context.h"
#include "core/data/error.h"
#include "core/io/dicom/objects.h"
#include "core/io/dicom/stack.h"
#include "core/io/folder_index.h"

// Finds the DICOM files among whatever else a folder holds.
namespace voxscope::dicom {

/// A file, and as much of its header as could be read.
struct Entry {
  std::filesystem::path path;
  std::shared_ptr<const DataSet> data;
  bool is_dicom = false;
  /// Too little of it can be read to show whether it is DICOM, so it may be what is left of a slice.
  bool is_stub = false;
  bool is_empty = false;
  bool is_text = false;
  /// What stopped it from being read to the end.
  std::optional<Error> fault;

  const Elements& elements() const { return data->shared; }
  std::string name() const { return path.filename().string(); }
  std::filesystem::path folder() const { return path.has_parent_path() ? path.parent_path() : "."; }
  std::string_view series() const { return elements().words(Tag::series_uid); }
  std::string_view sop_class() const { return sop_class_of(elements()); }
  bool is_image() const {
    return !data->fragments.empty() || (elements().has(Tag::rows) && should_have_pixels(elements()));
  }
};

Entry examine(const std::filesystem::path& path);

/// The DICOM files, whole or not, and the stubs. Subfolders are searched if the folder itself has no images.
std::vector<Entry> scan_folder(const std::filesystem::path& folder, const Context& context);
/// The same for the folder that a file is in. That file comes first. With an index, those of other series
/// may be left out.
std::vector<Entry> scan_beside(const Entry& named, const Context& context, FolderIndex* index = nullptr);

/// The volume that a folder or a file stands for. The index may be null.
ImageFile open_series(const std::filesystem::path& path, const ReadOptions& options, FolderIndex* index,
                      const Context& context);

/// The volume of a file, and that of a series' UID. Both refuse to choose among several.
Stack stack_at(const std::filesystem::path& file, const Context& context);
Stack stack_among(const std::vector<Entry>& entries, const std::string& series, const Context& context);

/// Refuses a file that is damaged, or no image.
std::vector<Slice> slices_in(const Entry& entry);

/// Names the stubs that look like siblings of `slice`, if there are any.
std::optional<std::string> warn_of_stubs(const std::vector<Entry>& entries,
                                         const std::filesystem::path& slice);

}  // namespace voxscope::dicom
