#include "core/io/dicom/segments.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/io/dicom/lookup.h"

namespace voxscope::dicom {
namespace {

// CIELab in 16 bits to sRGB. Its white is taken as sRGB's own, D65, as the programs that write these files
// do.
Vec3 srgb_of(const std::vector<double>& stored) {
  const double middle = (stored[0] * 100 / 65535 + 16) / 116;
  const auto opponent = [&](int i) { return stored[i] * 255 / 65535 - 128; };
  const auto linear = [](double root) {
    return root > 6.0 / 29 ? root * root * root : 108.0 / 841 * (root - 4.0 / 29);
  };
  const Vec3 xyz{0.95047 * linear(middle + opponent(1) / 500), linear(middle),
                 1.08883 * linear(middle - opponent(2) / 200)};
  Vec3 rgb{dot({3.2406, -1.5372, -0.4986}, xyz), dot({-0.9689, 1.8758, 0.0415}, xyz),
           dot({0.0557, -0.2040, 1.0570}, xyz)};
  for (double& level : rgb)
    level =
        std::clamp(level > 0.0031308 ? 1.055 * std::pow(level, 1 / 2.4) - 0.055 : 12.92 * level, 0.0, 1.0);
  return rgb;
}

// The inverse of that.
Attribute lab_of(Vec3 rgb) {
  for (double& level : rgb) level = level > 0.04045 ? std::pow((level + 0.055) / 1.055, 2.4) : level / 12.92;
  const auto root = [](double share) {
    return share > 216.0 / 24389 ? std::cbrt(share) : 841.0 / 108 * share + 4.0 / 29;
  };
  const double x = root(dot({0.4124, 0.3576, 0.1805}, rgb) / 0.95047);
  const double y = root(dot({0.2126, 0.7152, 0.0722}, rgb));
  const double z = root(dot({0.0193, 0.1192, 0.9505}, rgb) / 1.08883);
  Attribute colour = attribute(Tag::segment_colour, "US", "");
  for (const double share : {(116 * y - 16) / 100, (500 * (x - y) + 128) / 255, (200 * (y - z) + 128) / 255})
    colour.value += word(Tag::segment_colour, std::lround(65535 * std::clamp(share, 0.0, 1.0))).value;
  return colour;
}

// One of Slicer's codes. Empty if it is not whole.
Attributes code_of(std::string_view notation) {
  const std::vector<std::string_view> fields = split(notation, '^');
  if (fields.size() != 3 || std::ranges::contains(fields, "") ||
      std::max(fields[0].size(), fields[1].size()) > 16)
    return {};
  return {attribute(Tag::code_scheme, "SH", fields[0]), attribute(Tag::code_value, "SH", fields[1]),
          long_string(Tag::code_meaning, fields[2])};
}

// Null if the sequence is missing or empty.
const Elements* first_item(const Elements* parent, Tag sequence) {
  return parent == nullptr || parent->items(sequence).empty() ? nullptr : parent->items(sequence).data();
}

// In 3D Slicer's notation: "~" between the codes and the names of their lists, and "^" within a code.
std::string terminology_of(const Elements& item, std::string_view letters) {
  const auto code = [&](const Elements* entry) {
    std::vector<std::string> fields;
    for (const Tag tag : {Tag::code_scheme, Tag::code_value, Tag::code_meaning}) {
      fields.push_back(entry == nullptr ? "" : entry->readable(tag, letters));
      std::ranges::replace_if(
          fields.back(), [](char letter) { return std::string_view("~^|").contains(letter); }, ' ');
    }
    return join(fields, "^");
  };
  const Elements* type = first_item(&item, Tag::segment_type);
  const Elements* region = first_item(&item, Tag::anatomic_region);
  if (type == nullptr) return {};
  return text(
      "Segmentation category and type - DICOM master list~{}~{}~{}~Anatomic codes - DICOM master list~{}~{}",
      code(first_item(&item, Tag::segment_category)), code(type),
      code(first_item(type, Tag::segment_modifier)), code(region),
      code(first_item(region, Tag::anatomic_modifier)));
}

// A label map may have a palette in place of a colour for each segment.
void colour_from_palette(const SliceFile& file, std::vector<Segment>& segments) {
  if (file.elements().words(Tag::photometric) != "PALETTE COLOR" || segments.empty()) return;
  std::vector<double> labels;
  for (const Segment& segment : segments) labels.push_back(segment.label);
  const Tensor planes = palette_colours(Tensor::of(DType::uint16, {1, 1, std::ssize(labels)}, labels), file);
  const std::vector<double> levels = planes.values();
  const double scale = 1.0 / (planes.dtype() == DType::uint8 ? 255 : 65535);
  for (std::size_t i = 0, count = segments.size(); i < count; ++i) {
    if (!segments[i].colour)
      segments[i].colour = scale * Vec3{levels[i], levels[count + i], levels[2 * count + i]};
  }
}

}  // namespace

std::vector<Segment> listed_segments(const SliceFile& file) {
  const std::string_view letters = file.elements().words(Tag::character_set);
  std::vector<Segment> segments;
  for (const Elements& item : file.elements().items(Tag::segments)) {
    if (!item.has(Tag::segment_number)) continue;
    Segment segment{.name = item.readable(Tag::segment_label, letters),
                    .label = static_cast<double>(item.word(Tag::segment_number, 0)),
                    .terminology = terminology_of(item, letters)};
    if (const std::vector<double> colour = item.numbers(Tag::segment_colour); colour.size() == 3)
      segment.colour = srgb_of(colour);
    segments.push_back(std::move(segment));
  }
  std::ranges::stable_sort(segments, {}, &Segment::label);
  segments.erase(std::ranges::unique(segments, {}, &Segment::label).begin(), segments.end());
  colour_from_palette(file, segments);
  return segments;
}

Attributes segment_attributes(const Segment& segment) {
  std::vector<std::string_view> codes = split(segment.terminology, '~');
  codes.resize(7);
  if (code_of(codes[1]).empty() || code_of(codes[2]).empty()) codes[1] = codes[2] = "SCT^85756007^Tissue";
  const auto modified = [&](int i, Tag modifier) {
    Attributes code = code_of(codes[i]);
    if (!code_of(codes[i + 1]).empty()) code.push_back(nested(modifier, code_of(codes[i + 1])));
    return code;
  };
  Attributes item{word(Tag::segment_number, static_cast<Index>(segment.label)),
                  long_string(Tag::segment_label, segment.name),
                  nested(Tag::segment_category, code_of(codes[1])),
                  nested(Tag::segment_type, modified(2, Tag::segment_modifier)),
                  {0x0062'0008, "CS", "SEMIAUTOMATIC"},  // Algorithm Type, which has no term for unknown.
                  {0x0062'0009, "LO", "Voxscope"}};
  if (!code_of(codes[5]).empty())
    item.push_back(nested(Tag::anatomic_region, modified(5, Tag::anatomic_modifier)));
  if (segment.colour) item.push_back(lab_of(*segment.colour));
  return item;
}

}  // namespace voxscope::dicom
