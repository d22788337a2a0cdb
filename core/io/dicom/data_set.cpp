// GDCM 3.2 allocates whatever length an element claims, even when asked for a few tags: one wrong byte makes
// it ask for over 256 MB, and a cut deflated file can hang it. A check in front of it has to visit every
// element at every depth, and that walk, which is this file, has the wanted values in hand.

#include "core/io/dicom/data_set.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/files/raw_voxels.h"

namespace voxscope::dicom {
namespace {

constexpr Index max_value_bytes = 1 << 20;
// A deflated file of a few kilobytes can hold millions of empty items.
constexpr Index max_items = 5 * max_frames;
constexpr Index max_kept_bytes = Index{1} << 28;
constexpr int max_depth = 32;
constexpr std::uint32_t undefined_length = 0xffff'ffff;

constexpr std::uint32_t item = 0xfffe'e000;
constexpr std::uint32_t item_end = 0xfffe'e00d;
constexpr std::uint32_t sequence_end = 0xfffe'e0dd;
constexpr std::uint32_t float_pixel_data = 0x7fe0'0008;
constexpr std::uint32_t double_pixel_data = 0x7fe0'0009;
constexpr std::uint32_t pixel_data = 0x7fe0'0010;

// None for text.
std::optional<DType> dtype_of_type(std::string_view type) {
  if (type == "US" || type == "OW") return DType::uint16;
  if (type == "SS") return DType::int16;
  if (type == "UL") return DType::uint32;
  if (type == "SL") return DType::int32;
  if (type == "FL") return DType::float32;
  if (type == "FD") return DType::float64;
  if (type == "OB") return DType::uint8;
  return std::nullopt;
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

// Where the elements of a data set or an item go.
struct Target {
  /// Null where nothing is wanted.
  Elements* kept = nullptr;
  int depth = 0;
  /// By group and block.
  std::map<std::uint32_t, std::string> creators;
};

class Parser {
 public:
  Parser(InputFile& file, DataSet& data, std::span<const Tag> also) : file_(file), data_(data), also_(also) {}

  /// The elements of group 2, which come before the transfer syntax applies. Returns where they end.
  Index read_meta() {
    if (has_preamble(file_.head())) file_.skip(preamble_bytes);
    while (true) {
      const Index position = file_.position();
      const std::string start = file_.read_text(8);
      if (integer_at<std::uint16_t>(start, 0) != 2) return position;
      read_value(element_from(start, {.typed = is_type_name(start.substr(4, 2))}), {}, top_);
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
        read_value(element, *syntax, top_);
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

  std::optional<Tag> kept_tag(std::uint32_t code, const Target& target) const {
    if (target.kept == nullptr) return std::nullopt;
    if (code >> 16 & 1) {
      const auto creator = target.creators.find((code & 0xffff'0000) | (code >> 8 & 0xff));
      return private_tag(code, creator == target.creators.end() ? std::string_view() : creator->second);
    }
    const Tag tag{code};
    if (target.depth > 0 && tag == Tag::per_frame_groups) return std::nullopt;
    const bool asked_for = target.depth == 0 && std::ranges::contains(also_, tag);
    // Contours take megabytes, which looking through a folder has no use for.
    if (tag == Tag::roi_contours && !asked_for) return std::nullopt;
    return asked_for || !usual_type(tag).empty() ? std::optional(tag) : std::nullopt;
  }

  // Every Siemens slice has ten kilobytes of private header, and only a mosaic's is needed.
  bool is_needless(Tag tag) const {
    return tag == Tag::siemens_image_header && !data_.shared.words(Tag::image_type).contains("MOSAIC");
  }

  void keep_value(Tag tag, const Element& element, Syntax syntax, Elements& kept) {
    if (element.length > (tag == Tag::contour_data ? max_kept_bytes : max_value_bytes))
      refuse("an element is too long");
    kept_bytes_ += element.length;
    if (kept_bytes_ > max_kept_bytes) refuse("its header is too long");
    if (element.length > max_value_bytes) file_.expect(element.length);
    const bool untyped = element.type.empty() || element.type == "UN" || element.type == "OB";
    Value value{file_.read_text(element.length), dtype_of_type(untyped ? usual_type(tag) : element.type)};
    if (syntax.order == std::endian::big && value.dtype && !untyped) {
      value.bytes.resize(divide_up(element.length, size_of(*value.dtype)) * size_of(*value.dtype));
      swap_bytes(std::as_writable_bytes(std::span(value.bytes)), *value.dtype);
    }
    if (!value.bytes.empty()) kept.values[tag] = std::move(value);
  }

  void read_value(const Element& element, Syntax syntax, Target& target) {
    const std::optional<Tag> tag = kept_tag(element.tag, target);
    const bool listed = tag && usual_type(*tag) == "SQ";
    const bool lifted = target.kept != nullptr && is_lifted_sequence(element.tag);
    const bool creator = (element.tag & 0x1'ff00) == 0x1'0000 && element.length <= 64;
    if (listed || lifted || element.length == undefined_length) {
      std::vector<Elements> items;
      // What an unknown type holds is always untyped and little-endian.
      read_sequence(element, element.type == "UN" ? Syntax{.typed = false} : syntax, target.depth + 1, [&] {
        if (!listed) return lifted ? target.kept : nullptr;
        if (std::ssize(items) == max_frames || ++items_ > max_items) refuse("a sequence has too many items");
        return &items.emplace_back();
      });
      if (!items.empty()) target.kept->sequences[*tag] = std::move(items);
    } else if (tag && !is_needless(*tag)) {
      keep_value(*tag, element, syntax, *target.kept);
    } else if (creator && target.kept != nullptr) {
      const std::string maker = file_.read_text(element.length);
      target.creators[element.tag] = trim(std::string_view(maker).substr(0, maker.find('\0')));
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

  // `place` says where the next item's elements go.
  void read_sequence(const Element& sequence, Syntax syntax, int depth,
                     const std::function<Elements*()>& place) {
    if (depth > max_depth) refuse("its sequences are nested too deeply");
    read_children(sequence, sequence_end, syntax, [&](const Element& entry) {
      if (entry.tag != item) refuse("a sequence holds something other than items");
      Target target{place(), depth};
      if (target.kept == nullptr && entry.length != undefined_length) return file_.skip(entry.length);
      read_children(entry, item_end, syntax,
                    [&](const Element& element) { read_value(element, syntax, target); });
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
      if (++items_ > max_items) refuse("the pixel data have too many fragments");
      fragments.push_back(skip_fragment(entry.length));
    });
    // The first is a table of offsets, which many writers leave empty.
    if (fragments.size() < 2) refuse("the pixel data are empty");
    data_.fragments.assign(fragments.begin() + 1, fragments.end());
  }

  InputFile& file_;
  DataSet& data_;
  std::span<const Tag> also_;
  Target top_{&data_.shared};
  Index items_ = 0;
  Index kept_bytes_ = 0;
};

}  // namespace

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

void read_data_set(InputFile& file, DataSet& data, std::span<const Tag> also) {
  const Index body = Parser(file, data, {}).read_meta();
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
  Parser(rest, data, also).read_body();
  if (const auto frames = data.shared.sequences.find(Tag::per_frame_groups);
      frames != data.shared.sequences.end()) {
    for (Elements& frame : frames->second) frame.shared = &data.shared;
  }
}

}  // namespace voxscope::dicom
