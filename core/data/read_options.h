#pragma once

#include <optional>
#include <string>

#include "core/data/image.h"

namespace voxscope {

/// What a file does not say itself, or says wrongly.
struct ReadOptions {
  /// One letter from "tczyx" for each axis of a bare array, slowest first. Empty: by its rank.
  std::string axes;
  /// Which image of several to read, such as a series in a DICOM folder. Empty: the only one.
  std::string member;
  /// With both of these, the file is read as bare little-endian elements. Slowest axis first.
  Shape raw_shape;
  std::optional<DType> raw_dtype;
  /// Overrides what the file says and what its voxels look like. A picture with a palette then gives its
  /// indices as labels, or its colours as an image.
  std::optional<Kind> kind;
  /// The type that an array's elements really have, if their bits were saved as another of that width.
  std::optional<DType> bits_of;
  /// An accelerator's layout that an array is stored in, such as NC1HWC0, and its shape without the padding.
  std::string stored_layout;
  Shape true_shape;

  bool operator==(const ReadOptions&) const = default;
};

}  // namespace voxscope
