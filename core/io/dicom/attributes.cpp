#include "core/io/dicom/attributes.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <utility>

#include "core/data/error.h"
#include "core/io/dicom/data_set.h"
#include "core/io/dicom/output_folder.h"

namespace voxscope::dicom {
namespace {

constexpr Tag study_uid{0x0020'000d};

// All that is ever copied from another file: what an archive files a series by.
constexpr auto study_fields = std::to_array<std::pair<Tag, std::string_view>>({
    {Tag{0x0008'0020}, "DA"},  // Study Date
    {Tag{0x0008'0030}, "TM"},  // Study Time
    {Tag{0x0008'0050}, "SH"},  // Accession Number
    {Tag{0x0008'0090}, "PN"},  // Referring Physician's Name
    {Tag{0x0010'0010}, "PN"},  // Patient's Name
    {Tag{0x0010'0020}, "LO"},  // Patient ID
    {Tag{0x0010'0030}, "DA"},  // Patient's Birth Date
    {Tag{0x0010'0040}, "CS"},  // Patient's Sex
    {study_uid, "UI"},
    {Tag{0x0020'0010}, "SH"},  // Study ID
});

// A random UUID as a number, which says nothing of the machine or the time.
std::string new_uid() {
  std::random_device random;
  std::array<std::uint32_t, 4> words{random(), random(), random(), random()};
  words[1] = (words[1] & 0xffff'0fff) | 0x4000;
  words[2] = (words[2] & 0x3fff'ffff) | 0x8000'0000;
  unsigned __int128 number = 0;
  for (const std::uint32_t word : words) number = number << 32 | word;
  std::string digits;
  for (; number > 0; number /= 10) digits += static_cast<char>('0' + number % 10);
  std::ranges::reverse(digits);
  return "2.25." + digits;
}

libraries::Attribute attribute(Tag tag, std::string_view type, std::string_view value) {
  return {std::to_underlying(tag), type, std::string(value)};
}

libraries::Attribute word(Tag tag, Index number, std::string_view type = "US") {
  return attribute(tag, type,
                   std::string{static_cast<char>(number & 0xff), static_cast<char>(number >> 8 & 0xff)});
}

libraries::Attribute decimals(Tag tag, const std::vector<double>& numbers) {
  return attribute(tag, "DS", join(numbers | std::views::transform(decimal_string), "\\"));
}

libraries::Attribute integer(Tag tag, Index number) {
  return attribute(tag, "IS", text("{}", number));
}

void read_study(const std::filesystem::path& path, DataSet& data) {
  if (std::error_code error; is_directory(path, error))
    fail(ErrorCode::bad_argument, "is a folder; to copy a patient, name one of its DICOM files");
  InputFile file(path);
  if (!starts_as_dicom(file.head()))
    fail(ErrorCode::bad_argument, "is not DICOM; to copy a patient, name a DICOM file");
  const auto tags = study_fields | std::views::keys | std::ranges::to<std::vector>();
  read_data_set(file, data, tags);
  if (!data.shared.has(study_uid))
    fail(ErrorCode::bad_argument,
         "has no Study Instance UID (0020,000D); to copy a patient, name one of the study's images");
  // A wrong length makes a field swallow those after it, which were not asked for.
  if (std::ranges::any_of(tags, [&](Tag tag) {
        return data.shared.words(tag) == "?" || data.shared.bytes(tag).size() > 1024;
      }))
    fail(ErrorCode::bad_file, "its patient or study is corrupt; name another of the study's images");
}

Attributes modality_attributes(const ImageInfo& info, Modality modality) {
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

Attributes value_attributes(const ImageInfo& info, Modality modality, const Quantiser& quantiser) {
  Attributes all{word(Tag::samples_per_pixel, 1),
                 attribute(Tag::photometric, "CS", info.inverted ? "MONOCHROME1" : "MONOCHROME2"),
                 word(Tag::bits_allocated, 16),
                 word(Tag::bits_stored, 16),
                 word(Tag::high_bit, 15),
                 word(Tag::pixel_representation, quantiser.is_signed ? 1 : 0)};
  // MR has no rescale of its own, but scanners write one and readers apply it.
  if (modality == Modality::ct || quantiser.slope != 1 || quantiser.intercept != 0) {
    const bool hounsfield =
        info.meaning.unit == "HU" || (modality == Modality::ct && info.meaning.unit.empty());
    all.append_range(Attributes{decimals(Tag::rescale_intercept, {quantiser.intercept}),
                                decimals(Tag::rescale_slope, {quantiser.slope}),
                                attribute(Tag::rescale_type, "LO", hounsfield ? "HU" : "US")});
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

}  // namespace

Attributes study_attributes(const std::filesystem::path& file) {
  DataSet data;
  if (!file.empty()) within(file.string(), [&] { read_study(file, data); });
  Attributes all;
  for (const auto& [tag, type] : study_fields) all.push_back(attribute(tag, type, data.shared.words(tag)));
  if (file.empty()) all.push_back(attribute(study_uid, "UI", new_uid()));
  if (data.shared.has(Tag::character_set))
    all.push_back(attribute(Tag::character_set, "CS", data.shared.words(Tag::character_set)));
  return all;
}

Attributes series_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality,
                             const Quantiser& quantiser) {
  const Vec3 spacing = geometry.spacing();
  const Vec3 across = normalized(geometry.axes[0]);
  const Vec3 down = normalized(geometry.axes[1]);
  Attributes all{attribute(Tag::implementation, "UI", own_implementation),
                 {0x0002'0013, "SH", "VOXSCOPE"},  // Implementation Version Name
                 {0x0002'0016, "AE", "VOXSCOPE"},  // Source Application Entity Title
                 {0x0008'0070, "LO"},              // Manufacturer
                 {0x0018'5100, "CS"},              // Patient Position
                 {0x0020'0052, "UI", new_uid()},   // Frame of Reference UID
                 {0x0020'0060, "CS"},              // Laterality
                 {0x0020'1040, "LO"},              // Position Reference Indicator
                 attribute(Tag::series_uid, "UI", new_uid()),
                 integer(Tag::series_number, 1),
                 decimals(Tag::orientation, {across[0], across[1], across[2], down[0], down[1], down[2]}),
                 decimals(Tag::pixel_spacing, {spacing[1], spacing[0]}),
                 decimals(Tag::slice_thickness, {spacing[2]}),
                 word(Tag::rows, info.size[1]),
                 word(Tag::columns, info.size[0])};
  all.append_range(modality_attributes(info, modality));
  all.append_range(value_attributes(info, modality, quantiser));
  return all;
}

Attributes slice_attributes(const ImageInfo& info, const Geometry& geometry, Modality modality, Index frame,
                            Index z) {
  const Vec3 corner = geometry.to_world({0, 0, static_cast<double>(z)});
  Attributes all{attribute(Tag::sop_instance, "UI", new_uid()), integer(Tag::acquisition_number, frame + 1),
                 integer(Tag::instance_number, frame * info.size[2] + z + 1),
                 decimals(Tag::position, {corner[0], corner[1], corner[2]})};
  if (modality == Modality::mr && info.frames > 1) {
    all.push_back(integer(Tag::temporal_position, frame + 1));
    all.push_back(integer(Tag{0x0020'0105}, info.frames));  // Number of Temporal Positions
  }
  return all;
}

}  // namespace voxscope::dicom
