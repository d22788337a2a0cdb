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

struct VolumeRequest {
  VolumeInput intensities;
  VolumeInput labels;
  std::vector<PicturePtr> planes;
  VolumeStyle style = VolumeStyle::automatic;
  /// The sphere that holds the first layer.
  Vec3 centre{};
  double radius = 1;
  Orbit orbit;
  QSize pixels;
  bool coarse = false;
};

/// Renders the 3D view with VTK into an OpenGL context of its own, so that it can live on a background
/// thread, where it must be made, used and destroyed. Rays are cast on the CPU: a software OpenGL would make
/// the slice views queue behind a volume's shader.
class VolumeScene {
 public:
  /// `surface` was created on the GUI thread, and outlives this.
  explicit VolumeScene(QOffscreenSurface& surface);
  ~VolumeScene();

  QImage render(const VolumeRequest& request, const Context& context);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace voxscope
