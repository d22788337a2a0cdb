#include "core/io/label_tables/text_rows.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/data/error.h"

namespace voxscope {
namespace {

class RowReader {
 public:
  RowReader(std::string_view table, char separator) : rest_(table), separator_(separator) {}

  bool at_end() const { return rest_.empty(); }

  TextRow row() {
    TextRow row{.line = line_};
    skip_blanks();
    // A first column may hold colours such as #ff0000.
    const bool colour = rest_.size() > 7 && rest_[7] == separator_ && separator_ != ' ' &&
                        rest_.find_first_not_of("0123456789abcdefABCDEF", 1) == 7;
    row.comment = !colour && take("#");
    do {
      TextField next = field(row);
      if (separator_ != ' ' || next.quoted || !next.words.empty()) row.fields.push_back(std::move(next));
    } while (take({&separator_, 1}) || (separator_ == ' ' && take("\t")));
    take_line_break();
    return row;
  }

 private:
  bool take(std::string_view start) {
    const bool found = rest_.starts_with(start);
    if (found) rest_.remove_prefix(start.size());
    return found;
  }

  bool take_line_break() {
    const bool found = take("\r\n") || take("\n") || take("\r");
    if (found) ++line_;
    return found;
  }

  void skip_blanks() {
    while (take(" ") || (separator_ != '\t' && take("\t"))) {
    }
  }

  TextField field(TextRow& row) {
    skip_blanks();
    TextField field{.quoted = !row.comment && take("\"")};
    if (field.quoted) row.unclosed = !read_quoted(field.words);
    const std::string ends{'\r', '\n', separator_, separator_ == ' ' ? '\t' : separator_};
    const std::string_view plain = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(plain.size());
    field.words = std::string(trim(field.words.append(plain)));
    return field;
  }

  // False if the text ends first.
  bool read_quoted(std::string& words) {
    while (!at_end()) {
      if (take_line_break()) {
        if (!words.ends_with(' ')) words += ' ';
      } else if (take("\"\"")) {
        words += '"';
      } else if (take("\"")) {
        return true;
      } else {
        words += rest_.front();
        rest_.remove_prefix(1);
      }
    }
    return false;
  }

  std::string_view rest_;
  char separator_;
  int line_ = 1;
};

bool is_utf8(std::string_view bytes) {
  try {
    return !nlohmann::json(bytes).dump().empty() && !bytes.contains('\0');
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

}  // namespace

std::string_view utf8_text(std::string_view bytes) {
  if (!is_utf8(bytes)) fail(ErrorCode::bad_file, "is not UTF-8 text; save it as UTF-8");
  return bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::vector<TextRow> text_rows(std::string_view table, char separator) {
  std::vector<TextRow> rows;
  for (RowReader reader(table, separator); !reader.at_end();) {
    TextRow row = reader.row();
    if (std::ranges::any_of(row.fields, [](const TextField& field) { return !field.words.empty(); }))
      rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace voxscope
