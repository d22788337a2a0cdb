#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/data/region.h"
#include "core/io/files/input_file.h"

namespace voxscope::dicom {

/// Every element that is kept. The patient's details are never among them, so they cannot leak.
enum class Tag : std::uint32_t {
  stored_sop_class = 0x0002'0002,
  transfer_syntax = 0x0002'0010,
  character_set = 0x0008'0005,
  image_type = 0x0008'0008,
  sop_class = 0x0008'0016,
  sop_instance = 0x0008'0018,
  modality = 0x0008'0060,
  series_description = 0x0008'103e,
  scanning_sequence = 0x0018'0020,
  slice_thickness = 0x0018'0050,
  repetition_time = 0x0018'0080,
  echo_number = 0x0018'0086,
  spacing_between_slices = 0x0018'0088,
  frame_time = 0x0018'1063,
  imager_pixel_spacing = 0x0018'1164,
  series_uid = 0x0020'000e,
  instance_number = 0x0020'0013,
  position = 0x0020'0032,
  orientation = 0x0020'0037,
  temporal_position = 0x0020'0100,
  temporal_index = 0x0020'9128,
  samples_per_pixel = 0x0028'0002,
  photometric = 0x0028'0004,
  planar_configuration = 0x0028'0006,
  frame_count = 0x0028'0008,
  rows = 0x0028'0010,
  columns = 0x0028'0011,
  pixel_spacing = 0x0028'0030,
  bits_allocated = 0x0028'0100,
  bits_stored = 0x0028'0101,
  high_bit = 0x0028'0102,
  pixel_representation = 0x0028'0103,
  padding_value = 0x0028'0120,
  padding_limit = 0x0028'0121,
  rescale_intercept = 0x0028'1052,
  rescale_slope = 0x0028'1053,
  rescale_type = 0x0028'1054,
  palette_descriptor = 0x0028'1101,
  palette_red = 0x0028'1201,
  palette_green = 0x0028'1202,
  palette_blue = 0x0028'1203,
  lut_descriptor = 0x0028'3002,
  lut_data = 0x0028'3006,
  pet_units = 0x0054'1001,
  image_index = 0x0054'1330,
  dose_units = 0x3004'0002,
  frame_offsets = 0x3004'000c,
  dose_scaling = 0x3004'000e,
};

/// Values by tag, with those in the sequences that matter lifted to the top.
struct Elements {
  std::map<Tag, std::string> values;

  bool has(Tag tag) const { return !words(tag).empty(); }
  /// Without padding. Empty if the element is missing.
  std::string_view words(Tag tag) const;
  /// The numbers of a text value. None if any is malformed or not finite.
  std::vector<double> numbers(Tag tag) const;
  /// Number `i` of a value of 16-bit numbers.
  int word(Tag tag, int fallback, Index i = 0) const;
};

/// A run of bytes of pixel data.
struct Fragment {
  Span bytes;
  /// It begins as a JPEG or JPEG 2000 stream does.
  bool starts_stream = false;
};

struct DataSet {
  /// Binary values are little-endian here, whatever the file's order.
  Elements shared;
  std::vector<Elements> per_frame;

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
void read_data_set(InputFile& file, DataSet& data);

}  // namespace voxscope::dicom
