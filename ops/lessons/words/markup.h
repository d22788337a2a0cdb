#pragma once

#include <string>
#include <vector>

namespace voxscope {

/// A part of a step's text. Each front end builds its own rich text from these, and `words` are always shown
/// as they are, so no text can hold a link, a picture or a script.
struct Phrase {
  enum class Kind { plain, bold, formula, variable, subscript, superscript, fraction };

  Kind kind = Kind::plain;
  /// They come before the parts.
  std::string words;
  /// A fraction has two.
  std::vector<Phrase> parts;

  bool operator==(const Phrase&) const = default;
};

/// Reads **bold** and $formulas$. A command that it does not know is shown as typed, and adds to `mistakes`.
Phrase parse_markup(std::string_view markup, std::vector<std::string>& mistakes);

/// Whether `place` is in a formula, where a fraction, ^ or _ takes what stands there.
bool awaits_argument(std::string_view markup, std::size_t place);

/// The phrase with each fraction as a/b, in brackets where it needs them.
Phrase with_fractions_on_one_line(Phrase phrase);

/// All of its words, on one line.
std::string plain_text(const Phrase& phrase);

}  // namespace voxscope
