#include "core/io/label_tables/label_columns.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/data/dtype.h"
#include "core/data/error.h"

namespace voxscope {
namespace {

// Lists of words, best first.
constexpr std::string_view label_titles = "id label value code index idx number no nr num key intensity roi";
constexpr std::string_view name_titles =
    "name names structure region label roi area organ tissue class anatomy segment parcel description";
// A title with one of these is about something else: "parent_id", "short name".
constexpr std::string_view other_titles =
    "parent color colour hex rgb rgba r g b a red green blue alpha opacity hemisphere hemi side short "
    "abbreviation abbr acronym file row unnamed volume voxels count mean of network";
constexpr std::string_view sides = "l r lh rh left right both bilateral midline m b n/a na none -";
constexpr std::string_view colours =
    "red green blue yellow cyan magenta orange purple pink brown black white grey gray";

std::optional<std::size_t> place_in(std::string_view list, std::string_view word) {
  const std::vector<std::string_view> words = split(list, ' ');
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional<std::size_t>(found - words.begin());
}

// "LabelValue" and "label_value" are both "label" and "value".
std::vector<std::string> words_of(std::string_view title) {
  std::vector<std::string> words(1);
  for (unsigned char before = 0; const unsigned char letter : title) {
    const bool is_letter = std::isalpha(letter) != 0;
    if (!is_letter || (std::isupper(letter) != 0 && std::islower(before) != 0)) words.emplace_back();
    if (is_letter) words.back() += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  std::erase(words, "");
  return words;
}

bool is_about_other(std::string_view title) {
  return std::ranges::any_of(
      words_of(title), [](const std::string& word) { return place_in(other_titles, word).has_value(); });
}

// Lower is better. The last word says what a column is: "label name" holds names, and "region id" does not.
std::optional<std::size_t> title_rank(std::string_view title, std::string_view titles) {
  const std::vector<std::string> words = words_of(title);
  if (words.empty() || is_about_other(title)) return std::nullopt;
  const std::string& last = words.back();
  for (const std::string_view prefix : {"label", "roi", "region"}) {
    if (last.starts_with(prefix) && last != prefix && last.size() > prefix.size() + 1)
      return place_in(titles, last.substr(prefix.size()));
  }
  return place_in(titles, last);
}

struct Column {
  std::size_t place = 0;
  std::string title;
  /// The fields that are not empty.
  std::vector<const TextField*> fields;

  std::size_t labels() const {
    return std::ranges::count_if(fields, [](const TextField* field) { return label_in(*field).has_value(); });
  }
  bool holds_labels() const { return 2 * labels() >= fields.size() && labels() > 0; }
  bool has_words() const {
    return std::ranges::any_of(fields, [](const TextField* field) { return !parse_number(field->words); });
  }
  bool holds_only(std::string_view list) const {
    return std::ranges::all_of(
        fields, [&](const TextField* field) { return place_in(list, lowercase(field->words)).has_value(); });
  }
  bool holds_colour_codes() const {
    return std::ranges::all_of(fields, [](const TextField* field) { return is_colour_code(*field); });
  }
  std::size_t distinct() const {
    std::set<std::string_view> seen;
    for (const TextField* field : fields) seen.insert(field->words);
    return seen.size();
  }
  /// Whether it goes 0, 1, 2 or 1, 2, 3.
  bool counts_rows() const {
    double next = label_in(*fields.front()) == 0 ? 0 : 1;
    return std::ranges::all_of(fields, [&](const TextField* field) { return label_in(*field) == next++; });
  }
};

using Columns = std::vector<Column>;

Columns columns_of(const TextRow& header, const std::vector<TextRow>& rows) {
  Columns columns;
  for (const TextRow& row : rows) {
    columns.resize(std::max(columns.size(), row.fields.size()));
    for (std::size_t i = 0; i < row.fields.size(); ++i) {
      if (!row.fields[i].words.empty()) columns[i].fields.push_back(&row.fields[i]);
    }
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].place = i;
    if (i < header.fields.size()) columns[i].title = header.fields[i].words;
  }
  std::erase_if(columns, [](const Column& column) { return column.fields.empty(); });
  return columns;
}

const Column* best_titled(const Columns& columns, std::string_view titles) {
  const auto best = std::ranges::min_element(
      columns, {}, [&](const Column& column) { return title_rank(column.title, titles).value_or(SIZE_MAX); });
  return best != columns.end() && title_rank(best->title, titles) ? &*best : nullptr;
}

bool hold_the_same(const Column& a, const Column& b) {
  return std::ranges::equal(a.fields, b.fields, [](const TextField* x, const TextField* y) {
    return label_in(*x) == label_in(*y);
  });
}

[[noreturn]] void refuse_to_choose(const Column& a, const Column& b) {
  fail(ErrorCode::bad_file,
       "the labels could be in column {} or {}; give the table a header that calls one of them \"id\"",
       a.place + 1, b.place + 1);
}

std::size_t label_column(Columns columns) {
  const auto words = std::ranges::find_if_not(columns, &Column::holds_labels);
  const Index leading = words - columns.begin();
  const bool codes_follow = words != columns.end() && words->holds_colour_codes();
  std::erase_if(columns, [](const Column& column) { return !column.holds_labels(); });
  if (columns.empty()) fail(ErrorCode::bad_file, "no line has a label's number and its name");
  // A column of ids may only number the rows of a database, beside the values that the voxels hold.
  if (const Column* titled = best_titled(columns, label_titles)) {
    if (titled != &columns.front() || !titled->counts_rows()) return titled->place;
    const Columns others(columns.begin() + 1, columns.end());
    const Column* rival = best_titled(others, "label value");
    if (rival != nullptr && rival->distinct() == rival->fields.size() && !hold_the_same(*titled, *rival)) {
      fail(ErrorCode::bad_file, "the labels could be in column {:?} or {:?}; remove or rename the other",
           titled->title, rival->title);
    }
    return titled->place;
  }
  const Column& first = columns.front();
  const auto second = std::find_if(columns.begin() + 1, columns.end(), [](const Column& column) {
    return !is_about_other(column.title) && !title_rank(column.title, name_titles) &&
           column.distinct() == column.fields.size();
  });
  if (second == columns.end() || hold_the_same(first, *second)) return first.place;
  // R and pandas write the numbers of their rows first, with no title or a made-up one.
  const bool untitled = words_of(first.title).empty() || first.title == "X" || is_about_other(first.title);
  const bool side_by_side = leading == 2 && second == columns.begin() + 1 && !codes_follow;
  if (untitled && !second->title.empty() && side_by_side) return second->place;
  if ((untitled && !second->title.empty()) || (side_by_side && first.counts_rows()))
    refuse_to_choose(first, *second);
  return first.place;
}

std::size_t name_column(Columns columns, std::size_t label) {
  std::erase_if(columns, [&](const Column& column) { return column.place == label; });
  Columns titled = columns;
  // Under any title but "name", numbers are more likely another id.
  if (std::ranges::any_of(columns, [](const Column& column) {
        return column.has_words() && title_rank(column.title, name_titles);
      })) {
    std::erase_if(titled, [](const Column& column) {
      return !column.has_words() && title_rank(column.title, name_titles) != 0;
    });
  }
  if (const Column* best = best_titled(titled, name_titles)) return best->place;
  const bool has_codes =
      std::erase_if(columns, [](const Column& column) { return column.holds_colour_codes(); }) > 0;
  const auto best = std::ranges::max_element(columns, {}, [](const Column& column) {
    const bool other = is_about_other(column.title) || column.holds_only(sides) || column.holds_only(colours);
    return std::tuple(!other, column.has_words(), column.distinct());
  });
  const bool any_words = has_codes || std::ranges::any_of(columns, &Column::has_words);
  if (best == columns.end() || !any_words)
    fail(ErrorCode::bad_file, "no line has a label's number and its name");
  if (best->has_words() || columns.size() + (has_codes ? 1 : 0) == 2) return best->place;
  // Numbers are names only beside nothing but a colour.
  const auto worded = std::ranges::find_if(columns, &Column::has_words);
  if (worded != columns.end()) return worded->place;
  fail(ErrorCode::bad_file, "no column holds words; give the table a header that calls one \"name\"");
}

}  // namespace

std::optional<double> label_in(const TextField& field) {
  const std::optional<double> number = parse_number(field.words);
  return number && std::isfinite(*number) && *number == std::floor(*number) ? number : std::nullopt;
}

bool is_colour_code(const TextField& field) {
  const std::string code = lowercase(field.words);
  if (code.starts_with("rgb(") || code.starts_with("rgba(")) return true;
  const std::size_t digits = code.starts_with("0x") ? 2 : 1;
  return (code.starts_with('#') || digits == 2) && code.size() >= digits + 6 &&
         code.find_first_not_of("0123456789abcdef", digits) == std::string::npos;
}

bool is_header(const TextRow& row) {
  const auto is_title = [](const TextField& field) {
    return title_rank(field.words, label_titles) || title_rank(field.words, name_titles);
  };
  return row.fields.size() > 1 && std::ranges::any_of(row.fields, is_title) &&
         std::ranges::none_of(row.fields, [](const TextField& field) { return label_in(field).has_value(); });
}

std::optional<std::size_t> titled_name_column(const TextRow& header) {
  const Columns columns = columns_of(header, {header});
  const Column* best = best_titled(columns, name_titles);
  return best != nullptr ? std::optional(best->place) : std::nullopt;
}

LabelColumns label_columns(const TextRow& header, const std::vector<TextRow>& rows) {
  const Columns columns = columns_of(header, rows);
  const std::size_t label = label_column(columns);
  return {label, name_column(columns, label)};
}

}  // namespace voxscope
