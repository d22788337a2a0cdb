#include "core/io/dicom/parts.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/data/error.h"
#include "core/io/dicom/acquisitions.h"
#include "core/io/dicom/drift.h"
#include "core/io/dicom/objects.h"

namespace voxscope::dicom {
namespace {

constexpr double same_position_mm = 0.002;
// Between unit vectors: what rounding explains, and what the correction of motion may.
constexpr double same_direction = 1e-3;
constexpr double drifted_direction = 0.05;
constexpr std::size_t max_shapes = 1000;

bool lie_alike(const Slice& a, const Slice& b, double tolerance) {
  if (!a.is_placed() || !b.is_placed()) return a.is_placed() == b.is_placed();
  return length(a.orientation->front() - b.orientation->front()) < tolerance &&
         length(a.orientation->back() - b.orientation->back()) < tolerance;
}

// Empty if they could be slices of one volume.
std::string_view difference(const Slice& a, const Slice& b, double tolerance) {
  if (!lie_alike(a, b, tolerance)) return "Image Orientation (0020,0037)";
  if (a.rows != b.rows || a.columns != b.columns) return "size, Rows (0028,0010) or Columns (0028,0011)";
  if (a.file->channels() != b.file->channels() ||
      (a.file->colours == Colours::inverted_grey) != (b.file->colours == Colours::inverted_grey)) {
    return "Photometric Interpretation (0028,0004)";
  }
  for (int axis = 0; axis < 2; ++axis) {
    const auto spacing = [&](const Slice& slice) {
      return slice.pixel_spacing ? (*slice.pixel_spacing)[axis] : 0;
    };
    if (std::abs(spacing(a) - spacing(b)) > 1e-4 * spacing(a)) return "spacing, Pixel Spacing (0028,0030)";
  }
  return {};
}

std::vector<Part> split_by_shape(Part whole, double tolerance) {
  std::vector<Part> parts;
  for (Slice& slice : whole.slices) {
    auto part = std::ranges::find_if(
        parts, [&](const Part& one) { return difference(one.slices[0], slice, tolerance).empty(); });
    if (part == parts.end()) {
      if (parts.size() == max_shapes) {
        fail(ErrorCode::too_large,
             "the series has images of over {} sizes or orientations; open them in smaller groups",
             max_shapes);
      }
      const std::string_view cause =
          parts.empty() ? whole.differs_in : difference(parts[0].slices[0], slice, tolerance);
      part = parts.insert(part, {.notices = whole.notices, .differs_in = cause});
    }
    part->slices.push_back(std::move(slice));
  }
  return parts;
}

void drop_copies(std::vector<Slice>& slices, Notices& notices) {
  // Some anonymisers give every file one UID, so a copy must match in all else as well.
  std::set<std::tuple<std::string_view, Identity, std::array<double, 3>, std::array<Index, 3>>> seen;
  const bool one_file = slices.front().file == slices.back().file;
  std::vector<Slice> kept;
  for (Slice& slice : slices) {
    const std::string_view uid = slice.file->elements().words(Tag::sop_instance);
    const std::array layout{slice.frame, slice.file->rows, slice.file->columns};
    if (one_file || uid.empty() ||
        seen.emplace(uid, slice.identity, slice.position.value_or(Vec3{}), layout).second)
      kept.push_back(std::move(slice));
  }
  if (kept.size() < slices.size()) {
    notices.emplace_back(NoticeCode::set_aside,
                         text("{} of the {} images are copies of others, and are set aside",
                              slices.size() - kept.size(), slices.size()));
  }
  slices = std::move(kept);
}

// A scan whose positions are lost cannot be stacked, and its slices are no volumes either.
void require_positions(const std::vector<Slice>& slices) {
  for (const auto& [before, after] : slices | std::views::pairwise) {
    for (const Slice* slice : {&before, &after}) {
      const std::string_view modality = slice->elements->words(Tag::modality);
      const bool lone_slice = slice->file->frames == 1 && !is_capture(*slice->elements) &&
                              (modality == "CT" || modality == "MR" || modality == "PT");
      const bool odd_frame = before.file == after.file && before.is_placed() != after.is_placed();
      if (slice->is_placed() || (!lone_slice && !odd_frame)) continue;
      fail(ErrorCode::bad_file,
           "{} has no position, Image Position (0020,0032) with Image Orientation (0020,0037), so the images "
           "cannot be stacked; name one file to open it alone",
           slice->file_name());
    }
  }
}

bool is_localizer(const Slice& slice) {
  return slice.elements->words(Tag::image_type).contains("LOCALIZER");
}

// Where most images make one scan, a lone picture or a localizer that lies otherwise does not compete with
// it.
void set_localizers_aside(std::vector<Part>& parts) {
  std::size_t total = 0;
  for (const Part& part : parts) total += part.slices.size();
  const auto scan =
      std::ranges::find_if(parts, [&](const Part& part) { return 2 * part.slices.size() > total; });
  if (scan == parts.end() || !scan->slices[0].is_placed()) return;
  std::size_t count = 0;
  for (Part& part : parts) {
    const Slice& first = part.slices[0];
    part.is_aside = !lie_alike(first, scan->slices[0], same_direction) &&
                    (part.slices.size() == 1 || (is_localizer(first) && !is_localizer(scan->slices[0])));
    if (part.is_aside) count += part.slices.size();
  }
  if (count == 0) return;
  scan->notices.emplace_back(
      NoticeCode::set_aside,
      text("{} of the {} images {} in another orientation, as a localizer does, and {} set aside", count,
           total, count == 1 ? "lies" : "lie", count == 1 ? "is" : "are"));
}

std::vector<Part> split_scans(Part scans) {
  std::vector<Part> shapes;
  for (Part& rough : split_by_shape(std::move(scans), drifted_direction)) {
    settle_drift(rough);
    shapes.append_range(split_by_shape(std::move(rough), same_direction) | std::views::as_rvalue);
  }
  set_localizers_aside(shapes);
  std::vector<Part> parts;
  for (Part& shape : shapes)
    parts.append_range(split_by_acquisition(std::move(shape)) | std::views::as_rvalue);
  return parts;
}

// It does not depend on the order in which the files were found.
auto rank_of(const Part& part) {
  const auto rank = [](const Slice& slice) {
    return std::tuple(slice.identity.clues[by_acquisition], slice.identity.clues[by_instance],
                      std::string_view(slice.file->path.native()), slice.frame);
  };
  return std::ranges::min(part.slices | std::views::transform(rank));
}

}  // namespace

bool stands_alone(const Slice& slice) {
  const Elements& elements = slice.file->elements();
  if (is_segmentation(elements)) return !elements.has(Tag::concatenation);
  if (elements.words(Tag::modality) == "RTDOSE") return true;
  // Films, and radiographs, share a series without making a volume.
  if (slice.file->frames > 1) return !slice.is_placed() || elements.items(Tag::per_frame_groups).empty();
  return !slice.is_placed() && !is_capture(elements);
}

std::vector<Index> levels_of(const std::vector<Slice>& slices) {
  std::vector<Index> levels(slices.size());
  if (!slices[0].is_placed()) return levels;
  const Vec3 normal = slices[0].normal();
  std::vector<std::pair<double, std::size_t>> heights;
  for (const Slice& slice : slices) heights.emplace_back(dot(*slice.position, normal), heights.size());
  std::ranges::sort(heights);
  Index level = 0;
  for (double floor = heights[0].first; const auto& [height, i] : heights) {
    if (height - floor > same_position_mm) {
      floor = height;
      ++level;
    }
    levels[i] = level;
  }
  return levels;
}

std::vector<Part> split_series(std::vector<Slice> slices) {
  Notices notices;
  drop_copies(slices, notices);
  require_positions(slices);
  // A segmentation that is spread over several files names its concatenation in each.
  std::map<std::string_view, Part> wholes;
  for (Slice& slice : slices) {
    const std::string_view whole = stands_alone(slice) ? slice.file->path.native()
                                   : is_segmentation(*slice.elements)
                                       ? slice.elements->words(Tag::concatenation)
                                       : std::string_view();
    wholes[whole].slices.push_back(std::move(slice));
  }
  std::vector<Part> parts;
  for (auto& [name, whole] : wholes) {
    whole.notices = notices;
    parts.append_range(
        (name.empty() ? split_scans(std::move(whole)) : split_by_shape(std::move(whole), same_direction)) |
        std::views::as_rvalue);
  }
  std::vector<std::pair<decltype(rank_of(parts[0])), std::size_t>> ranks;
  for (const Part& part : parts) ranks.emplace_back(rank_of(part), ranks.size());
  std::ranges::sort(ranks);
  std::vector<Part> sorted;
  for (const auto& [rank, i] : ranks) sorted.push_back(std::move(parts[i]));
  return sorted;
}

}  // namespace voxscope::dicom
