#include "ops/sources/phantom.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

constexpr Vec3 field_of_view{200, 240, 200};

// Positions are RAS millimetres from the middle of the head.
struct Point {
  double x, y, z;
};

// About the distance to an ellipsoid's surface, negative inside.
double distance_to(Point p, Point centre, Point radii) {
  const double x = (p.x - centre.x) / radii.x;
  const double y = (p.y - centre.y) / radii.y;
  const double z = (p.z - centre.z) / radii.z;
  return (std::sqrt(x * x + y * y + z * z) - 1) * (radii.x + radii.y + radii.z) / 3;
}

// The union of two shapes, with the crease between them filled in over `width`.
double merged(double a, double b, double width) {
  const double near = std::max(0.0, 1 - std::abs(a - b) / width);
  return std::min(a, b) - near * near * width / 4;
}

enum Tissue { unlabelled, white_matter, thalamus, ventricle, eye, lesion };

constexpr std::array tissue_names{"", "white matter", "thalamus", "ventricle", "eye", "lesion"};

struct Voxel {
  double intensity = 0;
  Tissue tissue = unlabelled;

  // Covers it where `distance` is negative. The intensity has the soft edge of a real scan.
  void paint(double distance, double level, Tissue with = unlabelled) {
    intensity = std::lerp(intensity, level, std::clamp(0.5 - distance / 1.5, 0.0, 1.0));
    if (distance < 0) tissue = with;
  }
};

// Zero along a maze of sheets, which become the sulci.
double folds(Point p) {
  const double x = 0.17 * p.x + std::sin(0.07 * p.y);
  const double y = 0.17 * p.y + std::sin(0.09 * p.z);
  const double z = 0.17 * p.z + std::sin(0.08 * p.x);
  return std::abs(std::sin(x) * std::cos(y) + std::sin(y) * std::cos(z) + std::sin(z) * std::cos(x));
}

void paint_brain(Voxel& voxel, Point p, double depth) {
  const Point mirrored{std::abs(p.x), p.y, p.z};
  const double fissure = std::max(mirrored.x - 0.5, -distance_to(p, {0, -5, 0}, {34, 40, 26}));
  const double sulcus = 5 * folds(p) - 0.7 + 0.5 * std::max(0.0, depth - 15);
  const double from_fluid = std::min({depth, sulcus, fissure});
  voxel.paint(-from_fluid, 420);
  voxel.paint(2.6 - from_fluid, 650, white_matter);
  voxel.paint(distance_to(mirrored, {13, -10, 2}, {9, 15, 9}), 520, thalamus);
  const Point arched{mirrored.x - 0.006 * p.y * p.y, p.y, p.z + 0.012 * p.y * p.y};
  voxel.paint(distance_to(arched, {7, -4, 17}, {5, 30, 5}), 140, ventricle);
}

Voxel head_at(Point p) {
  const Point mirrored{std::abs(p.x), p.y, p.z};
  const double cranium = distance_to(p, {0, -6, 14}, {76, 94, 76});
  const double face = distance_to(p, {0, 32, -36}, {54, 50, 56});
  const double neck = std::max(distance_to({p.x, p.y, 0}, {0, -14, 0}, {46, 48, 46}), p.z);
  const double nose = distance_to({p.x, p.y + 0.35 * p.z, p.z}, {0, 75, -30}, {7, 12, 17});
  const double ears = distance_to(mirrored, {72, -10, -18}, {4, 11, 20});
  const double skin = merged(merged(cranium, merged(face, neck, 16), 22), std::min(nose, ears), 7);
  if (skin > 1) return {};

  Voxel voxel;
  voxel.paint(skin, 860);
  voxel.paint(skin + 4, 380);
  // The floor of the skull rises towards the face.
  const double vault = std::max(cranium + 5, -28 + 0.32 * p.y - p.z);
  voxel.paint(vault, 60);
  voxel.paint(vault + 5, 160);
  if (vault < -6) paint_brain(voxel, p, -vault - 7.5);
  const double cord = std::max(distance_to({p.x, p.y - 0.12 * p.z, 0}, {0, -16, 0}, {8, 8, 8}), p.z + 8);
  voxel.paint(std::max(cord - 3, p.z + 24), 150);
  voxel.paint(cord, 650, white_matter);
  const double eyeball = distance_to(mirrored, {29, 62, -22}, {12, 12, 12});
  voxel.paint(std::max(eyeball - 3, skin + 2), 800);
  voxel.paint(std::max(eyeball, skin + 4), 170, eye);
  voxel.paint(distance_to(p, {-38, 0, 12}, {6, 6, 6}), 1000, lesion);
  return voxel;
}

// From -1 to 1, and a function of the index alone, so that any region gets the same.
double noise_at(Index voxel) {
  auto bits = static_cast<std::uint64_t>(voxel) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return static_cast<double>(bits >> 40) * 0x1p-23 - 1;
}

}  // namespace

SourcePtr head_phantom(const Index3& size, Kind kind) {
  ImageInfo info{
      .size = size, .dtype = DType::int16, .oriented = true, .kind_reason = "it is a generated scan"};
  if (kind == Kind::labels) {
    info.set_kind(kind, "it is a generated label map");
    info.kind_declared = true;
    for (int tissue = white_matter; tissue <= lesion; ++tissue)
      info.meaning.segments.push_back({tissue_names.at(tissue), static_cast<double>(tissue)});
  }
  const Vec3 count = to_vec3(size);
  const Point step{field_of_view[0] / count[0], field_of_view[1] / count[1], field_of_view[2] / count[2]};
  const Point first{(1 - count[0]) / 2 * step.x, (1 - count[1]) / 2 * step.y, (1 - count[2]) / 2 * step.z};
  info.geometry = {.axes = {{{-step.x, 0, 0}, {0, -step.y, 0}, {0, 0, step.z}}},
                   .origin = {-first.x, -first.y, first.z}};

  return computed_source(info, [=](const Region& region, const Tensor& voxels, const Context& context) {
    const Index height = region[y_axis].size();
    parallel_for(region[z_axis].size() * height, context, [&](Index row) {
      const Index z = region[z_axis].begin + row / height;
      const Index y = region[y_axis].begin + row % height;
      auto* out = voxels.data<std::int16_t>() + row / height * voxels.stride(z_axis) +
                  row % height * voxels.stride(y_axis);
      for (Index x = region[x_axis].begin; x < region[x_axis].end; ++x, out += voxels.stride(x_axis)) {
        const Voxel voxel = head_at({first.x + x * step.x, first.y + y * step.y, first.z + z * step.z});
        const double noisy = voxel.intensity * (1 + 0.025 * noise_at((z * size[1] + y) * size[0] + x));
        *out = static_cast<std::int16_t>(kind == Kind::labels ? static_cast<long>(voxel.tissue)
                                                              : std::lround(noisy));
      }
    });
  });
}

}  // namespace voxscope
