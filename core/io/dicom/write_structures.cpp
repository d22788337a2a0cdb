// An RT Structure Set (PS3.3 A.19).

#include <algorithm>
#include <cmath>

#include "core/io/dicom/contours.h"
#include "core/io/dicom/label_objects.h"
#include "core/io/dicom/outline.h"

namespace voxscope::dicom {
namespace {

constexpr Tag contour_images{0x3006'0016};

Attributes contour_of(const Loop& loop, const Stack& scan, Index z) {
  const Geometry& geometry = scan.info.geometry;
  std::vector<double> numbers;
  for (const auto& [x, y] : loop) {
    for (const double mm : geometry.to_world(to_vec3({x, y, z}) - Vec3{0.5, 0.5, 0}))
      numbers.push_back(std::round(mm * 1e6) / 1e6);
  }
  // The thickness tells a slice that a structure skips from one that was not drawn on.
  return {nested(contour_images, citation_of(scan, z)), attribute(Tag::contour_type, "CS", "CLOSED_PLANAR"),
          decimals(Tag::contour_thickness, {slice_step(geometry)}),
          integer(Tag{0x3006'0046}, std::ssize(loop)),  // Number of Contour Points
          decimals(Tag::contour_data, numbers)};
}

// Counts down the points and the contours that a file may still have.
struct Room {
  Index points = max_points;
  Index contours = max_frames;
};

Attributes contours_of(const Mask& mask, const Stack& scan, Room& room, const Context& context) {
  std::vector<Attributes> contours;
  for (const auto& [z, runs] : mask.slices) {
    context.check_stop();
    for (const Loop& loop : outline(runs)) {
      room = {room.points - std::ssize(loop), room.contours - 1};
      if (room.points < 0 || room.contours < 0) {
        fail(ErrorCode::too_large, "the labels need over {} points or {} contours; use {}", max_points,
             max_frames, option("format", "dicom-seg"));
      }
      contours.push_back(contour_of(loop, scan, z));
    }
  }
  Attributes item{integer(Tag::referenced_roi, static_cast<Index>(mask.segment.label))};
  item.push_back(sequence(Tag::contours, std::move(contours)));
  if (const std::optional<Vec3>& rgb = mask.segment.colour) {
    const auto level = [&](int i) { return std::lround(255 * std::clamp((*rgb)[i], 0.0, 1.0)); };
    item.push_back(attribute(Tag::roi_colour, "IS", text("{}\\{}\\{}", level(0), level(1), level(2))));
  }
  return item;
}

Attribute cited_scan(const Stack& scan, const Study& study) {
  const Attribute series =
      nested(Tag::cited_series,
             {attribute(Tag::series_uid, "UI", scan.positions[0][0].elements->words(Tag::series_uid)),
              sequence(contour_images, citations_of(scan))});
  // The class is the one that planning systems give a study.
  return nested(
      Tag::cited_frames,
      {attribute(Tag::frame_of_reference, "UI", study.frame_of_reference),
       nested(Tag::cited_studies,
              {{0x0008'1150, "UI", "1.2.840.10008.3.1.2.3.1"}, {0x0008'1155, "UI", study.uid}, series})});
}

}  // namespace

Attributes structure_set_attributes(const std::vector<Mask>& masks, const Stack& scan, const Study& study,
                                    const Context& context) {
  std::vector<Attributes> rois;
  std::vector<Attributes> contours;
  std::vector<Attributes> observations;
  for (Room room; const Mask& mask : masks) {
    const auto number = static_cast<Index>(mask.segment.label);
    rois.push_back({integer(Tag::roi_number, number),
                    attribute(Tag::roi_frame, "UI", study.frame_of_reference),
                    long_string(Tag::roi_name, mask.segment.name),
                    {0x3006'0036, "CS"}});  // Generation Algorithm
    contours.push_back(contours_of(mask, scan, room, context));
    observations.push_back({integer(Tag{0x3006'0082}, number),  // Observation Number
                            integer(Tag::referenced_roi, number),
                            {0x3006'00a4, "CS"},    // Interpreted Type
                            {0x3006'00a6, "PN"}});  // Interpreter
  }
  Attributes all = filing_attributes(study, 3000, "Voxscope structures");
  all.append_range(now(Tag{0x3006'0008}, Tag{0x3006'0009}));  // Structure Set Date and Time
  all.append_range(Attributes{attribute(Tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.481.3"),
                              attribute(Tag::modality, "CS", "RTSTRUCT"),
                              {0x0008'1070, "PN"},              // Operators' Name
                              {0x3006'0002, "SH", "Voxscope"},  // Structure Set Label
                              cited_scan(scan, study),
                              sequence(Tag::rois, std::move(rois)),
                              sequence(Tag{0x3006'0080}, std::move(observations))});
  all.push_back(sequence(Tag::roi_contours, std::move(contours)));
  return all;
}

}  // namespace voxscope::dicom
