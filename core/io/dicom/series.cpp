// Finds the files of a series among whatever else a folder holds.

#include <algorithm>
#include <iterator>

#include "core/data/error.h"
#include "core/io/dicom/volume.h"
#include "core/io/format.h"

namespace voxscope {
namespace {

using namespace dicom;
namespace fs = std::filesystem;

struct Series {
  std::string uid;
  std::string description;
  std::string modality;
  Index files = 0;
};

OpenedImage open_dicom_folder(const fs::path& folder, const ReadOptions& options, const Context& context);

constexpr Index max_files = 200'000;
constexpr int max_folder_depth = 6;

struct Entry {
  fs::path path;
  DataSet data;
  bool is_dicom = false;
  /// Too little of it can be read to show whether it is DICOM, so it may be what is left of a slice.
  bool is_stub = false;
  bool is_empty = false;
  bool is_text = false;
  /// What stopped it from being read to the end.
  std::optional<Error> fault;

  std::string_view series() const { return data.shared.words(Tag::series_uid); }
  std::string_view sop_class() const {
    return data.shared.words(data.shared.has(Tag::stored_sop_class) ? Tag::stored_sop_class : Tag::sop_class);
  }
  bool is_image() const { return !data.fragments.empty() || data.shared.values.contains(Tag::rows); }
};

Entry examine(const fs::path& path) {
  Entry entry{.path = path, .is_stub = true};
  try {
    InputFile file(path);
    entry.is_dicom = has_preamble(file.head());
    entry.is_stub = std::ssize(file.head()) < preamble_bytes;
    entry.is_text = !file.head().contains('\0');
    if (starts_as_dicom(file.head())) read_data_set(file, entry.data);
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

std::vector<fs::path> files_under(const fs::path& folder, int depth) {
  std::vector<fs::path> paths;
  std::error_code error;
  Index visited = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (entry.depth() >= depth) entry.disable_recursion_pending();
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

// A disc or an export keeps its images some folders down.
std::vector<Entry> scan_folder(const fs::path& folder, const Context& context) {
  std::vector<Entry> entries = examine_all(files_under(folder, 0), context);
  if (std::ranges::any_of(entries, &Entry::is_image)) return entries;
  return examine_all(files_under(folder, max_folder_depth), context);
}

// As UTF-8. Letters of character sets other than Latin-1 and UTF-8 become question marks.
std::string readable(const Elements& elements, Tag tag) {
  const std::string_view set = elements.words(Tag::character_set);
  std::string words;
  for (const unsigned char letter : elements.words(tag).substr(0, 128)) {
    if (letter >= 0xa0 && set == "ISO_IR 100") {
      words += {static_cast<char>(0xc0 | letter >> 6), static_cast<char>(letter & 0xbf)};
    } else {
      words += letter >= ' ' && (letter < 0x7f || set == "ISO_IR 192") ? static_cast<char>(letter) : '?';
    }
  }
  return words;
}

std::vector<Series> series_among(const std::vector<Entry>& entries) {
  std::vector<Series> all;
  for (const Entry& entry : entries) {
    if (!entry.is_image()) continue;
    auto series = std::ranges::find(all, entry.series(), &Series::uid);
    if (series == all.end()) {
      series = all.insert(series,
                          {std::string(entry.series()), readable(entry.data.shared, Tag::series_description),
                           readable(entry.data.shared, Tag::modality)});
    }
    ++series->files;
  }
  std::ranges::stable_sort(all, std::greater{}, &Series::files);
  return all;
}

std::string choose_series(const std::vector<Entry>& entries, const std::string& wanted) {
  const std::vector<Series> all = series_among(entries);
  if (all.empty()) {
    const auto broken =
        std::ranges::find_if(entries, [](const Entry& entry) { return entry.fault.has_value(); });
    if (broken != entries.end())
      fail(broken->fault->code(), "{}: {}", broken->path.filename().string(), broken->fault->what());
    fail(ErrorCode::bad_file,
         "is a folder with no DICOM images; name an image file, or a folder of DICOM slices");
  }
  if (wanted.empty() && all.size() == 1) return all[0].uid;
  if (!wanted.empty() && std::ranges::contains(all, wanted, &Series::uid)) return wanted;
  std::string listing;
  for (const Series& series : all) {
    listing += text("\n  {}  {}, {} file{}  {}", series.uid, series.modality, series.files,
                    series.files == 1 ? "" : "s", series.description);
  }
  if (!wanted.empty())
    fail(ErrorCode::bad_argument, "has no series {}; {} can be:{}", wanted, option("member"), listing);
  fail(ErrorCode::missing_argument, "holds several series; choose one with {}:{}", option("member", "UID"),
       listing);
}

std::vector<Slice> slices_in(const Entry& entry) {
  if (entry.fault) throw Error(*entry.fault);
  if (entry.data.fragments.empty()) {
    fail(ErrorCode::bad_file,
         "this DICOM file has no pixel data: it is truncated, or is not an image but a report, a plan or an "
         "index");
  }
  return slices_of(entry.path, entry.data);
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

// With `named`, the first entry is the file that the user gave.
OpenedImage open_series(const std::vector<Entry>& entries, std::string_view uid, bool named,
                        const Context& context) {
  const auto model = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.is_image() && entry.series() == uid; });
  std::vector<Slice> slices;
  std::vector<const Entry*> stubs;
  for (const Entry& entry : entries) {
    if (!entry.is_dicom) {
      if (may_be_cut_slice(entry, model->path)) stubs.push_back(&entry);
      continue;
    }
    // A file that was cut before it named its series may be one of the slices, and the volume would lack it.
    const bool may_belong = (entry.series() == uid || entry.series().empty()) &&
                            (entry.sop_class().empty() || entry.sop_class() == model->sop_class());
    if (entry.is_image() ? entry.series() != uid : !may_belong) continue;
    std::ranges::move(within(entry.path.filename().string(), [&] { return slices_in(entry); }),
                      std::back_inserter(slices));
  }
  OpenedImage image = open_volume(stack_slices(std::move(slices), named), context);
  if (!stubs.empty()) {
    image.warnings.push_back(
        text("{} is {}{}; if a copy failed, the volume lacks slices", stubs[0]->path.filename().string(),
             stubs[0]->is_empty ? "empty" : "too short to be a slice",
             stubs.size() == 1 ? "" : text(", and {} more are like it", stubs.size() - 1)));
  }
  return image;
}

OpenedImage open_dicom_file(InputFile& file, const ReadOptions& options, const Context& context) {
  const fs::path folder = file.path().has_parent_path() ? file.path().parent_path() : ".";
  const Entry named = examine(file.path());
  constexpr std::string_view dicomdir_class = "1.2.840.10008.1.3.10";
  if (named.sop_class() == dicomdir_class || (!options.member.empty() && options.member != named.series())) {
    return open_dicom_folder(folder, options, context);
  }
  std::vector<Slice> own = slices_in(named);
  // Radiographs and ultrasound films share a series without making a volume.
  if (!own[0].position || !own[0].orientation || named.series().empty()) {
    return open_volume(stack_slices(std::move(own), true), context);
  }
  std::vector<fs::path> others = files_under(folder, 0);
  std::erase_if(others, [&](const fs::path& path) { return path.filename() == file.path().filename(); });
  std::vector<Entry> entries = examine_all(others, context);
  entries.insert(entries.begin(), named);
  return open_series(entries, named.series(), true, context);
}

std::vector<Member> list_series(const fs::path& path, const Context& context) {
  if (std::error_code error; !is_directory(path, error)) return {};
  std::vector<Member> members;
  for (const Series& one : series_among(scan_folder(path, context)))
    members.push_back({.name = one.uid,
                       .description = one.description,
                       .uid = one.uid,
                       .modality = one.modality,
                       .files = one.files});
  return members;
}

OpenedImage open_dicom_folder(const fs::path& folder, const ReadOptions& options, const Context& context) {
  const std::vector<Entry> entries = scan_folder(folder, context);
  return open_series(entries, choose_series(entries, options.member), false, context);
}

ImageFile open_dicom(const fs::path& path, const ReadOptions& options, const Context& context) {
  std::optional<InputFile> file;
  if (!is_directory(path)) file.emplace(path);
  const OpenedImage image =
      file ? open_dicom_file(*file, options, context) : open_dicom_folder(path, options, context);
  return {image.source->info(), image.warnings, {}, [image](const Context&) { return image; }};
}

}  // namespace

Format dicom_format() {
  return {.name = "DICOM",
          .extensions = {".dcm", ".dicom", ".ima"},
          .recognises = [](const Probe& probe) { return probe.is_folder() || starts_as_dicom(probe.head()); },
          .open = open_dicom,
          .list_members = list_series};
}

}  // namespace voxscope
