#include "core/io/dicom/folder.h"

#include <algorithm>

namespace voxscope::dicom {
namespace {

namespace fs = std::filesystem;

constexpr Index max_files = 200'000;
constexpr int max_folder_depth = 6;

std::vector<fs::path> files_under(const fs::path& folder, int depth) {
  std::vector<fs::path> paths;
  std::error_code error;
  Index visited = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    // A series that was being written when its program was killed is not whole.
    if (entry.depth() >= depth || entry->path().filename().string().starts_with(".voxscope-"))
      entry.disable_recursion_pending();
    if (std::error_code broken_link; entry->is_regular_file(broken_link)) paths.push_back(entry->path());
    if (++visited > max_files) {
      fail(ErrorCode::too_large, "the folder holds more than {} files; open the folder of one series",
           max_files);
    }
  }
  if (error) fail(ErrorCode::system, "the folder cannot be read: {}", error.message());
  std::ranges::sort(paths);
  return paths;
}

// The DICOM files among `paths`, whole or not, and the stubs.
std::vector<Entry> examine_all(const std::vector<fs::path>& paths, const Context& context) {
  std::vector<Entry> entries(paths.size());
  parallel_for(std::ssize(paths), context, [&](Index i) { entries[i] = examine(paths[i]); });
  std::erase_if(entries, [](const Entry& entry) { return !entry.is_dicom && !entry.is_stub; });
  return entries;
}

// Slices are numbered, so their names differ in digits alone, or else they share an extension.
bool may_be_cut_slice(const Entry& stub, const fs::path& slice) {
  const auto without_digits = [](std::string file_name) {
    std::erase_if(file_name, [](char letter) { return letter >= '0' && letter <= '9'; });
    return file_name;
  };
  return without_digits(stub.path.filename()) == without_digits(slice.filename()) ||
         (stub.path.extension() == slice.extension() && !stub.is_text);
}

}  // namespace

Entry examine(const fs::path& path) {
  const auto data = std::make_shared<DataSet>();
  Entry entry{.path = path, .data = data, .is_stub = true};
  try {
    InputFile file(path);
    entry.is_dicom = has_preamble(file.head());
    entry.is_stub = std::ssize(file.head()) < preamble_bytes;
    entry.is_text = !file.head().contains('\0');
    if (starts_as_dicom(file.head())) read_data_set(file, *data);
  } catch (const Error& error) {
    std::error_code unknown_size;
    entry.is_empty = file_size(path, unknown_size) == 0;
    if (entry.is_empty) return entry;
    entry.fault = error;
    // A file that cannot be opened may well be a slice.
    entry.is_dicom |= error.code() == ErrorCode::system;
  }
  entry.is_dicom |= !entry.sop_class().empty() || entry.is_image();
  return entry;
}

// A disc or an export keeps its images some folders down.
std::vector<Entry> scan_folder(const fs::path& folder, const Context& context) {
  std::vector<Entry> entries = examine_all(files_under(folder, 0), context);
  if (std::ranges::any_of(entries, &Entry::is_image)) return entries;
  return examine_all(files_under(folder, max_folder_depth), context);
}

std::vector<Entry> scan_beside(const Entry& named, const Context& context, FolderIndex* index) {
  const auto known = index != nullptr ? index->files_in(named.folder()) : nullptr;
  const bool is_known = known && !named.series().empty() && known->contains(named.series());
  std::vector<fs::path> others =
      is_known ? known->find(named.series())->second : files_under(named.folder(), 0);
  if (is_known && known->contains("")) others.append_range(known->at(""));
  std::erase_if(others, [&](const fs::path& path) { return path.filename() == named.path.filename(); });
  std::vector<Entry> entries = examine_all(others, context);
  entries.insert(entries.begin(), named);
  if (index != nullptr && !known) {
    FolderIndex::Files files;
    for (const Entry& entry : entries) files[std::string(entry.series())].push_back(entry.path);
    for (auto& [series, paths] : files) std::ranges::sort(paths);
    if (files.size() > 1) index->remember(named.folder(), std::move(files));
  }
  return entries;
}

std::vector<Slice> slices_in(const Entry& entry) {
  if (entry.fault && (entry.is_image() || should_have_pixels(entry.elements()))) throw Error(*entry.fault);
  if (entry.data->fragments.empty()) refuse_object(entry.elements());
  return slices_of(entry.path, entry.data);
}

std::optional<std::string> warn_of_stubs(const std::vector<Entry>& entries, const fs::path& slice) {
  std::vector<const Entry*> stubs;
  for (const Entry& entry : entries) {
    if (!entry.is_dicom && may_be_cut_slice(entry, slice)) stubs.push_back(&entry);
  }
  if (stubs.empty()) return std::nullopt;
  return text("{} is {}{}; if a copy failed, the volume lacks slices", stubs[0]->name(),
              stubs[0]->is_empty ? "empty" : "too short to be a slice",
              stubs.size() == 1 ? "" : text(", and {} more are like it", stubs.size() - 1));
}

}  // namespace voxscope::dicom
