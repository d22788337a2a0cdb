#include "ops/lessons/words/markup.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/text.h"

namespace voxscope {
namespace {

using Kind = Phrase::Kind;

constexpr int deepest_formula = 8;
constexpr auto none = std::string_view::npos;
constexpr auto unbreakable_space = "\u00a0";

const std::map<std::string, std::string, std::less<>> commands{
    {"alpha", "α"},  {"beta", "β"},  {"gamma", "γ"},  {"delta", "δ"},  {"Delta", "Δ"},  {"theta", "θ"},
    {"lambda", "λ"}, {"mu", "μ"},    {"pi", "π"},     {"sigma", "σ"},  {"omega", "ω"},  {"sum", "Σ"},
    {"int", "∫"},    {"sqrt", "√"},  {"times", "×"},  {"cdot", "·"},   {"pm", "±"},     {"le", "≤"},
    {"ge", "≥"},     {"ne", "≠"},    {"to", "→"},     {"infty", "∞"},  {"approx", "≈"}, {"sin", "sin"},
    {"cos", "cos"},  {"log", "log"}, {"lfloor", "⌊"}, {"rfloor", "⌋"}, {"lceil", "⌈"},  {"rceil", "⌉"}};

bool is_letter(char sign) {
  return (sign >= 'a' && sign <= 'z') || (sign >= 'A' && sign <= 'Z');
}
bool is_digit(char sign) {
  return sign >= '0' && sign <= '9';
}
bool is_blank(char sign) {
  return sign == ' ' || sign == '\n';
}

std::string_view take(std::string_view& rest, std::size_t count) {
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(taken.size());
  return taken;
}

std::string_view take_letters(std::string_view& rest) {
  return take(rest, std::ranges::find_if_not(rest, is_letter) - rest.begin());
}

// All the bytes of one sign of UTF-8.
std::string_view take_sign(std::string_view& rest) {
  std::size_t count = 1;
  while (count < rest.size() && (rest[count] & 0xc0) == 0x80) ++count;
  return take(rest, count);
}

void add(Phrase& whole, Phrase part) {
  const auto is_words = [](const Phrase& any) { return any.kind == Kind::plain && any.parts.empty(); };
  if (is_words(part) && !whole.parts.empty() && is_words(whole.parts.back())) {
    whole.parts.back().words += part.words;
  } else {
    whole.parts.push_back(std::move(part));
  }
}

Phrase plain(std::string_view words) {
  return {.words = std::string(words)};
}

class FormulaReader {
 public:
  FormulaReader(std::string_view formula, std::vector<std::string>& mistakes)
      : rest_(formula), mistakes_(mistakes) {}

  // Within braces, up to the one that closes them.
  Phrase read(Kind kind, int depth) {
    Phrase group{kind};
    while (!rest_.empty() && (depth == 0 || rest_[0] != '}')) add(group, read_part(depth));
    if (depth > 0 && take(rest_, 1).empty()) mistakes_.emplace_back("a formula has a { without its }");
    return group;
  }

 private:
  Phrase read_part(int depth) {
    if (rest_[0] == '\\') return read_command(depth);
    if ((rest_[0] == '^' || rest_[0] == '_') && rest_.size() > 1 && !is_blank(rest_[1]))
      return read_argument(take(rest_, 1) == "^" ? Kind::superscript : Kind::subscript, depth);
    if (is_letter(rest_[0])) return word(take_letters(rest_));
    const std::string_view sign = take_sign(rest_);
    if (sign == " ") return plain(unbreakable_space);
    return plain(sign == "-" ? "−" : (sign == "*" ? "·" : sign));
  }

  // A lone letter is a variable, and a word is a function's name.
  static Phrase word(std::string_view letters) {
    return {letters.size() == 1 ? Kind::variable : Kind::plain, std::string(letters)};
  }

  Phrase read_argument(Kind kind, int depth) {
    if (depth >= deepest_formula) {
      mistakes_.push_back(text("a formula is nested more than {} levels deep", deepest_formula));
      return plain(take(rest_, none));
    }
    if (rest_.starts_with('{')) {
      take(rest_, 1);
      return read(kind, depth + 1);
    }
    if (rest_.empty()) {
      mistakes_.emplace_back(R"(a fraction has two parts, as in \frac{1}{2})");
      return {kind};
    }
    return {kind, "", {is_letter(rest_[0]) ? word(take(rest_, 1)) : read_part(depth + 1)}};
  }

  Phrase read_command(int depth) {
    take(rest_, 1);
    const std::string_view name = take_letters(rest_);
    if (name == "frac")
      return {Kind::fraction, "", {read_argument(Kind::plain, depth), read_argument(Kind::plain, depth)}};
    if (const auto known = commands.find(name); known != commands.end()) {
      // The space after an opening bracket, or between π and its factor, only ends the command.
      const bool hugs =
          name == "lfloor" || name == "lceil" || (name == "pi" && rest_.size() > 1 && is_letter(rest_[1]));
      if (hugs && rest_.starts_with(' ')) take(rest_, 1);
      return plain(known->second);
    }
    std::vector<std::string> names(std::from_range, commands | std::views::keys);
    names.emplace_back("frac");
    if (!name.empty())
      mistakes_.push_back(
          text(R"(a formula has no command \{}; the nearest is \{})", name, nearest_name(name, names)));
    return plain('\\' + std::string(name));
  }

