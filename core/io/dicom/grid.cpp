#include "core/io/dicom/grid.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/data/error.h"

namespace voxscope::dicom {
namespace {

// Headers give positions as decimals, some with only one or two places.
constexpr double rounding_mm = 0.051;
constexpr Index max_growth = 20;
// Two small frames can claim any number of empty slices between them.
constexpr double max_sparse_slices = 10'000;
constexpr double max_sparse_mm = 3'000;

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

// Of each position from the first.
std::vector<double> distances_along(const Vec3& direction, const Vec3& normal, const Stack& stack) {
  std::vector<double> distances;
  for (const std::vector<Slice>& repeats : stack.positions)
    distances.push_back(dot(*repeats[0].position - stack.info.geometry.origin, normal) /
                        dot(direction, normal));
  return distances;
}

std::vector<double> steps_between(const std::vector<double>& distances) {
  return distances | std::views::pairwise_transform([](double from, double to) { return to - from; }) |
         std::ranges::to<std::vector>();
}

double tolerance_for(double step) {
  return std::clamp(rounding_mm, 0.01 * step, 0.1 * step);
}

// Where each distance lies on a grid of about this step. None if one lies between its slices.
std::vector<double> places_on(double step, const std::vector<double>& distances) {
  const double intervals = std::round(distances.back() / step);
  const double exact = distances.back() / intervals;
  if (!(intervals >= 1 && std::abs(exact - step) <= tolerance_for(step))) return {};
  std::vector<double> places;
  for (const double distance : distances) {
    const double place = std::round(distance / exact);
    if (std::abs(distance - place * exact) > tolerance_for(step) ||
        (!places.empty() && place == places.back()))
      return {};
    places.push_back(place);
  }
  return places;
}

}  // namespace

void lay_on_grid(Stack& stack, const Vec3& normal) {
  Geometry& geometry = stack.info.geometry;
  const Vec3 direction = stacking_direction(stack, normal);
  const Index count = std::ssize(stack.positions);
  if (count == 1) return;
  const std::vector<double> distances = distances_along(direction, normal, stack);
  const std::vector<double> steps = steps_between(distances);
  double step = distances.back() / static_cast<double>(count - 1);
  const double tolerance = tolerance_for(step);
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
    stack.notices.emplace_back(
        NoticeCode::uneven_slices,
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

void lay_on_sparse_grid(Stack& stack, const Vec3& normal) {
  const Vec3 direction = stacking_direction(stack, normal);
  if (stack.positions.size() == 1) return;
  const std::vector<double> distances = distances_along(direction, normal, stack);
  const std::vector<double> steps = steps_between(distances);
  const Elements& elements = *stack.positions[0][0].elements;
  const double stated = std::abs(elements.number(Tag::spacing_between_slices, 0));
  // Under a tilt, writers measure the spacing either along the normal or along the table.
  for (const double step : {stated, stated / dot(direction, normal), std::ranges::min(steps),
                            std::abs(elements.number(Tag::slice_thickness, 0))}) {
    if (step > 0) stack.places = places_on(step, distances);
    if (stack.places.size() == distances.size()) break;
  }
  if (stack.places.size() != distances.size()) {
    fail(ErrorCode::bad_file,
         "the frames of this segmentation lie on no even grid: the steps are {} mm; resample it with 3D "
         "Slicer",
         describe_steps(steps));
  }
  if (stack.places.back() >= max_sparse_slices || distances.back() > max_sparse_mm) {
    fail(ErrorCode::too_large,
         "the frames of this segmentation span {} slices and {:.4g} mm, and may span {} and {} mm; its "
         "positions or "
         "spacing are corrupt",
         stack.places.back() + 1, distances.back(), max_sparse_slices, max_sparse_mm);
  }
  stack.info.size[2] = static_cast<Index>(stack.places.back()) + 1;
  stack.info.geometry.axes[2] = distances.back() / stack.places.back() * direction;
}

}  // namespace voxscope::dicom
