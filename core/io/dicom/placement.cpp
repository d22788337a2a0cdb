#include "core/io/dicom/placement.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope::dicom {
namespace {

using Spacing = std::array<double, 2>;

// The distance between rows comes first.
std::optional<Spacing> positive_pair(const std::vector<double>& numbers) {
  if (numbers.size() != 2 || numbers[0] <= 0 || numbers[1] <= 0) return std::nullopt;
  return Spacing{numbers[1], numbers[0]};
}

// Zeros stand for a spacing that is not known.
std::optional<Spacing> stated_spacing(const Elements& elements, Tag tag) {
  const std::vector<double> numbers = elements.exactly(2, tag);
  const std::optional<Spacing> spacing = positive_pair(numbers);
  if (!spacing && std::ranges::count(numbers, 0) != std::ssize(numbers))
    fail(ErrorCode::bad_file, "the pixel spacing is {}; it must be above 0", join(numbers, ", "));
  return spacing;
}

// Regions that show a trace have other units, such as seconds.
void read_ultrasound_spacing(Slice& slice) {
  constexpr int centimetres = 3;
  bool outside = false;
  for (const Elements& region : slice.elements->items(Tag::ultrasound_regions)) {
    if (region.word(Tag::region_x_unit, 0) != centimetres ||
        region.word(Tag::region_y_unit, 0) != centimetres)
      continue;
    const std::optional<Spacing> own = positive_pair({10 * std::abs(region.number(Tag::region_y_step, 0)),
                                                      10 * std::abs(region.number(Tag::region_x_step, 0))});
    if (!own) continue;
    const Spacing first = slice.pixel_spacing.value_or(*own);
    if (std::abs(first[0] / (*own)[0] - 1) > 1e-3 || std::abs(first[1] / (*own)[1] - 1) > 1e-3) {
      slice.pixel_spacing.reset();
      slice.notices.emplace_back(NoticeCode::uncertain_geometry,
                                 "the ultrasound regions differ in scale, so the picture has no one spacing");
      return;
    }
    slice.pixel_spacing = first;
    outside |= region.number(Tag::region_right, 0) > static_cast<double>(slice.file->columns) ||
               region.number(Tag::region_bottom, 0) > static_cast<double>(slice.file->rows);
  }
  if (outside) {
    slice.notices.emplace_back(
        NoticeCode::uncertain_geometry,
        "the ultrasound region that gives the spacing is larger than the picture; if the picture was shrunk, "
        "the "
        "spacing is too small");
  }
}

void read_spacing(Slice& slice) {
  const Elements& elements = *slice.elements;
  std::optional<Spacing>& spacing = slice.pixel_spacing;
  spacing = stated_spacing(elements, Tag::pixel_spacing);
  if (spacing) return;
  spacing = stated_spacing(elements, elements.either(Tag::imager_pixel_spacing, Tag::rt_image_spacing));
  if (spacing) {
    slice.notices.emplace_back(NoticeCode::uncertain_geometry,
                               "the spacing is that at the detector, so the anatomy is magnified");
    return;
  }
  spacing = positive_pair(elements.numbers(Tag::scanned_pixel_spacing));
  if (spacing) {
    slice.notices.emplace_back(NoticeCode::uncertain_geometry,
                               "the spacing is that of the scanned film or page, not of the anatomy");
    return;
  }
  read_ultrasound_spacing(slice);
  if (spacing) return;
  const std::optional<Spacing> ratio = positive_pair(elements.numbers(Tag::aspect_ratio));
  if (ratio && (*ratio)[0] != (*ratio)[1]) {
    spacing = {1, (*ratio)[1] / (*ratio)[0]};
    slice.notices.emplace_back(NoticeCode::uncertain_geometry,
                               "the header gives only the shape of a pixel, so a width of 1 mm is assumed");
  } else {
    slice.notices.emplace_back(NoticeCode::uncertain_geometry,
                               "the header gives no pixel spacing, so 1 mm is assumed");
  }
}

// Each frame's slice, counted from 1, and in a gated study its phase of the heart. None if the frames are
// angles or energies.
std::vector<double> nuclear_slices(std::vector<Slice>& frames) {
  const Elements& elements = *frames[0].elements;
  const std::string_view type = elements.words(Tag::image_type);
  std::vector<double> numbers = elements.numbers(Tag::slice_vector);
  if (type.contains("RECON GATED TOMO")) {
    const std::vector<double> slots = elements.numbers(Tag::time_slot_vector);
    if (slots.size() != frames.size() || numbers.size() != frames.size()) {
      fail(ErrorCode::bad_file,
           "this gated SPECT does not give each frame's slice (0054,0080) and phase (0054,0070); export one "
           "phase");
    }
    for (Slice& slice : frames)
      slice.identity.contrast.time = slice.identity.clues[by_time] = slots[slice.frame];
    return numbers;
  }
  if (!type.contains("RECON TOMO")) return {};
  if (numbers.size() == frames.size()) return numbers;
  numbers.clear();
  for (const Slice& slice : frames) numbers.push_back(static_cast<double>(slice.frame + 1));
  return numbers;
}

std::vector<double> frame_distances(std::vector<Slice>& frames) {
  const Elements& elements = *frames[0].elements;
  if (elements.has(Tag::frame_offsets)) return elements.exactly(std::ssize(frames), Tag::frame_offsets);
  const double step =
      elements.has(Tag::spacing_between_slices) ? elements.exactly(1, Tag::spacing_between_slices)[0] : 0;
  std::vector<double> distances;
  if (elements.words(Tag::modality) == "NM") {
    distances = nuclear_slices(frames);
    for (double& distance : distances) distance *= step == 0 ? frames[0].thickness : step;
  } else if (!elements.has(Tag::frame_time)) {
    for (const Slice& slice : frames) distances.push_back(step * static_cast<double>(slice.frame));
  }
  return distances;
}

}  // namespace

