#include "core/io/dicom/description.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/data/error.h"
#include "core/io/dicom/objects.h"

namespace voxscope::dicom {
namespace {

constexpr auto measuring_modalities = std::to_array<std::string_view>(
    {"BDUS", "BMD", "CR", "CT", "DX", "ES", "GM", "IO",     "IVOCT",   "IVUS", "MG", "MR", "NM", "OCT",
     "OP",   "OPT", "PA", "PT", "PX", "RF", "RG", "RTDOSE", "RTIMAGE", "SM",   "US", "XA", "XC"});

// Nothing outside the subject gives a signal or takes a dose.
constexpr auto zero_outside = std::to_array<std::string_view>({"MR", "NM", "PT", "RTDOSE"});

using Spelling = std::pair<std::string_view, std::string_view>;

// In lower case, as the standard's terms and then as UCUM codes.
constexpr auto units = std::to_array<Spelling>({{"hu", "HU"},
                                                {"gy", "Gy"},
                                                {"bqml", "Bq/ml"},
                                                {"gml", "g/ml"},
                                                {"cnts", "counts"},
                                                {"cps", "counts/s"},
                                                {"mgml", "mg/ml"},
                                                {"pct", "%"},
                                                {"pcnt", "%"},
                                                {"1cm", "1/cm"},
                                                {"od", "OD"},
                                                {"[hnsf'u]", "HU"},
                                                {"bq/ml", "Bq/ml"},
                                                {"g/ml", "g/ml"},
                                                {"g/ml{suvbw}", "g/ml"},
                                                {"{suvbw}g/ml", "g/ml"},
                                                {"{counts}", "counts"},
                                                {"mg/ml", "mg/ml"},
                                                {"%", "%"},
                                                {"s", "s"},
                                                {"ms", "ms"},
                                                {"hz", "Hz"},
                                                {"/s", "1/s"},
                                                {"/min", "1/min"},
                                                {"mm2/s", "mm²/s"},
                                                {"um2/s", "µm²/s"},
                                                {"um2/ms", "µm²/ms"},
                                                {"cm/s", "cm/s"},
                                                {"mm/s", "mm/s"},
                                                {"rad", "rad"}});

// A secondary capture may carry the modality of the scan that it was made from, and hold anything.
std::string_view measuring_modality(const Elements& elements) {
  if (is_capture(elements)) return {};
  const auto* known = std::ranges::find(measuring_modalities, elements.words(Tag::modality));
  return known == measuring_modalities.end() ? "" : *known;
}

// Writers mix up US and SS, so the bits are read as the pixels' are.
double as_pixel(int word, const SliceFile& file) {
  if (!file.is_signed()) return word;
  const int stored = std::min(file.elements().word(Tag::bits_stored, 16), 16);
  if (word >> stored != 0) return static_cast<std::int16_t>(word);
  return word >> (stored - 1) == 0 ? word : word - (1 << stored);
}

// Slices with slopes of their own turn one stored value into several. The one that is farthest out stands for
// them all, since it is the least likely to be data in any slice.
void unite_padding(Stack& stack) {
  std::optional<Padding>& united = stack.info.meaning.padding;
  for (const Slice& slice : stack.positions | std::views::join) {
    const std::optional<Padding>& own = slice.padding;
    if (!own) continue;
    stack.rewrites_padding |= united && (own->low != united->low || own->high != united->high);
    const bool above_data = own->value > slice.intercept;
    if (!united || (above_data ? own->value > united->value : own->value < united->value)) united = own;
  }
  if (stack.rewrites_padding) united = Padding{united->value};
}

// From a fixed list, since a header's text can name a patient.
std::string_view known_unit(std::string_view spelling) {
  const auto* known = std::ranges::find(units, lowercase(spelling), &Spelling::first);
  return known == units.end() ? "" : known->second;
}

std::string_view unit_of(const Elements& elements) {
  const std::string_view modality = measuring_modality(elements);
  const Tag tag = modality == "RTDOSE"           ? Tag::dose_units
                  : elements.has(Tag::pet_units) ? Tag::pet_units
                                                 : Tag::rescale_type;
  const std::string stated = lowercase(elements.words(tag));
  // A CT need name its unit only if that is not HU.
  if (modality == "CT" && (stated.empty() || stated.starts_with("houn")))
    return elements.words(Tag::image_type).contains("LOCALIZER") ? "" : "HU";
  // Alone, g/ml means SUV by body weight.
  if (stated == "gml" && elements.has(Tag::suv_type) && elements.words(Tag::suv_type) != "BW") return "";
  return known_unit(stated);
}

// The padding value and the other end of its range, as they are stored. None if there is no padding.
std::vector<double> stored_padding(const SliceFile& file) {
  const Elements& elements = file.elements();
  if (is_integer(file.dtype)) {
    const int word = elements.word(Tag::padding_value, -1);
    if (word < 0) return {};
    return {as_pixel(word, file), as_pixel(elements.word(Tag::padding_limit, word), file)};
  }
  const std::vector<double> value =
      elements.numbers(elements.either(Tag::float_padding_value, Tag::double_padding_value));
  if (value.empty()) return {};
  return {value[0],
          elements.number(elements.either(Tag::float_padding_limit, Tag::double_padding_limit), value[0])};
}

double scale_number(const Elements& elements, Tag tag, double fallback) {
  return elements.has(tag) ? elements.exactly(1, tag)[0] : fallback;
}

// A parametric map must state a slope of 1 and an intercept of 0, which are no rescale.
bool has_rescale(const Slice& slice) {
  const Elements& elements = *slice.elements;
  if (slice.slope != 1 || slice.intercept != 0) return true;
  return elements.has(Tag::rescale_slope) && sop_class_of(elements) != "1.2.840.10008.5.1.4.1.1.30";
}

// Further mappings of the same stored values are other units for them.
void apply_mapping(std::span<const Elements> mappings, Slice& slice) {
  const Elements& mapping = mappings[0];
  if (mappings.back().bytes(Tag::mapping_first) != mapping.bytes(Tag::mapping_first)) {
    fail(
        ErrorCode::bad_file,
        "a Real World Value Mapping (0040,9096) in several pieces is not supported; apply it with highdicom");
  }
  if (mapping.has(Tag::mapping_table)) {
    slice.value_table = &mapping;
  } else {
    slice.slope = scale_number(mapping, Tag::mapping_slope, 1);
    slice.intercept = scale_number(mapping, Tag::mapping_intercept, 0);
  }
  const std::span<const Elements> codes = mapping.items(Tag::mapping_unit);
  slice.unit = codes.empty() ? "" : known_unit(codes[0].words(Tag::code_value));
}

// A window applies before any Real World Value Mapping.
std::optional<std::array<double, 2>> window_of(const Slice& slice) {
  const Elements& elements = *slice.elements;
  const std::array window{elements.number(Tag::window_centre, NAN), elements.number(Tag::window_width, 0)};
  const bool is_mapped =
      !elements.items(Tag::value_mappings).empty() &&
      (!elements.has(Tag::rescale_slope) || slice.slope != elements.number(Tag::rescale_slope, 1));
  return std::isfinite(window[0]) && window[1] > 0 && !is_mapped ? std::optional(window) : std::nullopt;
}

}  // namespace

std::optional<Padding> padding_of(const Slice& slice) {
  const SliceFile& file = *slice.file;
  const std::vector<double> stored = stored_padding(file);
  // A table gives padding a value that data may have too.
  if (stored.empty() || file.channels() > 1 || file.has_modality_lut() || slice.value_table != nullptr)
    return std::nullopt;
  const double value = stored[0] * slice.slope + slice.intercept;
  const double limit = stored[1] * slice.slope + slice.intercept;
  return Padding{value, std::min(value, limit), std::max(value, limit)};
}

void read_scaling(Slice& slice) {
  const Elements& elements = *slice.elements;
  if (is_segmentation(elements)) return;
  slice.unit = unit_of(elements);
  if (slice.file->has_modality_lut()) return;
  slice.slope = scale_number(elements, elements.either(Tag::dose_scaling, Tag::rescale_slope), 1);
  slice.intercept = scale_number(elements, Tag::rescale_intercept, 0);
  const std::span<const Elements> mappings = elements.items(Tag::value_mappings);
  if (!mappings.empty() && !has_rescale(slice) && slice.file->channels() == 1) apply_mapping(mappings, slice);
  if (slice.slope == 0)
    fail(ErrorCode::bad_file, "Rescale Slope (0028,1053) or its like is 0, which would erase the image");
  slice.padding = padding_of(slice);
}

void describe_values(Stack& stack) {
  ImageInfo& info = stack.info;
  const Slice& first = stack.positions[0][0];
  const std::string_view modality = measuring_modality(first.file->elements());
  if (!modality.empty()) info.set_kind(Kind::image, text("its DICOM modality is {}", modality));
  info.modality = modality;
  if (info.colour) return;
  info.meaning.window = window_of(stack.positions[stack.positions.size() / 2][0]);
  if (std::ranges::contains(zero_outside, modality)) info.meaning.background = {0};
  if (std::ranges::all_of(stack.positions | std::views::join,
                          [&](const Slice& slice) { return slice.unit == first.unit; }))
    info.meaning.unit = first.unit;
  unite_padding(stack);
}

}  // namespace voxscope::dicom
