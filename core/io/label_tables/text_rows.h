#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxscope {

struct TextField {
  /// Trimmed, without its quotes, and with a space for each line break.
  std::string words;
  bool quoted = false;
};

struct TextRow {
  /// Where it starts, counting from 1.
  int line = 0;
  std::vector<TextField> fields;
  /// It starts with #, which is left out of its fields.
  bool comment = false;
  /// A quote in it is never closed, so it has taken the rest of the text.
  bool unclosed = false;
};

/// Without a byte order mark. Refuses bytes that are not UTF-8.
std::string_view utf8_text(std::string_view bytes);

/// The rows of a table that are not empty. A separator of ' ' stands for any run of spaces and tabs.
std::vector<TextRow> text_rows(std::string_view table, char separator);

}  // namespace voxscope