void read_placement(Slice& slice) {
  const Elements& elements = *slice.elements;
  // Ultrasound volumes may be placed only relative to the probe.
  const bool in_volume = !elements.has(Tag::orientation) && elements.has(Tag::orientation_in_volume);
  if (const auto p = elements.exactly(3, in_volume ? Tag::position_in_volume : Tag::position); !p.empty()) {
    slice.position = Vec3{p[0], p[1], p[2]};
    if (!(length(*slice.position) < 1e9))
      fail(ErrorCode::bad_file, "Image Position (0020,0032) is corrupt: it is {}", join(p, ", "));
  }
  if (const auto o = elements.exactly(6, in_volume ? Tag::orientation_in_volume : Tag::orientation);
      std::ranges::count(o, 0) != std::ssize(o)) {
    slice.orientation = {normalized({o[0], o[1], o[2]}), normalized({o[3], o[4], o[5]})};
    if (!(std::abs(dot(slice.orientation->front(), slice.orientation->back())) < 0.05 &&
          length(slice.normal()) > 0.5))
      fail(ErrorCode::bad_file,
           "Image Orientation (0020,0037) is corrupt: its two axes are not at right angles");
  }
  read_spacing(slice);
  for (const Tag tag : {Tag::slice_thickness, Tag::spacing_between_slices}) {
    if (const double step = std::abs(elements.number(tag, 0)); step > 0 && step < 1e9) slice.thickness = step;
  }
}

void place_along_normal(std::vector<Slice>& frames) {
  if (frames.size() == 1 || !frames[0].is_placed()) return;
  const std::vector<double> distances = frame_distances(frames);
  if (distances.empty()) return;
  for (Slice& slice : frames) {
    const double distance = distances[slice.frame] - distances[0];
    if (!(std::abs(distance) < 1e9))
      fail(ErrorCode::bad_file, "the header is corrupt: it puts a frame {} mm from the first", distance);
    slice.position = *slice.position + distance * slice.normal();
  }
}

}  // namespace voxscope::dicom
