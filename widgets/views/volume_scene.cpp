#include "widgets/views/volume_scene.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellData.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkImageData.h>
#include <vtkLight.h>
#include <vtkPlane.h>
#include <vtkPlaneCollection.h>
#include <vtkPolyDataMapper.h>
#include <vtkPolyDataNormals.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkSurfaceNets3D.h>
#include <vtkUnsignedCharArray.h>

#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QRegularExpression>
#include <QtMath>
#include <deque>

#include "core/data/error.h"
#include "widgets/views/picture_actor.h"
#include "widgets/views/volume_actor.h"

namespace voxscope {
namespace {

vtkSmartPointer<vtkPolyData> region_surfaces(const Overview& overview, const ColourTable& palette) {
  const vtkNew<vtkSurfaceNets3D> nets;
  nets->SetInputData(image_data(overview));
  nets->GenerateLabels(255, 1, 255);
  nets->SetOutputStyleToBoundary();
  nets->Update();
  vtkSmartPointer<vtkPolyData> surfaces = nets->GetOutput();
  vtkDataArray* sides = surfaces->GetCellData()->GetArray("BoundaryLabels");
  if (sides == nullptr || surfaces->GetNumberOfCells() == 0) return vtkSmartPointer<vtkPolyData>::New();
  const vtkNew<vtkUnsignedCharArray> colours;
  colours->SetNumberOfComponents(4);
  for (vtkIdType cell = 0; cell < sides->GetNumberOfTuples(); ++cell) {
    colours->InsertNextTypedTuple(
        palette[std::max(sides->GetComponent(cell, 0), sides->GetComponent(cell, 1))].data());
  }
  surfaces->GetCellData()->SetScalars(colours);
  const vtkNew<vtkPolyDataNormals> normals;
  normals->SetInputData(surfaces);
  normals->SplittingOff();
  normals->ConsistencyOff();
  normals->Update();
  return normals->GetOutput();
}

// An overlay's two sides have the colours a third of the way from its thresholds to its ends.
ColourTable palette_of(const Paint& paint) {
  if (paint.labels) return paint.palette;
  return {Rgba{}, paint.colour_of(std::lerp(paint.clear->low, paint.window.low, 0.33)),
          paint.colour_of(
              std::lerp(paint.clear->high, paint.window.high, is_centred(paint.colour_map) ? 0.33 : 0.6))};
}

// The air around the subject would be a black sheet.
PicturePtr without_black(const PicturePtr& picture) {
  const auto copy = std::make_shared<Picture>(*picture);
  for (Rgba& pixel : copy->pixels) {
    if (pixel[0] + pixel[1] + pixel[2] < 30) pixel = {};
  }
  return copy;
}

}  // namespace

Vec3 Orbit::towards_viewer() const {
  const double azimuth = qDegreesToRadians(azimuth_degrees);
  const double elevation = qDegreesToRadians(elevation_degrees);
  return {-std::sin(azimuth) * std::cos(elevation), -std::cos(azimuth) * std::cos(elevation),
          std::sin(elevation)};
}

Vec3 Orbit::up() const {
  return Orbit{azimuth_degrees, elevation_degrees + 90}.towards_viewer();
}

std::string VolumeInput::key() const {
  if (!image.source) return "";
  return text("{} {} {}", image.source->id(), display.frame, display.channel) +
         (image.paint.labels || image.paint.clear ? image.paint.key() : "");
}

struct VolumeScene::Parts {
  struct Surfaces {
    vtkNew<vtkActor> actor;
    std::string key;
    double radius_mm = 0;
  };

  void show_regions(const VolumeRequest& request, vtkPlaneCollection* cuts, const Context& context);
  void show_planes(const VolumeRequest& request);
  void aim(const VolumeRequest& request) const;

