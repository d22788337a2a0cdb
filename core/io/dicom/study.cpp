#include "core/io/dicom/study.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/io/dicom/character_sets.h"
#include "core/io/dicom/output_folder.h"
#include "core/io/dicom/scans.h"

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

void read_study(const std::filesystem::path& path, DataSet& data) {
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

}  // namespace

Study study_of(const std::filesystem::path& path, const Context& context) {
  DataSet data;
  if (!path.empty()) {
    within(path.string(), [&] {
      std::error_code error;
      read_study(is_directory(path, error) ? scan_at(path, context).files()[0] : path, data);
    });
  }
  const Elements& elements = data.shared;
  Study study{
      .is_new = path.empty(),
      .uid = path.empty() ? new_uid() : std::string(elements.words(study_uid)),
      .frame_of_reference = std::string(elements.words(Tag::frame_of_reference)),
      .series_number = static_cast<Index>(std::clamp(elements.number(Tag::series_number, 0), 0.0, 1e9))};
  for (const auto& [tag, type] : study_fields)
    study.attributes.push_back(attribute(tag, type, elements.words(tag)));
  study.attributes.push_back(attribute(study_uid, "UI", study.uid));
  if (elements.has(Tag::character_set))
    study.attributes.push_back(attribute(Tag::character_set, "CS", elements.words(Tag::character_set)));
  return study;
}

Study in_utf8(Study study) {
  const auto stated =
      std::ranges::find(study.attributes, std::to_underlying(Tag::character_set), &Attribute::tag);
  const std::string letters = stated == study.attributes.end() ? "" : stated->value;
  for (Attribute& field : study.attributes) field.value = as_utf8(field.value, letters);
  study.attributes.push_back(attribute(Tag::character_set, "CS", "ISO_IR 192"));
  return study;
}

Attributes filing_attributes(const Study& study, Index offset, std::string_view description) {
  Attributes all = study.attributes;
  all.append_range(Attributes{attribute(Tag::implementation, "UI", own_implementation),
                              {0x0002'0013, "SH", "VOXSCOPE"},  // Implementation Version Name
                              {0x0002'0016, "AE", "VOXSCOPE"},  // Source Application Entity Title
                              {0x0008'0070, "LO"},              // Manufacturer
                              {0x0020'1040, "LO"},              // Position Reference Indicator
                              attribute(Tag::series_uid, "UI", new_uid()),
                              integer(Tag::series_number, study.is_new ? 1 : study.series_number + offset),
                              long_string(Tag::series_description, description)});
  return all;
}

}  // namespace voxscope::dicom

voxscope::SeriesFacts voxscope::series_facts(const std::filesystem::path& dicom_file) {
  using dicom::Tag;
  constexpr std::array tags{Tag{0x0010'0010}, Tag{0x0010'0020}, Tag{0x0008'0020}, Tag{0x0008'1030}};
  InputFile file(dicom_file);
  dicom::DataSet data;
  read_data_set(file, data, tags);
  const auto words = [&](Tag tag) {
    return data.shared.readable(tag, data.shared.words(Tag::character_set));
  };
  std::string name = words(tags[0]);
  std::ranges::replace(name, '^', ' ');
  std::string date = words(tags[2]);
  if (date.size() == 8) date.insert(6, "-").insert(4, "-");
  const auto both = [](const std::string& a, const std::string& b) { return std::string(trim(a + ' ' + b)); };
  const std::string description = words(Tag::series_description);
  return {both(words(Tag::series_number), description.empty() ? words(Tag::modality) : description),
          std::string(trim(name)), words(tags[1]), both(date, words(tags[3]))};
}
