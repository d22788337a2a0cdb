#include "core/io/dicom/objects.h"

#include <algorithm>
#include <array>

#include "core/data/error.h"

namespace voxscope::dicom {
namespace {

constexpr std::string_view storage_root = "1.2.840.10008.5.1.4.1.1.";

struct Object {
  /// What follows the root. With a dot at the end, it stands for a family of classes.
  std::string_view suffix;
  std::string_view what;
  std::string_view advice = "open the images that it belongs to";
};

constexpr auto non_images = std::to_array<Object>({
    {"4.2", "MR spectroscopy", "convert it with spec2nii"},
    {"9.", "a waveform"},
    {"11.", "a presentation state"},
    {"66", "raw data"},
    {"66.1", "a registration"},
    {"66.2", "a set of fiducials"},
    {"66.3", "a deformable registration", "convert it to a vector field with plastimatch"},
    {"66.5", "a surface segmentation", "convert it to a label map with 3D Slicer"},
    {"66.6", "tractography"},
    {"67", "a real-world value mapping"},
    {"88.", "a structured report"},
    {"104.", "an encapsulated document"},
    {"481.3", "an RT Structure Set (RTSTRUCT)", "name the file of one to open its structures"},
    {"481.4", "an RT treatment record"},
    {"481.5", "an RT Plan", "open its RT Dose"},
    {"481.8", "an RT Ion Plan", "open its RT Dose"},
});

bool is_of_class(const Elements& elements, std::string_view suffix) {
  std::string_view uid = sop_class_of(elements);
  if (!uid.starts_with(storage_root)) return false;
  uid.remove_prefix(storage_root.size());
  return suffix.ends_with('.') ? uid.starts_with(suffix) : uid == suffix;
}

const Object* known_non_image(const Elements& elements) {
  const auto* known = std::ranges::find_if(
      non_images, [&](const Object& object) { return is_of_class(elements, object.suffix); });
  return known == non_images.end() ? nullptr : known;
}

}  // namespace

std::string_view sop_class_of(const Elements& elements) {
  return elements.words(elements.either(Tag::sop_class, Tag::stored_sop_class));
}

bool is_capture(const Elements& elements) {
  return is_of_class(elements, "7") || is_of_class(elements, "7.");
}

bool is_segmentation(const Elements& elements) {
  return is_of_class(elements, "66.4") || is_of_class(elements, "66.7") ||
         elements.has(Tag::segmentation_type);
}

bool is_structure_set(const Elements& elements) {
  return is_of_class(elements, "481.3");
}

bool is_index(const Elements& elements) {
  return sop_class_of(elements) == "1.2.840.10008.1.3.10";
}

bool should_have_pixels(const Elements& elements) {
  const std::string_view uid = sop_class_of(elements);
  return uid.empty() || (uid.starts_with(storage_root) && known_non_image(elements) == nullptr);
}

void refuse_object(const Elements& elements) {
  if (const Object* object = known_non_image(elements))
    fail(ErrorCode::bad_file, "this DICOM file is {}, not an image; {}", object->what, object->advice);
  if (should_have_pixels(elements))
    fail(ErrorCode::bad_file,
         "this DICOM file has no pixel data: it is truncated, or they were removed; export it again");
  fail(ErrorCode::bad_file,
       "this DICOM file has no pixel data: it is an index, a vendor's private object or truncated; open the "
       "images "
       "that it belongs to");
}

}  // namespace voxscope::dicom
