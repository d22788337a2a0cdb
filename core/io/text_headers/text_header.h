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

/// Takes the first word off `rest`.
std::string_view next_word(std::string_view& rest, std::string_view separators);
std::vector<std::string_view> words_of(std::string_view line);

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

/// Gives an image of one or two axes the others: 1 mm long, and at right angles to those it has.
void complete_axes(Geometry& geometry, Index known);

/// Each number in the fewest digits that read back as the same double.
std::string exact_numbers(const std::vector<double>& numbers, std::string_view separator);

}  // namespace voxscope
