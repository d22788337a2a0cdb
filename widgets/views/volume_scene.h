#pragma once

#include <QImage>
#include <memory>

#include "widgets/session/session.h"

class QOffscreenSurface;

namespace voxscope {

/// Where the 3D view is seen from. With both angles 0, the patient is upright and faces the viewer.
struct Orbit {
  double azimuth_degrees = -32;
  double elevation_degrees = 14;
  double zoom = 1;

  Vec3 towards_viewer() const;
  Vec3 up() const;
  Vec3 right() const { return cross(up(), towards_viewer()); }
  bool operator==(const Orbit&) const = default;
};

struct VolumeInput {
  ShownImage image;
  Display display;

  /// The same for inputs with the same overview. Empty if there is no image.
  std::string key() const;
};

/// While the view is turned, once it is still, and with the finer copy that the CPU then gets.
enum class Quality { turning, still, refined };

/// Takes away all on the side of a plane that its normal points to.
struct Cut {
  Vec3 point{};
  Vec3 normal{};

  bool operator==(const Cut&) const = default;
};

/// A slice to draw in its place.
struct Plane {
  PicturePtr picture;
  double opacity = 1;

  bool operator==(const Plane&) const = default;
};

struct VolumeRequest {
  VolumeInput intensities;
  /// Label maps and overlays with a threshold, which are drawn as surfaces.
  std::vector<VolumeInput> regions;
  /// With a cut, these lie on it, one over another.
  std::vector<Plane> planes;
  std::optional<Cut> cut;
  RayCaster caster = RayCaster::automatic;
  VolumeStyle style = VolumeStyle::automatic;
  /// The sphere that holds the first layer.
  Vec3 centre{};
  double radius = 1;
  Orbit orbit;
  QSize pixels;
  Quality quality = Quality::still;
};

struct VolumePicture {
  QImage image;
  Orbit orbit;
  bool on_gpu = false;
  /// Why the CPU drew what the graphics card should have, or empty.
  std::string fallback;
  bool can_refine = false;
};

/// Renders the 3D view with VTK into an OpenGL context of its own, so that it can live on a background
/// thread, where it must be made, used and destroyed. Under a software OpenGL, rays are cast on the CPU: that
/// would make the slice views queue behind a volume's shader.
class VolumeScene {
 public:
  /// `surface` was created on the GUI thread, and outlives this.
  explicit VolumeScene(QOffscreenSurface& surface);
  ~VolumeScene();

  VolumePicture render(const VolumeRequest& request, const Context& context);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace voxscope
