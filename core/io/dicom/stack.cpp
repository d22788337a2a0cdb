#include "core/io/dicom/stack.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/data/error.h"
#include "core/io/dicom/description.h"
#include "core/io/format.h"

namespace voxscope::dicom {
namespace {

// Headers give positions as decimals, some with only one or two places.
constexpr double same_position_mm = 0.002;
constexpr double rounding_mm = 0.051;
constexpr Index max_growth = 20;

bool lie_alike(const Slice& a, const Slice& b) {
  if (!a.orientation || !b.orientation) return a.orientation.has_value() == b.orientation.has_value();
  return length(a.orientation->front() - b.orientation->front()) < 1e-3 &&
         length(a.orientation->back() - b.orientation->back()) < 1e-3;
}

void drop_copies(std::vector<Slice>& slices, std::vector<std::string>& warnings) {
  // Some anonymisers give every file one UID, so a copy must match in number and place as well.
  std::set<std::tuple<std::string_view, std::array<double, 4>, std::array<double, 3>>> seen;
  std::vector<Slice> kept;
  for (const Slice& slice : slices) {
    const std::string_view uid = slice.file->data.shared.words(Tag::sop_instance);
    if (uid.empty() || seen.emplace(uid, slice.sequence, slice.position.value_or(Vec3{})).second)
      kept.push_back(slice);
  }
  if (kept.size() < slices.size()) {
    warnings.push_back(text("{} of the {} images are copies of others, and are set aside",
                            slices.size() - kept.size(), slices.size()));
  }
  slices = std::move(kept);
}

void drop_other_orientations(std::vector<Slice>& slices, bool follow_first,
                             std::vector<std::string>& warnings) {
  // A majority, if there is one, is what survives when unlike slices cancel in pairs.
  Slice model = slices[0];
  for (Index lead = 0; const Slice& slice : slices) {
    if (lead == 0 && !follow_first) model = slice;
    lead += lie_alike(model, slice) ? 1 : -1;
  }
  const std::size_t total = slices.size();
  const std::size_t dropped =
      std::erase_if(slices, [&](const Slice& slice) { return !lie_alike(model, slice); });
  if (!follow_first && 2 * dropped >= total) {
    fail(ErrorCode::bad_file,
         "the {} images differ in Image Orientation (0020,0037), so they are not one volume; name one file "
         "to open those that lie like it",
         total);
  }
  if (dropped > 0) {
    warnings.push_back(
        text("{} of the {} images {} in another orientation, as a localizer does, and {} set aside", dropped,
             total, dropped == 1 ? "lies" : "lie", dropped == 1 ? "is" : "are"));
  }
}

void check_alike(const Slice& first, const Slice& other) {
  const auto refuse = [&](std::string_view what) {
    fail(ErrorCode::bad_file,
         "{} and {} differ in {}, so they are not one volume; move one kind to another folder",
         first.file_name(), other.file_name(), what);
  };
  const SliceFile& a = *first.file;
  const SliceFile& b = *other.file;
  if (a.rows != b.rows || a.columns != b.columns) refuse("size, Rows (0028,0010) or Columns (0028,0011)");
  if (a.channels() != b.channels() ||
      (a.colours == Colours::inverted_grey) != (b.colours == Colours::inverted_grey)) {
    refuse("Photometric Interpretation (0028,0004)");
  }
  for (int axis = 0; axis < 2; ++axis) {
    const auto spacing = [&](const Slice& slice) {
      return slice.pixel_spacing ? (*slice.pixel_spacing)[axis] : 0;
    };
    if (std::abs(spacing(first) - spacing(other)) > 1e-4 * spacing(first))
      refuse("spacing, Pixel Spacing (0028,0030)");
  }
}

std::vector<std::vector<Slice>> group_by_position(std::vector<Slice> slices, const Vec3& normal) {
  std::ranges::stable_sort(slices, {}, [&](const Slice& slice) { return dot(*slice.position, normal); });
  std::vector<std::vector<Slice>> positions;
  for (Slice& slice : slices) {
    if (positions.empty() || dot(*slice.position - *positions.back()[0].position, normal) > same_position_mm)
      positions.emplace_back();
    positions.back().push_back(std::move(slice));
  }
  const auto [fewest, most] = std::ranges::minmax_element(positions, {}, &std::vector<Slice>::size);
  if (fewest->size() != most->size()) {
    fail(ErrorCode::bad_file,
         "duplicate positions: {} images, among them {} and {}, share one position, and another position has "
         "{}; remove the extra files or add the missing ones",
         most->size(), most->front().file_name(), most->back().file_name(), fewest->size());
  }
  for (std::vector<Slice>& repeats : positions) std::ranges::stable_sort(repeats, {}, &Slice::sequence);
  return positions;
}

// The direction from slice to slice, which gantry tilt turns away from the normal.
Vec3 stacking_direction(const Stack& stack, const Vec3& normal) {
  const Vec3 origin = stack.info.geometry.origin;
  const Vec3 through = *stack.positions.back()[0].position - origin;
  const bool straight = stack.positions.size() == 1 || length(through - dot(through, normal) * normal) < 0.02;
  const Vec3 direction = straight ? normal : normalized(through);
  const double tolerance = std::max(2 * rounding_mm, 0.25 * stack.info.geometry.spacing()[0]);
  for (const std::vector<Slice>& repeats : stack.positions) {
    for (const Slice& slice : repeats) {
      const Vec3 offset = *slice.position - origin;
      if (const double aside = length(offset - dot(offset, direction) * direction); !(aside <= tolerance)) {
        fail(ErrorCode::bad_file,
             "the position of {} is {:.3g} mm off the line through the others, so they are not one volume",
             slice.file_name(), aside);
      }
    }
  }
  return direction;
}

std::string describe_steps(std::vector<double> steps) {
  std::ranges::sort(steps);
  steps.erase(std::ranges::unique(steps, [](double a, double b) { return b - a < 0.01 * b; }).begin(),
              steps.end());
  if (steps.size() > 6) return text("{:.4g} to {:.4g}", steps.front(), steps.back());
  std::vector<std::string> words;
  for (const double step : steps) words.push_back(text("{:.4g}", step));
  return join(words, ", ");
}

void lay_on_grid(Stack& stack, const Vec3& normal) {
  Geometry& geometry = stack.info.geometry;
  const Vec3 direction = stacking_direction(stack, normal);
  const Index count = std::ssize(stack.positions);
  if (count == 1) return;
  std::vector<double> distances;
  std::vector<double> steps;
  for (const std::vector<Slice>& repeats : stack.positions) {
    const double distance = dot(*repeats[0].position - geometry.origin, normal) / dot(direction, normal);
    if (!distances.empty()) steps.push_back(distance - distances.back());
    distances.push_back(distance);
  }
  double step = distances.back() / static_cast<double>(count - 1);
  const double tolerance = std::clamp(rounding_mm, 0.01 * step, 0.1 * step);
  for (Index i = 0; i < count; ++i)
    stack.even &= std::abs(distances[i] - static_cast<double>(i) * step) <= tolerance;

  double intervals = static_cast<double>(count - 1);
  if (!stack.even) {
    intervals = std::round(distances.back() / std::ranges::min(steps));
    if (!(intervals <= static_cast<double>(max_growth * count))) {
      fail(ErrorCode::bad_file, "the slice spacing is too uneven to be one volume: the steps are {} mm",
           describe_steps(steps));
    }
    step = distances.back() / intervals;
    stack.warnings.push_back(
        text("the slices are unevenly spaced, with steps of {} mm; these {} are interpolated linearly onto "
             "{}, {:.4g} mm apart",
             describe_steps(steps), count, intervals + 1, step));
  }
  stack.places.clear();
  for (Index i = 0; i < count; ++i) {
    const double place = distances[i] / step;
    // A slice that is on the grid but for rounding keeps its values.
    const bool on_grid = stack.even || std::abs(place - std::round(place)) < 0.01;
    stack.places.push_back(on_grid ? std::round(place) : place);
  }
  stack.info.size[2] = static_cast<Index>(intervals) + 1;
  geometry.axes[2] = step * direction;
}

// Repetition Time is the time between volumes only in echo-planar imaging.
double frame_step(const std::vector<Slice>& repeats) {
  const Elements& elements = repeats[0].file->data.shared;
  const bool echo_planar = elements.words(Tag::scanning_sequence).contains("EP") &&
                           std::ranges::all_of(repeats, [&](const Slice& slice) {
                             return slice.sequence[1] == repeats[0].sequence[1];
                           });
  const std::vector<double> milliseconds =
      elements.numbers(echo_planar ? Tag::repetition_time : Tag::frame_time);
  return repeats.size() > 1 && !milliseconds.empty() ? std::max(0.0, milliseconds[0] / 1000) : 0;
}

void warn_of_scale(const Slice& slice, std::vector<std::string>& warnings) {
  const Elements& elements = slice.file->data.shared;
  if (!slice.pixel_spacing) {
    warnings.emplace_back("the header gives no pixel spacing, so 1 mm is assumed");
  } else if (!elements.has(Tag::pixel_spacing) && elements.has(Tag::imager_pixel_spacing)) {
    warnings.emplace_back("the spacing is that at the detector, so the anatomy is magnified");
  }
}

}  // namespace

Stack stack_slices(std::vector<Slice> slices, bool follow_first) {
  Stack stack{.places = {0}};
  drop_copies(slices, stack.warnings);
  drop_other_orientations(slices, follow_first, stack.warnings);
  const Slice first = slices[0];
  const bool one_file =
      std::ranges::all_of(slices, [&](const Slice& slice) { return slice.file == first.file; });
  for (const Slice& slice : slices) {
    if (!(slice.position && slice.orientation) && (!one_file || (first.position && first.orientation))) {
      fail(ErrorCode::bad_file,
           "{} has no position, Image Position (0020,0032) with Image Orientation (0020,0037), so the images "
           "cannot be stacked; name one file to open it alone",
           slice.file_name());
    }
    check_alike(first, slice);
  }
  ImageInfo& info = stack.info;
  info.size = {first.file->columns, first.file->rows, 1};
  info.channels = first.file->channels();
  info.colour = info.channels == 3;
  info.inverted = first.file->colours == Colours::inverted_grey;
  info.oriented = first.orientation.has_value();
  if (!info.oriented) stack.warnings.emplace_back(no_orientation_warning);
  warn_of_scale(first, stack.warnings);

  const auto [across, down] = first.orientation.value_or(std::array<Vec3, 2>{{{1, 0, 0}, {0, 1, 0}}});
  const auto [x_step, y_step] = first.pixel_spacing.value_or(std::array{1.0, 1.0});
  const Vec3 normal = normalized(cross(across, down));
  info.geometry.axes = {x_step * across, y_step * down, first.thickness * normal};
  if (first.position && first.orientation) {
    stack.positions = group_by_position(std::move(slices), normal);
    info.geometry.origin = *stack.positions[0][0].position;
    lay_on_grid(stack, normal);
  } else {
    stack.positions = {std::move(slices)};
  }
  info.frames = std::ssize(stack.positions[0]);
  info.frame_step = frame_step(stack.positions[0]);
  describe_values(stack);
  check_geometry(info.geometry);
  return stack;
}

}  // namespace voxscope::dicom
