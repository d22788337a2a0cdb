#include "core/io/dicom/lookup.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/files/bytes.h"

namespace voxscope::dicom {
namespace {

using Table = std::vector<double>;

[[noreturn]] void refuse() {
  fail(ErrorCode::bad_file,
       "the palette, Modality LUT or table of real-world values is missing, truncated or corrupt; export the "
       "file "
       "again");
}

// A segmented palette is a list of three kinds of segment: entries, a ramp, and a copy of earlier segments.
class Segments {
 public:
  Segments(std::string_view bytes, Index entries) : bytes_(bytes), entries_(entries) {}

  Table expand() {
    for (Index at = 0; std::ssize(table_) < entries_;) at = append(at, true);
    return table_;
  }

 private:
  int word(Index at) const {
    if (2 * at + 2 > std::ssize(bytes_)) refuse();
    return integer_at<std::uint16_t>(bytes_, 2 * at);
  }

  // Returns where the next segment starts.
  Index append(Index at, bool may_copy) {
    const int kind = word(at);
    const int count = word(at + 1);
    if (count == 0) refuse();
    if (kind == 0) {
      for (Index i = 0; i < count; ++i) table_.push_back(word(at + 2 + i));
      return at + 2 + count;
    }
    if (kind == 1 && !table_.empty()) {
      const double from = table_.back();
      for (int i = 1; i <= count; ++i) table_.push_back(std::round(from + (word(at + 2) - from) * i / count));
      return at + 3;
    }
    if (kind != 2 || !may_copy) refuse();
    Index copied = (word(at + 2) + (Index{word(at + 3)} << 16)) / 2;
    for (int i = 0; i < count && std::ssize(table_) < entries_; ++i) copied = append(copied, false);
    return at + 4;
  }

  std::string_view bytes_;
  Index entries_;
  Table table_;
};

Table table_of(const Elements& elements, Tag descriptor, Tag tag, DType dtype) {
  const Index entries = (elements.word(descriptor, 0, 0) + 0xffff) % 0x10000 + 1;  // 0 means 2^16.
  const std::string_view bytes = elements.bytes(tag);
  Table table;
  if (tag >= Tag::segmented_red && tag <= Tag::segmented_blue) {
    table = Segments(bytes, entries).expand();
  } else {
    if (std::ssize(bytes) < entries * size_of(dtype)) refuse();
    // Entries of 8 bits may still take a word each.
    const bool words = std::ssize(bytes) >= 2 * entries;
    for (Index i = 0; i < entries; ++i)
      table.push_back(words ? integer_at<std::uint16_t>(bytes, 2 * i) : integer_at<std::uint8_t>(bytes, i));
  }
  table.resize(entries);
  for (double& level : table) level = dtype == DType::uint16 || level < 256 ? level : std::floor(level / 256);
  return table;
}

// Indices beyond either end of a table take the entry there.
void look_up(const Tensor& indices, const Table& table, int first_word, const Tensor& plane) {
  if (table.empty() || !is_integer(indices.dtype())) refuse();
  const double first =
      holds_exactly(indices.dtype(), DType::int8) ? static_cast<std::int16_t>(first_word) : first_word;
  std::vector<double> values = indices.values();
  for (double& value : values)
    value = table[static_cast<Index>(
        std::clamp<double>(value - first, 0, static_cast<double>(table.size() - 1)))];
  from_doubles(values, plane.dtype(), plane.address());
}

// A descriptor's third number is the depth of the entries.
DType entry_dtype(const Elements& elements, Tag descriptor) {
  return elements.word(descriptor, 0, 2) > 8 ? DType::uint16 : DType::uint8;
}

}  // namespace

Tensor palette_colours(const Tensor& indices, const SliceFile& file) {
  const Elements& elements = file.elements();
  const Tensor planes(entry_dtype(elements, Tag::palette_descriptor),
                      {3, indices.extent(1), indices.extent(2)});
  for (Index channel = 0; const Tag tag : {elements.either(Tag::palette_red, Tag::segmented_red),
                                           elements.either(Tag::palette_green, Tag::segmented_green),
                                           elements.either(Tag::palette_blue, Tag::segmented_blue)}) {
    look_up(indices, table_of(elements, Tag::palette_descriptor, tag, planes.dtype()),
            elements.word(Tag::palette_descriptor, 0, 1), planes.slice(0, {channel, channel + 1}));
    ++channel;
  }
  return planes;
}

Tensor table_values(const Tensor& indices, const Slice& slice) {
  const Tensor plane(decoded_dtype(slice), indices.shape());
  if (slice.value_table != nullptr) {
    look_up(indices, slice.value_table->numbers(Tag::mapping_table),
            slice.value_table->word(Tag::mapping_first, 0), plane);
  } else {
    const Elements& elements = slice.file->elements();
    look_up(indices, table_of(elements, Tag::lut_descriptor, Tag::lut_data, plane.dtype()),
            elements.word(Tag::lut_descriptor, 0, 1), plane);
  }
  return plane;
}

DType decoded_dtype(const Slice& slice) {
  const SliceFile& file = *slice.file;
  if (slice.value_table != nullptr) return DType::float64;
  if (file.has_modality_lut()) return entry_dtype(file.elements(), Tag::lut_descriptor);
  return file.colours == Colours::palette ? entry_dtype(file.elements(), Tag::palette_descriptor)
                                          : file.dtype;
}

}  // namespace voxscope::dicom
