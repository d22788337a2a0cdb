#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/data/source.h"
#include "core/io/output_file.h"

namespace voxscope {

struct ReadOptions {
  /// One letter from "tczyx" for each axis of a bare array, slowest first. Empty: by its rank.
  std::string axes;
  /// The name of the DICOM volume to read, or its series' UID. Empty: the only one in the folder, or that of
  /// the named file.
  std::string series;
  /// With both of these, the file is read as bare little-endian elements. Slowest axis first.
  Shape raw_shape;
  std::optional<DType> raw_dtype;
  /// Whether a picture with a palette gives its indices (labels) or its colours. Unset: by how it looks.
  std::optional<Kind> palette_kind;

  bool operator==(const ReadOptions&) const = default;
};

namespace dicom {
struct Stack;
}

/// One volume that can be opened. A DICOM series may hold several.
struct Series {
  std::string uid;
  std::string description;
  std::string modality;
  Index files = 0;
  /// For ReadOptions::series: the series number, as "5", or "5.2" for the second volume of that series.
  std::string name;
  std::optional<Index> number;
  /// Zeros if the volume cannot be read, and `problem` then says why.
  Index3 size{};
  Index frames = 0;
  std::string problem;
  /// Its arranged headers. Null if there is a problem.
  std::shared_ptr<const dicom::Stack> stack;
};

/// The DICOM volumes in a folder, or in one file that holds several, from their headers alone. The series
/// with most files comes first. Empty for any other path.
std::vector<Series> list_series(const std::filesystem::path& path, const Context& context = {});

/// The middle slice of a listed volume's first frame. Nothing else is decoded.
Image read_middle_slice(const Series& series, const Context& context = {});

struct OpenedImage {
  SourcePtr source;
  /// What the user should know about how the file was read.
  std::vector<std::string> warnings;
};

/// Opens any supported file, known by its content, or a DICOM folder. One DICOM slice stands for its series.
/// `kind_reason` is set only if the file states its kind. An image that there is no room to hold stays on
/// disk, and reading it then fails if its file has changed.
OpenedImage open_file(const std::filesystem::path& path, const ReadOptions& options = {},
                      const Context& context = {});

/// The same, with all the voxels in memory.
Image read_image(const std::filesystem::path& path, const ReadOptions& options = {},
                 const Context& context = {});

/// Writes the format that the extension names, whole or not at all, and never changes a value to make it fit.
/// Returns warnings about what the format could not hold.
std::vector<std::string> write_image(const Source& source, const std::filesystem::path& path,
                                     Overwrite overwrite = Overwrite::refuse, const Context& context = {});

/// Refuses an unknown extension or a path that cannot be written.
void check_image_output(const std::filesystem::path& path, Overwrite overwrite);

/// Whether the format that the extension names can store `dtype` without loss.
bool can_store(const std::filesystem::path& path, DType dtype);

struct FileType {
  std::string name;
  std::vector<std::string> extensions;
  bool writable = false;
};

std::vector<FileType> file_types();

}  // namespace voxscope
