#include <algorithm>
#include <ranges>
#include <set>

#include "core/base/paths.h"
#include "core/data/axis_order.h"
#include "core/io/dicom/label_objects.h"
#include "core/io/dicom/objects.h"
#include "core/io/dicom/scans.h"
#include "core/io/dicom/segmentation.h"
#include "core/io/dicom/write.h"
#include "core/io/files/output_file.h"

namespace voxscope::dicom {
namespace {

Attributes file_citation(const SliceFile& file) {
  return {attribute(Tag{0x0008'1150}, "UI", sop_class_of(file.elements())),
          attribute(Tag{0x0008'1155}, "UI", file.elements().words(Tag::sop_instance))};
}

Stack citable_scan(const std::filesystem::path& path, const Context& context) {
  Stack scan = scan_at(path, context);
  if (scan.info.frame_of_reference.uid.empty())
    fail(ErrorCode::bad_argument,
         "has no Frame of Reference UID (0020,0052) or no orientation, so labels cannot be placed on it");
  if (!scan.even) {
    fail(ErrorCode::bad_argument,
         "its slices are uneven or some are missing, so labels on its grid have none to cite; "
         "write it as an even series first, with convert and {}",
         option("format", "dicom"));
  }
  return scan;
}

// In the order of the scan's axes.
SourcePtr on_scan(const Source& source, const ImageInfo& scan) {
  ImageInfo info = source.info();
  if (info.kind != Kind::labels && info.kind_certain) {
    fail(ErrorCode::bad_argument,
         "this format is for labels, and the input is an image{}; make a mask with threshold, or use {}",
         info.kind_reason.empty() ? "" : " because " + info.kind_reason, option("kind", "labels"));
  }
  if (info.frames > 1 || info.colour)
    fail(ErrorCode::bad_argument,
         "this format holds one volume of numbered labels, not frames or colours; save as .nii.gz");
  info.frame_of_reference.binding = true;
  require_same_frame(info, scan);
  const std::optional<AxisOrder> order = order_onto(info, scan);
  if (!order) {
    fail(ErrorCode::bad_argument,
         "the labels ({}) are not on the grid of the scan that they are to cite ({}, {}); put them there "
         "with resample and {}",
         describe_grid(info), describe_size(scan.size), describe_spacing(scan), option("like", "SCAN"));
  }
  return reordered(SourcePtr(SourcePtr(), &source), *order);
}

// Segments must count from 1. Structures need only numbers of their own.
Notices number_masks(std::vector<Mask>& masks, Object object) {
  std::set<double> labels;
  for (const Mask& mask : masks) labels.insert(mask.segment.label);
  const bool distinct = labels.size() == masks.size();
  if (object == Object::structure_set && distinct && std::ranges::all_of(labels, is_segment_number))
    return {};
  bool changed = false;
  for (double number = 0; Mask& mask : masks) {
    changed |= mask.segment.label != ++number;
    mask.segment.label = number;
  }
  // Layers that share a label are known by their order.
  if (!changed || !distinct) return {};
  return {{NoticeCode::inexact_values,
           text("the labels are numbered 1 to {} in their order, and keep their names", masks.size())}};
}

bool is_ascii(const Mask& mask) {
  return std::ranges::all_of(mask.segment.name + mask.segment.terminology,
                             [](unsigned char letter) { return letter < 0x80; });
}

}  // namespace

Attributes citation_of(const Stack& scan, Index z) {
  const Slice& slice = scan.positions[z][0];
  Attributes citation = file_citation(*slice.file);
  if (slice.file->frames > 1) citation.push_back(integer(Tag{0x0008'1160}, slice.frame + 1));
  return citation;
}

std::vector<Attributes> citations_of(const Stack& scan) {
  std::set<const SliceFile*> seen;
  std::vector<Attributes> citations;
  for (const std::vector<Slice>& repeats : scan.positions) {
    if (seen.insert(repeats[0].file.get()).second) citations.push_back(file_citation(*repeats[0].file));
  }
  return citations;
}

Notices write_labels(const Source& source, const std::filesystem::path& path, const WriteOptions& options,
                     OutputGroup& files, const Context& context) {
  require_scan(options);
  const Stack scan = within(options.patient_from.string(),
                            [&] { return citable_scan(options.patient_from, context.silent()); });
  Study study = study_of(scan.positions[0][0].file->path, context);
  study.frame_of_reference = scan.info.frame_of_reference.uid;
  return within(path.string(), [&] {
    if (std::ranges::contains(scan.files(), identity_of(path), identity_of))
      fail(ErrorCode::bad_argument, "is a slice of the scan that it is to cite; use another name");
    std::vector<Mask> masks = masks_of(*on_scan(source, scan.info), context);
    if (masks.empty())
      fail(ErrorCode::bad_argument, "every voxel is background, and this format needs a label");
    Notices notices = number_masks(masks, options.object);
    if (!std::ranges::all_of(masks, is_ascii)) study = in_utf8(study);
    const bool contours = options.object == Object::structure_set;
    Attributes all =
        (contours ? structure_set_attributes : segmentation_attributes)(masks, scan, study, context);
    all.append_range(Attributes{attribute(Tag::sop_instance, "UI", new_uid()),
                                integer(Tag::instance_number, 1),
                                attribute(Tag::frame_of_reference, "UI", study.frame_of_reference)});
    // With types, a contour's text would end at 65,534 bytes.
    files.add(path).write_text(encode(all, contours));
    context.check_stop();
    return notices;
  });
}

void require_scan(const WriteOptions& options) {
  if (options.object == Object::series || !options.patient_from.empty()) return;
  fail(ErrorCode::missing_argument, "labels in DICOM cite the scan that they belong to; name it with {}",
       option("patient-from", "SCAN"));
}

}  // namespace voxscope::dicom
