#include "core/io/dicom/description.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.h"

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
  const std::string sop_class = text("{}.", elements.words(Tag::sop_class));
  if (sop_class.starts_with("1.2.840.10008.5.1.4.1.1.7.")) return {};
  const auto* known = std::ranges::find(measuring_modalities, elements.words(Tag::modality));
  return known == measuring_modalities.end() ? "" : *known;
}

// Writers mix up US and SS, so the bits are read as the pixels' are.
double as_pixel(int word, const SliceFile& file) {
  if (file.data.shared.word(Tag::pixel_representation, 0) != 1) return word;
  const int stored = std::min(file.data.shared.word(Tag::bits_stored, 16), 16);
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

}  // namespace

std::string_view unit_of(const Elements& elements) {
  const std::string_view modality = measuring_modality(elements);
  const Tag tag = modality == "RTDOSE"           ? Tag::dose_units
                  : elements.has(Tag::pet_units) ? Tag::pet_units
                                                 : Tag::rescale_type;
  const std::string stated = lowercase(elements.words(tag));
  // A CT need name its unit only if that is not HU.
  if (modality == "CT" && (stated.empty() || stated.starts_with("houn")))
    return elements.words(Tag::image_type).contains("LOCALIZER") ? "" : "HU";
  const auto* known = std::ranges::find(units, stated, &Spelling::first);
  return known == units.end() ? "" : known->second;
}

std::optional<Padding> padding_of(const Slice& slice) {
  const SliceFile& file = *slice.file;
  const int word = file.data.shared.word(Tag::padding_value, -1);
  if (word < 0 || file.channels() > 1 || file.has_modality_lut() || !is_integer(file.dtype))
    return std::nullopt;
  const auto rescaled = [&](int bits) { return as_pixel(bits, file) * slice.slope + slice.intercept; };
  const double value = rescaled(word);
  const double limit = rescaled(file.data.shared.word(Tag::padding_limit, word));
  return Padding{value, std::min(value, limit), std::max(value, limit)};
}

void describe_values(Stack& stack) {
  ImageInfo& info = stack.info;
  const Slice& first = stack.positions[0][0];
  const std::string_view modality = measuring_modality(first.file->data.shared);
  if (!modality.empty()) info.set_kind(Kind::image, text("its DICOM modality is {}", modality));
  if (info.colour) return;
  if (std::ranges::contains(zero_outside, modality)) info.meaning.background = {0};
  if (std::ranges::all_of(stack.positions | std::views::join,
                          [&](const Slice& slice) { return slice.unit == first.unit; }))
    info.meaning.unit = first.unit;
  unite_padding(stack);
}

}  // namespace voxscope::dicom
