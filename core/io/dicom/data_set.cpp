// GDCM 3.2 allocates whatever length an element claims, even when asked for a few tags: one wrong byte makes
// it ask for over 256 MB, and a cut deflated file can hang it. A check in front of it has to visit every
// element at every depth, and that walk, which is this file, has the wanted values in hand.

#include "core/io/dicom/data_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/files/raw_voxels.h"

namespace voxscope::dicom {
namespace {

constexpr Index max_value_bytes = 1 << 20;
constexpr int max_depth = 32;
constexpr std::uint32_t undefined_length = 0xffff'ffff;

constexpr std::uint32_t item = 0xfffe'e000;
constexpr std::uint32_t item_end = 0xfffe'e00d;
constexpr std::uint32_t sequence_end = 0xfffe'e0dd;
constexpr std::uint32_t per_frame_groups = 0x5200'9230;
constexpr std::uint32_t float_pixel_data = 0x7fe0'0008;
constexpr std::uint32_t double_pixel_data = 0x7fe0'0009;
constexpr std::uint32_t pixel_data = 0x7fe0'0010;

constexpr std::array<std::uint32_t, 8> lifted_sequences{
    0x0020'9111,  // Frame Content
    0x0020'9113,  // Plane Position
    0x0020'9116,  // Plane Orientation
    0x0028'3000,  // Modality LUT
    0x0028'9110,  // Pixel Measures
    0x0028'9145,  // Pixel Value Transformation
    0x0054'0022,  // Detector Information, where nuclear medicine has its position
    0x5200'9229,  // Shared Functional Groups
};

// With no default, so that the compiler notices a Tag that is left out.
bool is_kept(Tag tag) {
  using enum Tag;
  // clang-format off
  switch (tag) {
    case stored_sop_class: case transfer_syntax: case character_set: case image_type: case sop_class:
    case sop_instance: case modality: case series_description: case scanning_sequence: case slice_thickness:
    case repetition_time: case echo_number: case spacing_between_slices: case frame_time:
    case imager_pixel_spacing: case series_uid: case instance_number: case position: case orientation:
    case temporal_position: case temporal_index: case samples_per_pixel: case photometric:
    case planar_configuration: case frame_count: case rows: case columns: case pixel_spacing:
    case bits_allocated: case bits_stored: case high_bit: case pixel_representation: case rescale_intercept:
    case rescale_slope: case palette_descriptor: case palette_red: case palette_green: case palette_blue:
    case lut_descriptor: case lut_data: case image_index: case frame_offsets:
    case dose_scaling: case padding_value: case padding_limit: case rescale_type: case pet_units:
    case dose_units:
      return true;
  }
  // clang-format on
  return false;
}

// A value whose length is wrong swallows the elements after it, which may be the patient's.
bool is_plain_text(std::string_view value) {
  constexpr char escape = 0x1b;
  return std::ranges::none_of(value, [](unsigned char letter) { return letter < ' ' && letter != escape; });
}

bool is_type_name(std::string_view letters) {
  return letters.size() == 2 &&
         std::ranges::all_of(letters, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

struct Element {
  std::uint32_t tag = 0;
  std::string type;
  std::uint32_t length = 0;
};

struct Syntax {
  bool typed = true;
  std::endian order = std::endian::little;
};

class Parser {
 public:
  Parser(InputFile& file, DataSet& data) : file_(file), data_(data) {}

  /// The elements of group 2, which come before the transfer syntax applies. Returns where they end.
  Index read_meta() {
    if (has_preamble(file_.head())) file_.skip(preamble_bytes);
    while (true) {
      const Index position = file_.position();
      const std::string start = file_.read_text(8);
      if (integer_at<std::uint16_t>(start, 0) != 2) return position;
      read_value(element_from(start, {.typed = is_type_name(start.substr(4, 2))}), {}, &data_.shared, 0);
    }
  }

  /// Up to the end of the pixel data, or of a file that has none.
  void read_body() {
    std::optional<Syntax> syntax;
    std::string start(8, '\0');
    while (data_.fragments.empty() &&
           file_.read_some(std::as_writable_bytes(std::span(start).first(1))) == 1) {
      file_.read(std::as_writable_bytes(std::span(start).subspan(1)));
      // Some files misstate whether their elements have types, so the first one decides.
      if (!syntax) syntax = {.typed = is_type_name(start.substr(4, 2)), .order = data_.byte_order};
      const Element element = element_from(start, *syntax);
      if (element.tag == pixel_data || element.tag == float_pixel_data || element.tag == double_pixel_data) {
        find_pixels(element, *syntax);
      } else {
        read_value(element, *syntax, &data_.shared, 0);
      }
    }
    file_.finish();
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    fail(ErrorCode::bad_file, "the file is corrupt near byte {}: {}; copy or export it again",
         file_.position(), fault);
  }

  Element element_from(const std::string& start, Syntax syntax) {
    const auto half = [&](Index offset) {
      return std::uint32_t{integer_at<std::uint16_t>(start, offset, syntax.order)};
    };
    const std::uint32_t tag = half(0) << 16 | half(2);
    if (tag == 0 && half(4) == 0 && half(6) == 0) refuse("it has zeros in place of an element");
    if (!syntax.typed || half(0) == 0xfffe)
      return {tag, "", integer_at<std::uint32_t>(start, 4, syntax.order)};
    const std::string type = start.substr(4, 2);
    if (!is_type_name(type)) refuse("an element has no type");
    if (!std::string_view("OB OD OF OL OV OW SQ SV UC UN UR UT UV").contains(type))
      return {tag, type, half(6)};
    return {tag, type, integer_at<std::uint32_t>(file_.read_text(4), 0, syntax.order)};
  }

  Element next(Syntax syntax) { return element_from(file_.read_text(8), syntax); }

  // `kept` is null where nothing is wanted.
  void read_value(const Element& element, Syntax syntax, Elements* kept, int depth) {
    const bool wanted = kept != nullptr && (std::ranges::contains(lifted_sequences, element.tag) ||
                                            (element.tag == per_frame_groups && depth == 0));
    if (wanted || element.length == undefined_length) {
      // What an unknown type holds is always untyped and little-endian.
      read_sequence(element, element.type == "UN" ? Syntax{.typed = false} : syntax, wanted ? kept : nullptr,
                    depth + 1);
    } else if (kept != nullptr && is_kept(Tag{element.tag})) {
      if (element.length > max_value_bytes) refuse("an element is too long");
      std::string value = file_.read_text(element.length);
      const DType unit = element.type == "UL" ? DType::uint32 : DType::uint16;
      if (syntax.order == std::endian::big && std::string_view("US SS OW UL").contains(element.type)) {
        value.resize(divide_up(element.length, size_of(unit)) * size_of(unit));
        swap_bytes(std::as_writable_bytes(std::span(value)), unit);
      }
      if (!value.empty()) kept->values[Tag{element.tag}] = std::move(value);
    } else {
      file_.skip(element.length);
    }
  }

  // Calls `visit` on the elements within `parent`, up to its length or its closing tag.
  template <class Visit>
  void read_children(const Element& parent, std::uint32_t closing, Syntax syntax, const Visit& visit) {
    const Index end = file_.position() + parent.length;
    while (parent.length == undefined_length || file_.position() < end) {
      const Element child = next(syntax);
      if (child.tag == closing) return;
      visit(child);
    }
    if (file_.position() != end) refuse("an element runs past the end of its sequence");
  }

  void read_sequence(const Element& sequence, Syntax syntax, Elements* kept, int depth) {
    if (depth > max_depth) refuse("its sequences are nested too deeply");
    read_children(sequence, sequence_end, syntax, [&](const Element& entry) {
      if (entry.tag != item) refuse("a sequence holds something other than items");
      if (kept == nullptr && entry.length != undefined_length) return file_.skip(entry.length);
      Elements* const target =
          kept != nullptr && sequence.tag == per_frame_groups ? &data_.per_frame.emplace_back() : kept;
      read_children(entry, item_end, syntax,
                    [&](const Element& element) { read_value(element, syntax, target, depth); });
    });
  }

  Fragment skip_fragment(Index length) {
    using std::string_view_literals::operator""sv;
    const Index begin = file_.position();
    file_.expect(static_cast<double>(length));
    const std::string first = file_.read_text(std::min<Index>(length, 4));
    file_.skip(length - std::ssize(first));
    return {{begin, begin + length},
            first.starts_with("\xff\xd8\xff") || first == "\xff\x4f\xff\x51" || first == "\0\0\0\x0c"sv};
  }

  void find_pixels(const Element& pixels, Syntax syntax) {
    data_.floating = pixels.tag != pixel_data;
    data_.in_words = pixels.type == "OW";
    data_.encapsulated = pixels.length == undefined_length;
    if (!data_.encapsulated) return data_.fragments.push_back(skip_fragment(pixels.length));
    std::vector<Fragment> fragments;
    read_children(pixels, sequence_end, syntax, [&](const Element& entry) {
      if (entry.tag != item) refuse("the pixel data hold something other than fragments");
      fragments.push_back(skip_fragment(entry.length));
    });
    // The first is a table of offsets, which many writers leave empty.
    if (fragments.size() < 2) refuse("the pixel data are empty");
    data_.fragments.assign(fragments.begin() + 1, fragments.end());
  }

  InputFile& file_;
  DataSet& data_;
};

}  // namespace

std::string_view Elements::words(Tag tag) const {
  const auto found = values.find(tag);
  if (found == values.end()) return {};
  const std::string_view value = found->second;
  const std::string_view unpadded = trim(value.substr(0, value.find_last_not_of('\0') + 1));
  return is_plain_text(unpadded) ? unpadded : "?";
}

std::vector<double> Elements::numbers(Tag tag) const {
  std::vector<double> all;
  for (const std::string_view piece : split(words(tag), '\\')) {
    all.push_back(parse_number(piece).value_or(NAN));
    if (!std::isfinite(all.back())) return {};
  }
  return all;
}

int Elements::word(Tag tag, int fallback, Index i) const {
  const auto found = values.find(tag);
  return found == values.end() ? fallback : integer_at<std::uint16_t>(found->second, 2 * i);
}

bool has_preamble(std::string_view head) {
  return head.size() >= preamble_bytes && head.substr(preamble_bytes - 4, 4) == "DICM";
}

bool starts_as_dicom(std::string_view head) {
  if (has_preamble(head)) return true;
  // Old archives start straight at one of the first elements, whose values are all short.
  const int group = integer_at<std::uint16_t>(head, 0);
  const bool short_value =
      head.size() > 8 && (is_type_name(head.substr(4, 2)) || integer_at<std::uint32_t>(head, 4) - 1 < 128);
  return (group == 2 || group == 8) && integer_at<std::uint16_t>(head, 2) <= 0x18 && short_value;
}

void read_data_set(InputFile& file, DataSet& data) {
  const Index body = Parser(file, data).read_meta();
  const std::string_view syntax = data.shared.words(Tag::transfer_syntax);
  if (syntax == "1.2.840.10008.1.2.2") data.byte_order = std::endian::big;
  if (syntax == "1.2.840.10008.1.2.1.99") {
    if (file.is_packed())
      fail(ErrorCode::bad_file, "the file is compressed twice; unpack it with gunzip first");
    data.packing = Packing::deflate;
    data.start = body;
  } else if (file.is_packed()) {
    data.packing = Packing::wrapped;
  }
  InputFile rest(file.path(), data.packing, data.start);
  rest.skip(body - data.start);
  Parser(rest, data).read_body();
}

}  // namespace voxscope::dicom
