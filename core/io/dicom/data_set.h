#pragma once

#include <bit>
#include <span>
#include <vector>

#include "core/data/region.h"
#include "core/io/dicom/elements.h"
#include "core/io/files/input_file.h"

namespace voxscope::dicom {

constexpr Index max_frames = 200'000;

/// A run of bytes of pixel data.
struct Fragment {
  Span bytes;
  /// It begins as a JPEG or JPEG 2000 stream does.
  bool starts_stream = false;
};

/// Neither copied nor moved, since its frames point to `shared`.
struct DataSet {
  DataSet() = default;
  DataSet(const DataSet&) = delete;
  DataSet& operator=(const DataSet&) = delete;

  Elements shared;

  /// How to open the file so that positions match those of the fragments.
  Packing packing = Packing::none;
  Index start = 0;
  /// One fragment, unless the pixels are encapsulated. None if the file has no pixels.
  std::vector<Fragment> fragments;
  bool encapsulated = false;
  bool floating = false;
  std::endian byte_order = std::endian::little;
  /// The pixels are stored as 16-bit words, whatever their size.
  bool in_words = false;
};

/// With the letters DICM that end it.
constexpr Index preamble_bytes = 132;

bool has_preamble(std::string_view head);
bool starts_as_dicom(std::string_view head);

/// Reads a file's elements and finds its pixels. After an error, `data` holds what came before the fault.
/// The text of the elements in `also` is kept too, as are a structure set's contours if it names them.
void read_data_set(InputFile& file, DataSet& data, std::span<const Tag> also = {});

}  // namespace voxscope::dicom
