#pragma once

#include <vtkSmartPointer.h>

#include "widgets/scene/slice.h"

class vtkActor;
class vtkProp3D;
class vtkRenderer;

namespace voxscope {

/// `placement` leads from the actor's own coordinates to the scene.
void place(vtkProp3D& actor, const Geometry& placement);

/// Draws a Picture in a VTK scene, from the picture's own memory.
class PictureActor {
 public:
  explicit PictureActor(vtkRenderer* renderer);
  ~PictureActor();
  PictureActor(const PictureActor&) = delete;
  PictureActor& operator=(const PictureActor&) = delete;

  /// `placement` leads from (column, row, 0) to the scene. A null picture shows nothing.
  void show(const PicturePtr& picture, const Geometry& placement, double opacity);

 private:
  void load(const Picture& picture);

  vtkSmartPointer<vtkRenderer> renderer_;
  vtkSmartPointer<vtkActor> cells_;
  vtkSmartPointer<vtkActor> borders_;
  PicturePtr picture_;
};

}  // namespace voxscope
