#include "core/io/dicom/contours.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/io/dicom/data_set.h"

namespace voxscope::dicom {
namespace {

constexpr double max_coordinate_mm = 1e6;

void check_limits(const Elements& elements) {
  const std::size_t count =
      std::max(elements.items(Tag::rois).size(), elements.items(Tag::roi_contours).size());
  if (count > max_structures) {
    fail(ErrorCode::too_large, "it has {} structures, and there may be {}; export fewer at a time", count,
         max_structures);
  }
  Index points = 0;
  for (const Elements& roi : elements.items(Tag::roi_contours)) {
    for (const Elements& contour : roi.items(Tag::contours))
      points += std::ranges::count(contour.bytes(Tag::contour_data), '\\') / 3 + 1;
  }
  if (points > max_points) {
    fail(ErrorCode::too_large,
         "its contours have {} points, and may have {}; export fewer structures at a time", points,
         max_points);
  }
}

Contour points_of(const Elements& item, const std::string& name) {
  const std::vector<double> numbers = item.numbers(Tag::contour_data);
  if ((numbers.empty() && item.has(Tag::contour_data)) || numbers.size() % 3 != 0 ||
      std::ranges::any_of(numbers, [](double number) { return std::abs(number) > max_coordinate_mm; })) {
    fail(ErrorCode::bad_file,
         "a contour of {} is corrupt: its Contour Data (3006,0050) are not x, y and z of points; export it "
         "again",
         name);
  }
  Contour points;
  for (std::size_t i = 0; i < numbers.size(); i += 3)
    points.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
  return points;
}

void add_contours(const Elements& roi, Structure& structure) {
  if (const std::vector<double> rgb = roi.numbers(Tag::roi_colour); rgb.size() == 3) {
    const auto level = [&](int i) { return std::clamp(rgb[i] / 255, 0.0, 1.0); };
    structure.segment.colour = Vec3{level(0), level(1), level(2)};
  }
  for (const Elements& item : roi.items(Tag::contours)) {
    if (!item.words(Tag::contour_type).starts_with("CLOSED")) continue;
    Contour points = points_of(item, structure.segment.name);
    if (points.size() >= 3) structure.contours.push_back(std::move(points));
    structure.thickness =
        std::clamp(item.number(Tag::contour_thickness, 0), structure.thickness, max_coordinate_mm);
  }
  // Two copies would cancel each other.
  std::ranges::sort(structure.contours);
  structure.contours.erase(std::ranges::unique(structure.contours).begin(), structure.contours.end());
}

std::string_view series_cited(const Elements& frame) {
  for (const Elements& study : frame.items(Tag::cited_studies)) {
    if (!study.items(Tag::cited_series).empty())
      return study.items(Tag::cited_series)[0].words(Tag::series_uid);
  }
  return {};
}

}  // namespace

StructureSet read_structure_set(const std::filesystem::path& path) {
  InputFile file(path);
  DataSet data;
  read_data_set(file, data, std::array{Tag::roi_contours});
  const Elements& elements = data.shared;
  check_limits(elements);
  const Elements& frame =
      elements.items(Tag::cited_frames).empty() ? elements : elements.items(Tag::cited_frames)[0];
  StructureSet set{.series = std::string(series_cited(frame))};
  const auto numbered = [&](double number) {
    return std::ranges::find(set.structures, number, [](const Structure& one) { return one.segment.label; });
  };
  for (const Elements& roi : elements.items(Tag::rois)) {
    const double number = roi.number(Tag::roi_number, NAN);
    if (std::isnan(number) || numbered(number) != set.structures.end())
      fail(ErrorCode::bad_file,
           "each structure needs an ROI Number (3006,0022) of its own; export the set again");
    const std::string name = roi.readable(Tag::roi_name, elements.words(Tag::character_set));
    set.structures.push_back(
        {.segment = {.name = name.empty() ? text("ROI {}", number) : name, .label = number},
         .frame_of_reference = std::string(roi.has(Tag::roi_frame) ? roi.words(Tag::roi_frame)
                                                                   : frame.words(Tag::frame_of_reference))});
  }
  for (const Elements& roi : elements.items(Tag::roi_contours)) {
    const auto structure = numbered(roi.number(Tag::referenced_roi, NAN));
    if (structure == set.structures.end()) {
      if (roi.items(Tag::contours).empty()) continue;
      fail(ErrorCode::bad_file,
           "some contours belong to no structure that (3006,0020) lists; export the set again");
    }
    add_contours(roi, *structure);
  }
  return set;
}

}  // namespace voxscope::dicom
