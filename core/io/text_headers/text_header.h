#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/io/files/raw_voxels.h"

// What NRRD and MetaImage share: a header of text lines, then the voxels, there or in another file.
namespace voxscope {

/// The next line, trimmed, or nothing at the end of the file.
std::optional<std::string> read_header_line(InputFile& file);

std::string_view without_byte_order_mark(std::string_view words);

/// Exactly `count` numbers between blanks. `field` names them in the error.
std::vector<double> parse_numbers(std::string_view line, Index count, std::string_view field);

/// A header's values by name. Names match whatever their case and spaces.
class HeaderFields {
 public:
  void add(std::string_view field, std::string_view value);

  bool has(std::string_view field) const;
  /// Refuses a field that is missing, or is given twice with different values.
  const std::string& value(std::string_view field) const;
  /// In lower case, or empty if the field is missing.
  std::string keyword(std::string_view field) const;
  /// Exactly `count` numbers, or `count` times `fallback` if the field is missing.
  std::vector<double> numbers(std::string_view field, Index count, double fallback) const;
  /// Exactly `count` whole numbers of at least `lowest`.
  Shape integers(std::string_view field, Index count, Index lowest) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

/// Where and how a header says that its voxels are stored.
struct Payload {
  Encoding encoding;
  Shape shape;
  /// Relative to the header. Empty if the voxels follow the header.
  std::string file_name;
  bool is_text = false;
  bool compressed = false;
  Index skipped_lines = 0;
  /// Before inflating. -1 means that the voxels are the file's last bytes.
  Index skipped_bytes = 0;
  Index skipped_inflated_bytes = 0;
};

/// `header` has been read to the end of its last line. Bytes to spare add to `warnings`.
Tensor read_payload(InputFile& header, const Payload& payload, std::vector<std::string>& warnings,
                    const Context& context);

/// Gives an image of one or two axes the others: 1 mm long, and at right angles to those it has.
void complete_axes(Geometry& geometry, Index known);

/// Each number in the fewest digits that read back as the same double.
std::string exact_numbers(const std::vector<double>& numbers, std::string_view separator);

}  // namespace voxscope
