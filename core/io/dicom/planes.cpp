#include "core/io/dicom/planes.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace voxscope::dicom {
namespace {

// Coordinates are decimals, some with one place.
constexpr double max_warp_mm = 0.25;
constexpr double same_plane_mm = 0.005;
constexpr double thickest_slice_mm = 15;

// Along the normal, and twice as long as the area.
Vec3 area_of(const Contour& contour) {
  Vec3 sum{};
  for (const auto& [a, b] : contour | std::views::pairwise) sum = sum + cross(a - contour[0], b - contour[0]);
  return sum;
}

auto heights_of(const Contour& contour, const Vec3& normal) {
  return std::ranges::minmax(contour |
                             std::views::transform([&](const Vec3& point) { return dot(point, normal); }));
}

std::vector<Plane> planes_of(std::vector<Contour> contours, const Vec3& normal, double tolerance) {
  std::vector<std::pair<double, std::size_t>> order;
  for (const Contour& contour : contours) {
    const auto [low, high] = heights_of(contour, normal);
    order.emplace_back((low + high) / 2, order.size());
  }
  std::ranges::sort(order);
  std::vector<Plane> planes;
  for (const auto& [height, i] : order) {
    if (planes.empty() || height - planes.back().height > tolerance) planes.push_back({height});
    planes.back().contours.push_back(std::move(contours[i]));
  }
  return planes;
}

// Gaps only add long steps, so it is the lower quartile. One step alone may itself be a gap.
double pitch_of(const Solids& solids, double slice_mm) {
  std::vector<double> steps;
  for (const std::vector<Plane>& planes : solids.planes) {
    for (const auto& [lower, upper] : planes | std::views::pairwise) {
      if (upper.height - lower.height <= thickest_slice_mm) steps.push_back(upper.height - lower.height);
    }
  }
  std::ranges::sort(steps);
  return steps.empty() || (steps.size() == 1 && slice_mm > 0) ? slice_mm : steps[(steps.size() - 1) / 4];
}

// A scan may have thicker slices in places. That shows as three equal steps between the set's `levels`.
bool is_regular(const std::vector<double>& levels, double height, double step) {
  const Index own = std::ranges::lower_bound(levels, height - step / 10) - levels.begin();
  const auto is_like = [&](Index i) {
    return i >= 0 && i + 1 < std::ssize(levels) && std::abs(levels[i + 1] - levels[i] - step) < step / 20;
  };
  return std::ranges::any_of(std::views::iota(own - 2, own + 1),
                             [&](Index i) { return is_like(i) && is_like(i + 1) && is_like(i + 2); });
}

void set_reaches(std::vector<Plane>& planes, const std::vector<double>& levels, double pitch,
                 double lone_mm) {
  for (auto [lower, upper] : planes | std::views::pairwise) {
    const double step = upper.height - lower.height;
    if (step <= 1.51 * pitch || is_regular(levels, lower.height, step)) lower.above = upper.below = step / 2;
  }
  for (Plane& plane : planes) {
    if (plane.below == 0) plane.below = plane.above > 0 ? plane.above : lone_mm / 2;
    if (plane.above == 0) plane.above = plane.below;
  }
}

}  // namespace

Vec3 normal_of(std::span<const Structure> structures) {
  std::vector<Vec3> areas{{}};
  for (const Structure& structure : structures)
    areas.append_range(structure.contours | std::views::transform(area_of));
  const Vec3 largest = std::ranges::max(areas, {}, [](const Vec3& area) { return length(area); });
  if (!(length(largest) > 1e-12)) return {};
  Vec3 sum{};
  for (const Vec3& area : areas) {
    const double along = dot(area, largest);
    if (std::abs(along) > 0.9999 * length(area) * length(largest))
      sum = sum + std::copysign(1.0, along) * area;
  }
  // Which way it points should not depend on the winding.
  return std::copysign(1.0, std::ranges::max(sum, {}, [](double part) { return std::abs(part); })) *
         normalized(sum);
}

bool lies_across(const Structure& structure, const Vec3& normal) {
  return std::ranges::all_of(structure.contours, [&](const Contour& contour) {
    const auto [low, high] = heights_of(contour, normal);
    return high - low <= max_warp_mm;
  });
}

Solids solids_of(std::vector<Structure> structures, const Vec3& normal, double slice_mm) {
  // Rounding scatters the contours of an oblique plane as much as it warps each.
  double tolerance = same_plane_mm;
  for (const Contour& contour : structures | std::views::transform(&Structure::contours) | std::views::join) {
    const auto [low, high] = heights_of(contour, normal);
    tolerance = std::max(tolerance, high - low);
  }
  Solids solids{normal};
  std::vector<double> levels;
  for (Structure& structure : structures) {
    solids.planes.push_back(planes_of(std::move(structure.contours), normal, tolerance));
    levels.append_range(solids.planes.back() | std::views::transform(&Plane::height));
  }
  std::ranges::sort(levels);
  levels.erase(
      std::ranges::unique(levels, [&](double a, double b) { return std::abs(b - a) <= tolerance; }).begin(),
      levels.end());
  solids.pitch = pitch_of(solids, slice_mm);
  for (auto [structure, planes] : std::views::zip(structures, solids.planes)) {
    if (structure.thickness > tolerance) {
      set_reaches(planes, {}, structure.thickness, structure.thickness);
    } else {
      set_reaches(planes, levels, solids.pitch, slice_mm > 0 ? slice_mm : solids.pitch);
    }
  }
  if (structures[0].thickness > tolerance) solids.pitch = structures[0].thickness;
  return solids;
}

}  // namespace voxscope::dicom
