#include "core/io/text_headers/text_header.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr Index max_header_bytes = Index{4} << 20;
constexpr Index max_text_bytes = Index{1} << 30;

std::string key_of(std::string_view field) {
  std::string key = lowercase(field);
  std::erase(key, ' ');
  return key;
}

// Takes the first word off `rest`.
std::string_view next_word(std::string_view& rest, std::string_view separators) {
  rest.remove_prefix(std::min(rest.find_first_not_of(separators), rest.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(word.size());
  return word;
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  while (!trim(line).empty()) words.push_back(next_word(line, " \t\r\n"));
  return words;
}

template <class T>
bool parse_element(std::string_view word, T& element) {
  if constexpr (std::is_integral_v<T>) {
    const auto [end, status] = std::from_chars(word.begin(), word.end(), element);
    return status == std::errc{} && end == word.end();
  } else {
    const std::optional<double> number = parse_number(word);
    element = static_cast<T>(number.value_or(0));
    return number.has_value();
  }
}

Tensor read_text_voxels(InputFile& file, const Payload& payload) {
  file.expect(2 * claimed_bytes(DType::uint8, payload.shape) - 1);
  const std::string all = file.read_rest(max_text_bytes);
  const Tensor array(payload.encoding.dtype, payload.shape);
  std::string_view rest = all;
  constexpr std::string_view separators = " \t\r\n,";
  visit_real(array.dtype(), [&]<class T>(T) {
    for (Index i = 0, count = array.count(); i < count; ++i) {
      const std::string_view word = next_word(rest, separators);
      if (word.empty())
        fail(ErrorCode::bad_file, "the file is truncated: {} values expected, {} found", count, i);
      if (!parse_element(word, array.data<T>()[i])) {
        fail(ErrorCode::bad_file, "the data are corrupt: value {} is not a {}", i + 1, name(array.dtype()));
      }
    }
  });
  // Decimal commas would otherwise pass, as twice the values.
  if (!next_word(rest, separators).empty()) {
    fail(ErrorCode::bad_file, "the data hold more than the {} values that the header describes",
         array.count());
  }
  return array;
}

Tensor read_from(InputFile& file, const Payload& payload, std::vector<std::string>& warnings,
                 const Context& context) {
  for (Index line = 0; line < payload.skipped_lines && read_header_line(file); ++line) {
  }
  const double bytes = claimed_bytes(payload.encoding.dtype, payload.shape);
  if (payload.skipped_bytes >= 0) {
    file.skip(payload.skipped_bytes);
  } else if (file.is_packed() || payload.compressed || payload.is_text) {
    fail(ErrorCode::bad_file, "the header counts from the end of the file, which works only for raw data");
  } else {
    file.expect(bytes);
    file.skip(file.stored_size() - file.position() - static_cast<Index>(bytes));
  }
  if (payload.is_text) return read_text_voxels(file, payload);
  if (payload.compressed) {
    if (file.is_packed())
      fail(ErrorCode::bad_file, "the file is compressed twice; unpack it with gunzip first");
    InputFile inflated(file.path(), Packing::wrapped, file.position());
    inflated.skip(payload.skipped_inflated_bytes);
    Payload stored{.encoding = payload.encoding, .shape = payload.shape};
    return read_from(inflated, stored, warnings, context);
  }
  const Index start = file.position();
  Tensor array = read_raw(file, payload.encoding, payload.shape, context);
  const Index spare = (file.is_packed() ? file.position() : file.stored_size()) - start - array.byte_size();
  constexpr Index line_end_bytes = 2;
  if (spare > line_end_bytes) {
    warnings.push_back(text("{} bytes follow the voxels; the header's size or type may be wrong", spare));
  }
  return array;
}

}  // namespace

std::optional<std::string> read_header_line(InputFile& file) {
  std::string line;
  for (std::byte letter{}; letter != std::byte{'\n'}; line += static_cast<char>(letter)) {
    if (file.position() > max_header_bytes) {
      fail(ErrorCode::bad_file, "the header is corrupt: it does not end within {}",
           byte_count(max_header_bytes));
    }
    if (file.read_some({&letter, 1}) == 1) continue;
    if (line.empty()) return std::nullopt;
    break;
  }
  return std::string(trim(without_byte_order_mark(line)));
}

std::string_view without_byte_order_mark(std::string_view words) {
  return words.substr(words.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::vector<double> parse_numbers(std::string_view line, Index count, std::string_view field) {
  const std::vector<std::string_view> words = words_of(line);
  std::vector<double> numbers;
  for (const std::string_view word : words) {
    if (const std::optional<double> number = parse_number(word)) numbers.push_back(*number);
  }
  if (std::ssize(words) != count || std::ssize(numbers) != count) {
    fail(ErrorCode::bad_file, "the header's {} is malformed: {:?} should be {} number{}, written like 2.5",
         field, line.substr(0, 80), count, count == 1 ? "" : "s");
  }
  return numbers;
}

void HeaderFields::add(std::string_view field, std::string_view value) {
  values_[key_of(trim(field))].emplace_back(trim(value));
}

bool HeaderFields::has(std::string_view field) const {
  return values_.contains(key_of(field));
}

const std::string& HeaderFields::value(std::string_view field) const {
  if (!has(field)) fail(ErrorCode::bad_file, "the header is truncated or corrupt: it has no {:?}", field);
  const std::vector<std::string>& given = values_.at(key_of(field));
  if (std::ranges::count(given, given.front()) != std::ssize(given)) {
    fail(ErrorCode::bad_file, "the header gives {:?} twice, with different values; keep one", field);
  }
  return given.front();
}

std::string HeaderFields::keyword(std::string_view field) const {
  return has(field) ? lowercase(value(field)) : "";
}

std::vector<double> HeaderFields::numbers(std::string_view field, Index count, double fallback) const {
  return has(field) ? parse_numbers(value(field), count, field) : std::vector<double>(count, fallback);
}

Shape HeaderFields::integers(std::string_view field, Index count, Index lowest) const {
  Shape whole_numbers;
  for (const double number : parse_numbers(value(field), count, field)) {
    if (!(number >= static_cast<double>(lowest) && number < 0x1p53) || number != std::floor(number)) {
      fail(ErrorCode::bad_file, "the header is corrupt: {} has {}, and must be whole and at least {}", field,
           number, lowest);
    }
    whole_numbers.push_back(static_cast<Index>(number));
  }
  return whole_numbers;
}

Tensor read_payload(InputFile& header, const Payload& payload, std::vector<std::string>& warnings,
                    const Context& context) {
  if (payload.file_name.empty()) return read_from(header, payload, warnings, context);
  const std::vector<std::string_view> words = words_of(payload.file_name);
  if (words.front() == "LIST" ||
      (words.size() > 3 && payload.file_name.contains('%') && parse_number(words.back()))) {
    fail(ErrorCode::bad_file,
         "voxels spread over several data files are not supported; save them as one file");
  }
  return within(text("data file {:?}", payload.file_name), [&] {
    InputFile file(header.path().parent_path() / payload.file_name, Packing::none);
    return read_from(file, payload, warnings, context);
  });
}

void complete_axes(Geometry& geometry, Index known) {
  auto& [x, y, z] = geometry.axes;
  if (known < 2) y = x[0] == 0 && x[1] == 0 ? Vec3{1, 0, 0} : normalized(cross({0, 0, 1}, x));
  if (known < 3) z = normalized(cross(x, y));
}

std::string exact_numbers(const std::vector<double>& numbers, std::string_view separator) {
  std::vector<std::string> words;
  for (const double number : numbers) words.push_back(text("{}", number + 0.0));
  return join(words, separator);
}

}  // namespace voxscope
