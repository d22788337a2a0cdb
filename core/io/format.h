#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/files/input_file.h"
#include "core/io/image_file.h"
#include "core/io/properties.h"

namespace voxscope {

struct Sidecar {
  std::filesystem::path path;
  std::string content;
};

/// One file format. A new one is one file and one line in the list in image_file.cpp.
struct Format {
  std::string name;
  /// In lower case. They choose the format of an output; an input is known by its content.
  std::vector<std::string> extensions;
  /// Those of headers that keep their voxels in another file. They are read, and never written.
  std::vector<std::string> detached_extensions;
  /// What it can store, narrowest first.
  std::vector<DType> dtypes;

  bool (*recognises)(std::string_view head) = nullptr;
  /// A format has one of these two: the first if its voxels can stay on disk.
  OpenedImage (*open)(InputFile& file, const ReadOptions& options, const Context& context) = nullptr;
  Image (*read)(InputFile& file, const ReadOptions& options, const Context& context) = nullptr;
  /// Stores the source as `dtype`.
  Written (*write)(const Source& source, DType dtype, Sink& sink, const Context& context) = nullptr;
  /// Before that, puts vectors and tensors the way that the format has them.
  SourcePtr (*arrange)(const SourcePtr& image) = nullptr;
  /// What goes into files beside the image. It may add warnings.
  std::vector<Sidecar> (*sidecars)(const ImageInfo& info, const std::filesystem::path& path,
                                   std::vector<std::string>& warnings) = nullptr;
  /// What it writes may be smaller than the voxels.
  bool compresses = false;
  /// Many of its readers take no 64-bit integers.
  bool prefers_int32 = false;
};

Format dicom_format();
Format nifti_format();
Format nrrd_format();
Format meta_image_format();
Format tiff_format();
Format npy_format();
Format png_format();
Format jpeg_format();
Format bmp_format();

// What cannot be known by its content.
OpenedImage open_dicom_folder(const std::filesystem::path& folder, const ReadOptions& options,
                              const Context& context);
OpenedImage open_headerless(const std::filesystem::path& path, const ReadOptions& options,
                            const Context& context);
/// Nothing unless `path` is the .img of a NIfTI or Analyze pair.
std::optional<OpenedImage> open_pair_by_voxels(const std::filesystem::path& path, const Context& context);

constexpr std::string_view no_orientation_warning =
    "the header gives no orientation, so left and right are unknown";

/// The integers, float32 and float64: what most volume formats store.
std::vector<DType> c_dtypes();

/// Vectors in LPS and tensors as the upper triangle, which is what ITK takes NRRD and MetaImage to hold.
SourcePtr arranged_for_itk(const SourcePtr& image);

}  // namespace voxscope
