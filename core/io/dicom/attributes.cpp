#include "core/io/dicom/attributes.h"

#include <algorithm>
#include <cmath>

namespace voxscope::dicom {
namespace {

// Nothing of the injection is known here, so no viewer can turn these values into a wrong SUV.
Attributes pet_attributes(const ImageInfo& info) {
  Attributes all{
      attribute(Tag::image_type, "CS", R"(DERIVED\PRIMARY)"),
      attribute(Tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.128"),
      attribute(Tag::modality, "CS", "PT"),
      attribute(Tag::pet_units, "CS", pet_units(info.meaning.unit)),
      attribute(Tag::decay_correction, "CS", "NONE"),
      attribute(Tag::acquisition_date, "DA", ""),
      attribute(Tag::acquisition_time, "TM", ""),
      attribute(Tag::frame_duration, "IS", ""),
      sequence(Tag::tracers, {}),
      word(Tag{0x0054'0081}, info.size[2]),  // Number of Slices
      {0x0018'1181, "CS"},                   // Collimator Type
      {0x0028'0051, "CS"},                   // Corrected Image
      {0x0054'0410, "SQ"},                   // Patient Orientation
      {0x0054'0414, "SQ"},                   // Patient Gantry Relationship
      {0x0054'1000, "CS", info.frames > 1 ? R"(DYNAMIC\IMAGE)" : R"(STATIC\IMAGE)"},  // Series Type
      {0x0054'1002, "CS", "EMISSION"}};                                               // Counts Source
  all.append_range(now(Tag::series_date, Tag::series_time));
  if (info.frames > 1) all.push_back(word(Tag{0x0054'0101}, info.frames));  // Number of Time Slices
  return all;
}

Attributes modality_attributes(const ImageInfo& info, Modality modality) {
  if (modality == Modality::pt) return pet_attributes(info);
  if (modality == Modality::ct) {
    return {attribute(Tag::image_type, "CS", R"(DERIVED\SECONDARY\AXIAL)"),
            attribute(Tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.2"),
            attribute(Tag::modality, "CS", "CT"),
            {0x0018'0060, "DS"}};  // KVP
  }
  const bool timed = info.frames > 1 && info.frame_step > 0;
  return {
      attribute(Tag::image_type, "CS", R"(DERIVED\SECONDARY\OTHER)"),
      attribute(Tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.4"),
      attribute(Tag::modality, "CS", "MR"),
      attribute(Tag::scanning_sequence, "CS", "RM"),  // Research mode, since there is no term for unknown.
      decimals(Tag::repetition_time, timed ? std::vector{1000 * info.frame_step} : std::vector<double>{}),
      decimals(Tag::echo_time, {}),
      {0x0018'0021, "CS", "NONE"},  // Sequence Variant
      {0x0018'0022, "CS"},          // Scan Options
      {0x0018'0023, "CS"},          // MR Acquisition Type
      {0x0018'0091, "IS"}};         // Echo Train Length
}

// An image that names no frame is taken to be in its study's, as a NIfTI file of that scan is.
std::string frame_for(const FrameOfReference& own, const Study& study) {
  const std::string& known = own.uid.empty() && !own.moved ? study.frame_of_reference : own.uid;
  return study.is_new || known.empty() ? new_uid() : known;
}

// The source's, or soft tissue in a CT, or else all the data. DICOM takes no width below 1.
Attributes window_attributes(const ImageInfo& info, bool hounsfield, const ValueRange& range) {
  const std::array all{(range.data_low + range.data_high) / 2, range.data_high - range.data_low};
  const auto [centre, width] = info.meaning.window.value_or(hounsfield ? std::array{40.0, 400.0} : all);
  return {decimals(Tag::window_centre, {centre}), decimals(Tag::window_width, {std::max(width, 1.0)})};
}

}  // namespace

std::string_view pet_units(std::string_view unit) {
  using Term = std::pair<std::string_view, std::string_view>;
  constexpr auto terms = std::to_array<Term>({{"Bq/ml", "BQML"},
                                              {"g/ml", "GML"},
                                              {"counts", "CNTS"},
                                              {"counts/s", "CPS"},
                                              {"%", "PCNT"},
                                              {"1/cm", "1CM"}});
  const auto* term = std::ranges::find(terms, unit, &Term::first);
  return term == terms.end() ? "NONE" : term->second;
}

Attributes value_attributes(const ImageInfo& info, Modality modality, const Quantiser& quantiser,
                            const ValueRange& range) {
  Attributes all{word(Tag::samples_per_pixel, 1),
                 attribute(Tag::photometric, "CS",
                           info.inverted && modality != Modality::pt ? "MONOCHROME1" : "MONOCHROME2"),
                 word(Tag::bits_allocated, 16),
                 word(Tag::bits_stored, 16),
                 word(Tag::high_bit, 15),
                 word(Tag::pixel_representation, quantiser.is_signed ? 1 : 0)};
  const bool hounsfield = info.meaning.unit == "HU" ||
                          (modality == Modality::ct && info.meaning.unit.empty() && info.modality != "CT");
  all.append_range(window_attributes(info, hounsfield, range));
  // MR has no rescale of its own, but scanners write one and readers apply it.
  if (modality != Modality::mr || quantiser.slope != 1 || quantiser.intercept != 0) {
    all.append_range(Attributes{decimals(Tag::rescale_intercept, {quantiser.intercept}),
                                decimals(Tag::rescale_slope, {quantiser.slope})});
    if (modality != Modality::pt) all.push_back(attribute(Tag::rescale_type, "LO", hounsfield ? "HU" : "US"));
  }
  const std::string_view type = quantiser.is_signed ? "SS" : "US";
  const std::optional<Padding>& padding = info.meaning.padding;
  const auto is_stored = [&](double value) {
    return std::abs(quantiser.value_of(quantiser.stored(value)) - value) <= quantiser.slope / 2;
  };
  if (quantiser.has_nan) {
    all.push_back(word(Tag::padding_value, 0, type));
  } else if (padding && is_stored(padding->value)) {
    // The value is the darker end of the range.
    const int low = quantiser.stored(padding->low);
    const int high = quantiser.stored(padding->high);
    all.push_back(word(Tag::padding_value, info.inverted ? high : low, type));
    if (low != high) all.push_back(word(Tag::padding_limit, info.inverted ? low : high, type));
  }
  return all;
}

Attributes series_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality,
                             const Study& study) {
  const Vec3 spacing = geometry.spacing();
  Attributes all = filing_attributes(study, 1000, "Voxscope, " + describe_spacing(info));
  all.append_range(
      Attributes{{0x0020'0060, "CS"},  // Laterality
                 attribute(Tag::frame_of_reference, "UI", frame_for(info.frame_of_reference, study)),
                 orientation_of(geometry),
                 decimals(Tag::pixel_spacing, {spacing[1], spacing[0]}),
                 decimals(Tag::slice_thickness, {spacing[2]}),
                 word(Tag::rows, info.size[1]),
                 word(Tag::columns, info.size[0])});
  if (modality != Modality::pt) all.push_back({0x0018'5100, "CS"});  // Patient Position
  all.append_range(modality_attributes(info, modality));
  return all;
}

Attributes slice_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality, Index frame,
                            Index z) {
  Attributes all{attribute(Tag::sop_instance, "UI", new_uid()), integer(Tag::acquisition_number, frame + 1),
                 integer(Tag::instance_number, frame * info.size[2] + z + 1), position_of(geometry, z)};
  if (modality == Modality::pt) {
    all.push_back(word(Tag::image_index, frame * info.size[2] + z + 1));
    all.push_back(decimals(Tag::frame_reference_time, {1000 * info.frame_step * static_cast<double>(frame)}));
  }
  if (modality == Modality::mr && info.frames > 1) {
    all.push_back(integer(Tag::temporal_position, frame + 1));
    all.push_back(integer(Tag{0x0020'0105}, info.frames));  // Number of Temporal Positions
  }
  return all;
}

}  // namespace voxscope::dicom
