#pragma once

#include <map>

#include "core/data/context.h"
#include "core/data/tensor.h"
#include "core/io/dicom/stack.h"

namespace voxscope::dicom {

/// Decodes the frames of one stack, on any number of threads.
class PixelReader {
 public:
  /// A deflated file can be read only from its start, so one that holds several of the frames is inflated
  /// here, once.
  PixelReader(const Stack& stack, const Context& context);

  /// The frame that a slice is in: its values, through its table if it has one, or its RGB colours, as a
  /// contiguous (channels, y, x) tensor. No slope or intercept is applied, and a mosaic is whole.
  Tensor read(const Slice& slice) const;

 private:
  void inflate(const SliceFile& file, const Context& context) const;
  void fetch(const SliceFile& file, Index begin, std::span<std::byte> bytes) const;
  Tensor read_native(const Slice& slice) const;
  std::string read_fragments(const Slice& slice) const;

  /// For each inflated file, what to add to a position in it to find the same byte in `memory_` or
  /// `scratch_`.
  std::map<const SliceFile*, Index> shifts_;
  Tensor memory_;
  DiskFilePtr scratch_;
};

}  // namespace voxscope::dicom
