#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/image_file.h"
#include "core/io/input_file.h"

namespace voxscope {

/// One file format. A new one is one file and one line in the list in image_file.cpp.
struct Format {
  std::string name;
  /// In lower case. They choose the format of an output; an input is known by its content.
  std::vector<std::string> extensions;
  /// What it can store, narrowest first.
  std::vector<DType> dtypes;

  bool (*recognises)(std::string_view head) = nullptr;
  Image (*read)(InputFile& file, const ReadOptions& options, const Context& context) = nullptr;
  /// Stores the source as `dtype`, and returns the names of what the format had no place for.
  std::vector<std::string> (*write)(const Source& source, DType dtype, Sink& sink,
                                    const Context& context) = nullptr;
};

Format nifti_format();
Format npy_format();
Format png_format();
Format jpeg_format();

/// What a format that stores only voxels loses of this image.
std::vector<std::string> beyond_voxels(const ImageInfo& info);

}  // namespace voxscope
