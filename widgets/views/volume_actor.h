#pragma once

#include <vtkSmartPointer.h>

#include "widgets/views/overview.h"
#include "widgets/views/volume_scene.h"

class vtkImageData;
class vtkPlaneCollection;
class vtkRenderer;
class vtkVolume;
class vtkVolumeMapper;

namespace voxscope {

vtkSmartPointer<vtkImageData> image_data(const Overview& overview);

/// Draws a scan's intensities in a VTK scene. The graphics card gets the voxels themselves. The CPU gets a
/// small copy, and a finer one once the view is still.
class VolumeActor {
 public:
  /// `longest_texture` is the most voxels a side that the graphics card takes.
  VolumeActor(vtkRenderer* renderer, int longest_texture);
  ~VolumeActor();

  /// `on_gpu` is a wish: a volume that does not fit, or that the card fails to draw, goes to the CPU.
  void show(const VolumeRequest& request, bool on_gpu, vtkPlaneCollection* cuts, const Context& context);

  double radius_mm() const { return radius_mm_; }
  bool is_on_gpu() const { return on_gpu_; }
  /// Why the graphics card was wished for in vain, or empty.
  const std::string& fallback() const { return fallback_; }
  bool can_refine() const;

 private:
  void forget();
  void load_gpu(const VolumeInput& input, const Context& context);
  bool draws_anything();
  void use(vtkVolumeMapper* mapper);
  void style(const VolumeRequest& request) const;

  vtkSmartPointer<vtkRenderer> renderer_;
  vtkSmartPointer<vtkVolume> volume_;
  int longest_texture_;
  std::string key_;
  vtkSmartPointer<vtkVolumeMapper> quick_;
  vtkSmartPointer<vtkVolumeMapper> fine_;
  vtkSmartPointer<vtkVolumeMapper> gpu_;
  /// What `gpu_` reads, and where those voxels lie.
  Tensor voxels_;
  std::shared_ptr<void> reservation_;
  Geometry placement_;
  /// Of the two copies, in millimetres.
  double step_ = 1;
  double fine_step_ = 1;
  double radius_mm_ = 0;
  bool on_gpu_ = false;
  std::string fallback_;
};

}  // namespace voxscope