  QOpenGLContext gl;
  bool is_software = false;
  vtkNew<vtkGenericOpenGLRenderWindow> window;
  vtkNew<vtkRenderer> renderer;
  std::optional<VolumeActor> volume;
  std::deque<Surfaces> regions;
  std::deque<PictureActor> planes;
};

void VolumeScene::Parts::show_regions(const VolumeRequest& request, vtkPlaneCollection* cuts,
                                      const Context& context) {
  while (regions.size() > request.regions.size()) {
    renderer->RemoveActor(regions.back().actor);
    regions.pop_back();
  }
  while (regions.size() < request.regions.size()) {
    vtkActor* actor = regions.emplace_back().actor;
    actor->SetMapper(vtkNew<vtkPolyDataMapper>());
    actor->GetProperty()->SetAmbient(0.25);
    actor->GetProperty()->SetDiffuse(0.75);
    renderer->AddActor(actor);
  }
  for (auto input = request.regions.begin(); Surfaces& surfaces : regions) {
    if (input->key() != surfaces.key) {
      const Overview overview = overview_of_regions(input->image, input->display, context);
      surfaces.actor->GetMapper()->SetInputDataObject(
          region_surfaces(overview, palette_of(input->image.paint)));
      surfaces.radius_mm = overview.radius_mm;
      surfaces.key = input->key();
    }
    surfaces.actor->GetMapper()->SetClippingPlanes(cuts);
    ++input;
  }
}

void VolumeScene::Parts::show_planes(const VolumeRequest& request) {
  while (planes.size() < request.planes.size()) planes.emplace_back(renderer);
  for (std::size_t i = 0; i < planes.size(); ++i) {
    auto [picture, opacity] = i < request.planes.size() ? request.planes[i] : Plane{};
    Geometry placement = picture ? picture->slice.geometry : Geometry{};
    if (picture && request.cut) {
      const auto& [point, normal] = *request.cut;
      placement.origin = placement.origin +
                         (dot(point - placement.origin, normal) + 1e-3 * request.radius * (i + 1)) * normal;
      placement.axes[2] = 1e-3 * request.radius * normal;
      if (i == 0) picture = without_black(picture);
    }
    planes[i].show(picture, placement, opacity);
  }
}

void VolumeScene::Parts::aim(const VolumeRequest& request) const {
  vtkCamera* camera = renderer->GetActiveCamera();
  camera->ParallelProjectionOn();
  camera->SetFocalPoint(request.centre.data());
  camera->SetPosition((request.centre + 4 * request.radius * request.orbit.towards_viewer()).data());
  camera->SetViewUp(request.orbit.up().data());
  const double narrowness =
      std::max(1.0, static_cast<double>(request.pixels.height()) / request.pixels.width());
  // In coarse steps, so that a filter seldom changes the framing. Corners seldom point straight at an edge.
  const double content =
      request.intensities.image.source || regions.empty() ? volume->radius_mm() : regions.back().radius_mm;
  const double fitted =
      request.radius * std::clamp(std::ceil(8 * 0.85 * content / request.radius) / 8, 0.5, 1.0);
  camera->SetParallelScale(narrowness * fitted / request.orbit.zoom);
  camera->SetClippingRange(request.radius, 7 * request.radius);
}

VolumeScene::VolumeScene(QOffscreenSurface& surface) : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  parts.gl.setFormat(surface.requestedFormat());
  if (!parts.gl.create() || !parts.gl.makeCurrent(&surface))
    fail(ErrorCode::system, "The 3D view got no OpenGL context.");
  parts.window->SetOpenGLSymbolLoader(
      [](void* gl, const char* symbol) { return static_cast<QOpenGLContext*>(gl)->getProcAddress(symbol); },
      &parts.gl);
  parts.window->SetIsCurrent(true);
  parts.window->SetFrameBlitModeToNoBlit();
  parts.window->SetMultiSamples(0);
  parts.window->SetReadyForRendering(true);
  parts.window->OpenGLInit();
  parts.window->AddRenderer(parts.renderer);

  // The CPU's mapper takes its ambient light from here, and the card's does not.
  const vtkNew<vtkLight> light;
  light->SetLightTypeToHeadlight();
  light->SetAmbientColor(1, 1, 1);
  parts.renderer->AddLight(light);
  QOpenGLFunctions& gl = *parts.gl.functions();
  parts.is_software = QString(reinterpret_cast<const char*>(gl.glGetString(GL_RENDERER)))
                          .contains(QRegularExpression("llvmpipe|softpipe|SwiftShader|Software"));
  GLint longest = 0;
  gl.glGetIntegerv(GL_MAX_3D_TEXTURE_SIZE, &longest);
  parts.volume.emplace(parts.renderer, longest);
}

VolumeScene::~VolumeScene() {
  parts_->volume.reset();
  parts_->window->Finalize();
}

VolumePicture VolumeScene::render(const VolumeRequest& request, const Context& context) {
  const QSize size =
      (request.quality == Quality::turning ? request.pixels / 3 : request.pixels).expandedTo({1, 1});
  parts_->window->SetSize(size.width(), size.height());
  vtkSmartPointer<vtkPlaneCollection> cuts;
  if (request.cut) {
    const vtkNew<vtkPlane> plane;
    plane->SetOrigin(request.cut->point.data());
    plane->SetNormal((-1 * request.cut->normal).data());
    cuts = vtkSmartPointer<vtkPlaneCollection>::New();
    cuts->AddItem(plane);
  }
  VolumeActor& volume = *parts_->volume;
  volume.show(
      request,
      request.caster == RayCaster::gpu || (request.caster == RayCaster::automatic && !parts_->is_software),
      cuts, context);
  parts_->show_regions(request, cuts, context);
  parts_->show_planes(request);
  parts_->aim(request);
  context.check_stop();
  parts_->window->Render();
  const vtkNew<vtkUnsignedCharArray> pixels;
  parts_->window->GetRGBACharPixelData(0, 0, size.width() - 1, size.height() - 1, 1, pixels);
  return {QImage(pixels->GetPointer(0), size.width(), size.height(), QImage::Format_RGBA8888_Premultiplied)
              .copy()
              .flipped(),
          request.orbit, volume.is_on_gpu(), volume.fallback(), volume.can_refine()};
}

}  // namespace voxscope