  std::string_view rest_;
  std::vector<std::string>& mistakes_;
};

// Where the bold that `rest` begins with ends, if it begins with any.
std::size_t end_of_bold(std::string_view rest) {
  if (!rest.starts_with("**")) return none;
  for (std::size_t i = 2; i < rest.size(); i += rest[i] == '\\' ? 2 : 1) {
    if (i > 2 && rest.substr(i).starts_with("**")) return i;
  }
  return none;
}

// The same for a formula. Its signs hug it, so "$5 to $6" is none.
std::size_t end_of_formula(std::string_view rest) {
  const std::size_t end = rest.starts_with('$') ? rest.find('$', 1) : none;
  if (end == none || end == 1) return none;
  return is_blank(rest[1]) || is_blank(rest[end - 1]) || rest[end - 1] == '\\' ? none : end;
}

bool is_in_formula(std::string_view markup, std::size_t place) {
  for (std::size_t i = 0; i < place; i += markup[i] == '\\' ? 2 : 1) {
    if (const std::size_t end = end_of_formula(markup.substr(i)); end != none) i += end;
    if (i > place) return true;
  }
  return false;
}

// A row of numbers or a product reads best on one line.
bool joins_numbers(std::string_view before, std::string_view after) {
  if (before.empty() || after.empty()) return false;
  const std::size_t end = after.find_first_not_of("-0123456789., ");
  if ((is_digit(before.back()) || before.back() == ',') && end != 0 && end != none && after[end] == ']')
    return true;
  if (is_digit(before.back())) return after.starts_with("×") || after.starts_with('=');
  return is_digit(after[0]) && (before.ends_with("×") || before.ends_with('='));
}

Phrase read_prose(Kind kind, std::string_view prose, std::vector<std::string>& mistakes) {
  Phrase whole{kind};
  for (std::string_view rest = prose; !rest.empty();) {
    if (rest.size() > 1 && rest[0] == '\\' && std::string_view("\\*$").contains(rest[1])) {
      add(whole, plain(take(rest, 2).substr(1)));
    } else if (const std::size_t bold = kind == Kind::bold ? none : end_of_bold(rest); bold != none) {
      add(whole, read_prose(Kind::bold, take(rest, bold + 2).substr(2, bold - 2), mistakes));
    } else if (const std::size_t end = end_of_formula(rest); end != none) {
      add(whole, FormulaReader(take(rest, end + 1).substr(1, end - 1), mistakes).read(Kind::formula, 0));
    } else {
      const std::string_view before = prose.substr(0, prose.size() - rest.size());
      const std::string_view sign = take(rest, 1);
      add(whole, plain(sign == " " && joins_numbers(before, rest) ? unbreakable_space : sign));
    }
  }
  return whole;
}

Phrase bracketed(const Phrase& part, bool is_below) {
  const std::string words = plain_text(part);
  std::string_view rest = words;
  take_sign(rest);
  const bool is_sum = words.contains('+') || words.contains("−") || words.contains('/');
  const bool is_product = !rest.empty() && !std::ranges::all_of(words, is_digit);
  return is_sum || (is_below && is_product) ? Phrase{Kind::plain, "(", {part, plain(")")}} : part;
}

// Whether a/b would run into what stands beside it, as in 2\frac{1}{2} or \frac{1}{2}x.
bool touches_a_neighbour(const std::vector<Phrase>& parts, std::size_t i) {
  const std::string before = i > 0 ? plain_text(parts[i - 1]) : "";
  if (!before.empty() && is_digit(before.back())) return true;
  if (i + 1 == parts.size()) return false;
  std::string_view after = parts[i + 1].words;
  return parts[i + 1].kind != Kind::plain || after.empty() ||
         !std::string_view("\u00a0+−=<>≤≥≠≈)]⌋⌉|,.·×").contains(take_sign(after));
}

}  // namespace

Phrase parse_markup(std::string_view markup, std::vector<std::string>& mistakes) {
  return read_prose(Kind::plain, markup, mistakes);
}

bool awaits_argument(std::string_view markup, std::size_t place) {
  if (!is_in_formula(markup, place)) return false;
  markup = markup.substr(0, place);
  if (markup.ends_with('^') || markup.ends_with('_')) return true;
  // Back over a fraction's first part.
  for (int depth = markup.ends_with('}') ? 1 : 0; depth > 0 && markup.size() > 1;) {
    markup.remove_suffix(1);
    if (markup.ends_with('}')) ++depth;
    if (markup.ends_with('{') && --depth == 0) markup.remove_suffix(1);
  }
  return markup.ends_with(R"(\frac)");
}

Phrase with_fractions_on_one_line(Phrase phrase) {
  for (std::size_t i = 0; i < phrase.parts.size(); ++i) {
    Phrase& part = phrase.parts[i];
    const bool touches = part.kind == Kind::fraction && touches_a_neighbour(phrase.parts, i);
    part = with_fractions_on_one_line(std::move(part));
    if (touches) part = {Kind::plain, "(", {part, plain(")")}};
  }
  if (phrase.kind != Kind::fraction) return phrase;
  return {Kind::plain, "", {bracketed(phrase.parts[0], false), plain("/"), bracketed(phrase.parts[1], true)}};
}

std::string plain_text(const Phrase& phrase) {
  if (phrase.kind == Kind::fraction || std::ranges::contains(phrase.parts, Kind::fraction, &Phrase::kind))
    return plain_text(with_fractions_on_one_line(phrase));
  std::string words = phrase.words;
  for (const Phrase& part : phrase.parts) words += plain_text(part);
  return words;
}

}  // namespace voxscope
