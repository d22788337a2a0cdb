#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/data/dtype.h"
#include "core/io/dicom/tags.h"

namespace voxscope::dicom {

struct Value {
  /// Binary numbers are little-endian here, whatever the file's order.
  std::string bytes;
  /// None for text.
  std::optional<DType> dtype;
};

/// The kept elements of a file, of one frame or of one item of a sequence.
struct Elements {
  std::map<Tag, Value> values;
  std::map<Tag, std::vector<Elements>> sequences;
  /// Where a frame finds what it does not state itself.
  const Elements* shared = nullptr;

  bool has(Tag tag) const;
  /// `tag` if it is there, and otherwise `other`.
  Tag either(Tag tag, Tag other) const { return has(tag) ? tag : other; }
  /// These are empty if the element is missing.
  std::string_view bytes(Tag tag) const;
  std::span<const Elements> items(Tag tag) const;
  /// Without padding.
  std::string_view words(Tag tag) const;
  /// As UTF-8, and cut short if it is long.
  std::string readable(Tag tag, std::string_view character_set) const;

  /// From text or binary. None if any is malformed or not finite.
  std::vector<double> numbers(Tag tag) const;
  /// The first of them. For values that only order or describe, where a malformed one is no reason to refuse.
  double number(Tag tag, double fallback) const;
  /// None if the element is missing. Refuses any other count.
  std::vector<double> exactly(Index count, Tag tag) const;
  /// The bits of number `i` in a value of 16-bit numbers.
  int word(Tag tag, int fallback, Index i = 0) const;

 private:
  const Value* find(Tag tag) const;
};

}  // namespace voxscope::dicom
