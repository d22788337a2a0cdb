#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/files/raw_voxels.h"
#include "core/io/image_file.h"
#include "core/io/properties.h"

namespace voxscope {

/// A file or a folder whose format is not known yet.
class Probe {
 public:
  Probe(std::filesystem::path path, ReadOptions options);

  const std::filesystem::path& path() const { return path_; }
  const ReadOptions& options() const { return options_; }
  bool is_folder() const { return is_folder_; }
  /// A file's first kilobyte, inflated if it is gzipped. Empty for a folder.
  std::string_view head() const;

 private:
  std::filesystem::path path_;
  ReadOptions options_;
  bool is_folder_;
  mutable std::string head_;
};

class FolderIndex;
struct TensorList;

struct Sidecar {
  std::filesystem::path path;
  std::string content;
};

/// Whether the image has label names, and a table would give them back as they are.
bool names_fit_a_table(const ImageInfo& info);

/// That table, as atlas.nii.txt for atlas.nii.gz, unless the right one is there already.
std::vector<Sidecar> label_sidecars(const ImageInfo& info, const std::filesystem::path& image,
                                    Notices& notices);

/// One file format. A new one is one file and one line in the list in formats.cpp.
struct Format {
  std::string name;
  /// In lower case. They choose the format of an output; an input is known by its content.
  std::vector<std::string> extensions;
  /// Those of headers that keep their voxels in another file. They are read, and never written.
  std::vector<std::string> detached_extensions;
  /// One of `extensions` that asks for gzip, as .gz does.
  std::string gzip_extension;
  /// What it can store, narrowest first.
  std::vector<DType> dtypes;

  bool (*recognises)(const Probe& probe) = nullptr;
  /// Reads the header alone. `files` may be left empty if there is no file but `path`, and `read` need not
  /// repeat the header's notices.
  ImageFile (*open)(const std::filesystem::path& path, const ReadOptions& options,
                    const Context& context) = nullptr;
  /// The same, for a format whose file stands for others in its folder, which `index` may know already.
  ImageFile (*open_indexed)(const std::filesystem::path& path, const ReadOptions& options, FolderIndex* index,
                            const Context& context) = nullptr;
  /// For a format that may hold several images.
  std::vector<Member> (*list_members)(const std::filesystem::path& path, const Context& context) = nullptr;
  /// For a format of bare arrays.
  TensorList (*list_tensors)(const std::filesystem::path& path, const Context& context) = nullptr;
  /// Stores the source as `dtype`.
  Written (*write)(const Source& source, DType dtype, Sink& sink, const Context& context) = nullptr;
  /// Before that, puts vectors and tensors the way that the format has them.
  SourcePtr (*arrange)(const SourcePtr& image) = nullptr;
  /// What goes into files beside the image. It may add notices. Null if the header holds label names too.
  std::vector<Sidecar> (*sidecars)(const ImageInfo& info, const std::filesystem::path& path,
                                   Notices& notices) = label_sidecars;
  /// What it writes may be smaller than the voxels.
  bool compresses = false;
  /// Many of its readers take no 64-bit integers.
  bool prefers_int32 = false;
  /// It holds bare numbers, with no geometry.
  bool holds_arrays = false;
  /// A file's own bytes show that it is of this format.
  bool has_signature = true;
};

/// In the order in which they are tried.
const std::vector<Format>& formats();

/// The first that recognises the file or folder, or null.
const Format* find_format(const Probe& probe);

/// What `open_file` makes of a format's `open`: errors name the path, and a file that changes is refused.
ImageFile checked_file(const std::filesystem::path& path, bool holds_arrays,
                       const std::function<ImageFile()>& open);

// What several formats share.

inline Notice no_orientation() {
  return {NoticeCode::no_orientation, "the header gives no orientation, so left and right are unknown"};
}

/// Where a file holds an image as one array.
struct RawArray {
  std::filesystem::path path;
  Packing packing = Packing::detect;
  /// Counted once the file is inflated.
  Index offset = 0;
  Encoding encoding;
  StoredAxes axes{};
};

/// The image that `header` describes, whose `read` streams it from `array`.
ImageFile raw_image_file(ImageInfo header, const RawArray& array, Notices notices = {});

/// The integers, float32 and float64: what most volume formats store.
std::vector<DType> c_dtypes();

/// Vectors in LPS and tensors as the upper triangle, which is what ITK takes NRRD and MetaImage to hold.
SourcePtr arranged_for_itk(const SourcePtr& image);

}  // namespace voxscope
