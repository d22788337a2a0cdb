#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/data/image.h"
#include "core/data/source.h"

namespace [[gnu::visibility("default")]] voxscope {

class FolderIndex;
class OutputGroup;

enum class Overwrite { refuse, allow };

namespace dicom {

enum class Modality { ct, mr, pt };

/// A series is a folder. The others are one file of labels, and need `patient_from`.
enum class Object { series, segmentation, structure_set };

struct WriteOptions {
  /// Of a series. Unset: the source's, or else what its unit or its air shows, or else MR.
  std::optional<Modality> modality;
  /// A DICOM file or a series' folder, whose patient and study the output joins. Empty: no patient is named,
  /// and the study is new.
  std::filesystem::path patient_from;
  Object object = Object::series;
};

}  // namespace dicom

/// One of the images in a file or a folder that may hold several, as its header describes it.
struct Member {
  /// What ReadOptions::member takes to choose it.
  std::string name;
  std::string description;
  /// Absent if it cannot be read, and `problem` then says why.
  std::optional<ImageInfo> header;
  std::string problem;
  /// Of a DICOM series.
  std::string uid;
  std::string modality;
  Index files = 1;
  std::filesystem::path first_file;
  /// Reads one slice that shows what it is. May be empty.
  std::function<Image(const Context& context)> preview;
};

/// What tells DICOM series apart on screen. No output may hold any of it.
struct SeriesFacts {
  /// Its number and description: "3 T1 MPRAGE".
  std::string series;
  std::string patient_name;
  std::string patient_id;
  /// Its date and description.
  std::string study;

  bool operator==(const SeriesFacts&) const = default;
};

SeriesFacts series_facts(const std::filesystem::path& dicom_file);

/// Empty if the format never holds more than one image. In a DICOM folder, the largest series comes first.
std::vector<Member> list_members(const std::filesystem::path& path, const ReadOptions& options = {},
                                 const Context& context = {});

struct OpenedImage {
  SourcePtr source;
  /// What the user should know about how the file was read.
  Notices notices;
};

/// An image whose header has been read, and whose voxels have not.
struct ImageFile {
  /// The grid is final. The type and the channels may change on reading, and `kind_reason` is set only if the
  /// file states its kind.
  ImageInfo header;
  Notices notices;
  /// All that the image is read from.
  std::vector<std::filesystem::path> files;
  /// Reads the voxels, and repeats the notices with any new ones. An image that there is no room to hold
  /// stays on disk, and reading it then fails if its file has changed.
  std::function<OpenedImage(const Context& context)> read;
  /// From a file of bare numbers, which is more likely an operator's tensor than a scan.
  bool holds_arrays = false;
};

/// Opens any supported file, known by its content, or a folder of slices. One DICOM slice stands for its
/// series. With an `index`, a slice that was added since that first saw its folder may be overlooked.
ImageFile open_file(const std::filesystem::path& path, const ReadOptions& options = {},
                    const Context& context = {}, FolderIndex* index = nullptr);

/// Opens and reads.
OpenedImage read_file(const std::filesystem::path& path, const ReadOptions& options = {},
                      const Context& context = {});

/// The same, with all the voxels in memory.
Image read_image(const std::filesystem::path& path, const ReadOptions& options = {},
                 const Context& context = {});

/// Writes the format that the extension names, whole or not at all, and never changes a value to make it fit.
/// Returns notices about what the format could not hold.
Notices write_image(const Source& source, const std::filesystem::path& path,
                    Overwrite overwrite = Overwrite::refuse, const Context& context = {});

/// The same, but it and the files beside it appear when `files` is committed.
Notices write_image(const Source& source, const std::filesystem::path& path, OutputGroup& files,
                    const Context& context = {});

/// Refuses an unknown extension or a path that cannot be written.
void check_image_output(const std::filesystem::path& path, Overwrite overwrite);

/// Whether the format that the extension names can store `dtype` without loss.
bool can_store(const std::filesystem::path& path, DType dtype);

/// Whether many readers of that format take no 64-bit integers.
bool prefers_int32(const std::filesystem::path& path);

struct FileType {
  std::string name;
  std::vector<std::string> extensions;
  bool writable = false;
};

std::vector<FileType> file_types();

}  // namespace voxscope
