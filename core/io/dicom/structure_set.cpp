#include "core/io/dicom/structure_set.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/data/field_of_view.h"
#include "core/io/dicom/rasterise.h"
#include "core/io/dicom/scans.h"
#include "core/io/dicom/segmentation.h"

namespace voxscope::dicom {
namespace {

// A few points can claim any box.
constexpr double max_box_mm = 3'000;
constexpr double max_box_slices = 10'000;

std::string names_of(const std::vector<Structure>& structures) {
  return join(structures | std::views::transform([](const Structure& one) { return one.segment.name; }),
              ", ");
}

Structure chosen(const std::vector<Structure>& structures, const std::string& member) {
  using Test = std::function<bool(const Segment&)>;
  for (const Test& fits :
       std::array<Test, 3>{[&](const Segment& one) { return one.name == member; },
                           [&](const Segment& one) { return lowercase(one.name) == lowercase(member); },
                           [&](const Segment& one) { return one.label == parse_number(member); }}) {
    const Index count = std::ranges::count_if(structures, fits, &Structure::segment);
    if (count == 1) return *std::ranges::find_if(structures, fits, &Structure::segment);
    if (count > 1)
      fail(ErrorCode::bad_argument, "has {} structures named {}; give {} the ROI number of one", count,
           member, option("member"));
  }
  fail(ErrorCode::bad_argument, "has no structure {}; {} can be: {}", member, option("member"),
       names_of(structures));
}

void pass_over(std::vector<Structure>& structures, const std::string& reason, Notices& notices,
               const std::function<bool(const Structure&)>& is_kept) {
  const auto rest = std::ranges::stable_partition(structures, is_kept);
  const std::string names = names_of({rest.begin(), rest.end()});
  if (rest.size() == structures.size()) {
    fail(ErrorCode::bad_file, "no structure encloses a volume{}; export closed contours on parallel planes",
         names.empty() ? "" : text(" ({}: {})", reason, names));
  }
  if (!rest.empty()) notices.emplace_back(NoticeCode::set_aside, text("passed over, {}: {}", reason, names));
  structures.erase(rest.begin(), rest.end());
}

// Pixels of 1 mm, on the contours' planes.
Grid box_around(const Solids& solids) {
  const Vec3& normal = solids.normal;
  const Vec3 across = normalized(cross(std::abs(normal[1]) > 0.8 ? Vec3{0, 0, 1} : Vec3{0, 1, 0}, normal));
  const double step = solids.pitch > 0 ? solids.pitch : 1;
  Geometry geometry{{across, cross(normal, across), step * normal}, solids.planes[0][0].height * normal};
  Vec3 low{INFINITY, INFINITY, INFINITY};
  Vec3 high = -1 * low;
  for (const Plane& plane : solids.planes | std::views::join) {
    for (const Vec3& point : plane.contours | std::views::join) {
      for (int axis = 0; axis < 3; ++axis) {
        const Vec3& along = geometry.axes[axis];
        const double index = std::round(dot(point - geometry.origin, along) / dot(along, along));
        low[axis] = std::min(low[axis], index - 1);
        high[axis] = std::max(high[axis], index + 1);
      }
    }
  }
  const Vec3 size = high - low + Vec3{1, 1, 1};
  if (!(std::max({size[0], size[1], (size[2] - 3) * step}) <= max_box_mm && size[2] <= max_box_slices)) {
    fail(ErrorCode::too_large, "its contours span over {} mm or {} planes; choose a structure with {}",
         max_box_mm, max_box_slices, option("member", "NAME"));
  }
  geometry.origin = geometry.to_world(low);
  return {result_size(size), geometry};
}

// ROI numbers are the labels, if they can be.
ImageInfo labels_of(const std::vector<Structure>& structures, bool renumber) {
  ImageInfo info{.oriented = true};
  info.meaning = {.background = {0}, .may_have_nan = false};
  info.frame_of_reference = {.uid = structures[0].frame_of_reference, .binding = true};
  std::vector<Segment>& segments = info.meaning.segments;
  segments.assign_range(structures | std::views::transform(&Structure::segment));
  renumber |= !std::ranges::all_of(segments, is_segment_number, &Segment::label);
  for (double label = 0; Segment& segment : segments) segment.label = renumber ? ++label : segment.label;
  info.dtype = std::ranges::max(segments, {}, &Segment::label).label > 255 ? DType::uint16 : DType::uint8;
  return info;
}

}  // namespace

ImageFile open_structure_set(const std::filesystem::path& path, const std::string& member,
                             const Context& context) {
  auto [structures, series] = read_structure_set(path);
  if (!member.empty()) structures = {chosen(structures, member)};
  Notices notices;
  pass_over(structures, "with only points, open contours or nothing", notices,
            [](const Structure& one) { return length(normal_of(std::span(&one, 1))) > 0; });
  const std::string alone = text("so open each with {}", option("member", "NAME"));
  const std::string frame = structures[0].frame_of_reference;
  pass_over(structures, "in another frame of reference, " + alone, notices,
            [&](const Structure& one) { return one.frame_of_reference == frame; });
  const Vec3 normal = normal_of(structures);
  pass_over(structures, member.empty() ? "on planes that lie otherwise, " + alone : "not on parallel planes",
            notices, [&](const Structure& one) { return lies_across(one, normal); });

  ImageInfo info = labels_of(structures, !member.empty());
  const std::optional<Grid> scan = grid_beside(path, series, frame, context);
  const bool is_parallel = scan && length(cross(normal_of_slices(scan->geometry, 2), normal)) < 0.02;
  const auto solids = std::make_shared<const Solids>(solids_of(
      std::move(structures), normal, is_parallel ? std::abs(dot(scan->geometry.axes[2], normal)) : 0));
  const Grid grid = scan ? *scan : box_around(*solids);
  info.size = grid.size;
  info.geometry = grid.geometry;
  info.set_kind(Kind::labels,
                scan ? "it is an RT Structure Set"
                     : "it is an RT Structure Set, in a box of its own since its scan is not beside it");
  if (overlap_on(*solids, grid, context)) {
    info = in_layers(info);
    info.dtype = DType::uint8;
  }
  return {info, notices, {path}, [solids, info](const Context&) {
            return OpenedImage{drawn_source(solids, info)};
          }};
}

}  // namespace voxscope::dicom
