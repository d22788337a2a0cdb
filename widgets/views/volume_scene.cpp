#include "widgets/views/volume_scene.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellData.h>
#include <vtkColorTransferFunction.h>
#include <vtkFixedPointVolumeRayCastMapper.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkImageData.h>
#include <vtkPiecewiseFunction.h>
#include <vtkPointData.h>
#include <vtkPolyDataMapper.h>
#include <vtkPolyDataNormals.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkSurfaceNets3D.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVolume.h>
#include <vtkVolumeProperty.h>

#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QtMath>
#include <deque>

#include "core/data/error.h"
#include "widgets/views/overview.h"
#include "widgets/views/picture_actor.h"

namespace voxscope {
namespace {

struct Stop {
  /// Hounsfield units for CT, and otherwise the share of the automatic window.
  double value;
  QRgb colour;
  /// Of a layer one overview voxel thick.
  double opacity;
};

std::vector<Stop> stops_for(VolumeStyle style, bool is_ct) {
  if (style == VolumeStyle::brightest)
    return {{is_ct ? -100.0 : 0, 0x000000, 0}, {is_ct ? 1000.0 : 1, 0xffffff, 1}};
  if (!is_ct && style == VolumeStyle::bone)
    return {{0.55, 0xb08468, 0}, {0.75, 0xe8d4b8, 0.5}, {1, 0xfffaf0, 0.9}};
  if (!is_ct && style == VolumeStyle::soft)
    return {{0.1, 0x40506a, 0}, {0.5, 0xa9b8cc, 0.025}, {1, 0xfff6e8, 0.14}};
  if (!is_ct) return {{0.1, 0xb98468, 0}, {0.22, 0xe2b598, 0.55}, {0.6, 0xf0d6c0, 0.85}, {1, 0xfff4e8, 0.95}};
  if (style == VolumeStyle::skin) return {{-600, 0xc28f72, 0}, {-300, 0xe6bc9f, 0.7}, {300, 0xf6e2d0, 0.95}};
  if (style == VolumeStyle::soft)
    return {{-20, 0x5a1410, 0}, {60, 0xa8382c, 0.12}, {180, 0xe88a58, 0.35}, {400, 0xfaf0dc, 0.85}};
  return {{120, 0x9c3a28, 0}, {220, 0xdca878, 0.35}, {420, 0xf3e6cc, 0.8}, {1200, 0xffffff, 0.95}};
}

vtkSmartPointer<vtkImageData> image_data(const Overview& overview) {
  const Tensor& levels = overview.levels;
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(levels.extent(2), levels.extent(1), levels.extent(0));
  image->SetSpacing(overview.geometry.spacing().data());
  image->SetOrigin(overview.geometry.origin.data());
  image->AllocateScalars(VTK_UNSIGNED_CHAR, 1);
  std::ranges::copy(levels.bytes(), static_cast<std::byte*>(image->GetScalarPointer()));
  return image;
}

vtkSmartPointer<vtkPolyData> label_surfaces(const Overview& overview, const ColourTable& palette) {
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
  return image.source ? text("{} {} {}", image.source->id(), display.frame, display.channel) : "";
}

struct VolumeScene::Parts {
  void load(const VolumeRequest& request, const Context& context);
  void style(const VolumeRequest& request) const;
  void aim(const VolumeRequest& request) const;

  QOpenGLContext gl;
  vtkNew<vtkGenericOpenGLRenderWindow> window;
  vtkNew<vtkRenderer> renderer;
  vtkNew<vtkFixedPointVolumeRayCastMapper> rays;
  vtkNew<vtkVolume> volume;
  vtkNew<vtkActor> surfaces;
  std::deque<PictureActor> planes;
  std::string intensities_key;
  std::string labels_key;
  double intensities_radius = 0;
  double labels_radius = 0;
  double voxel_mm = 1;
};

void VolumeScene::Parts::load(const VolumeRequest& request, const Context& context) {
  if (const VolumeInput& input = request.intensities; input.image.source && input.key() != intensities_key) {
    const Overview overview = make_overview(input.image, input.display, context);
    rays->SetInputData(image_data(overview));
    voxel_mm = overview.geometry.spacing()[0];
    intensities_radius = overview.radius_mm;
    intensities_key = input.key();
  }
  if (const VolumeInput& input = request.labels; input.image.source && input.key() != labels_key) {
    const Overview overview = make_overview(input.image, input.display, context);
    surfaces->GetMapper()->SetInputDataObject(label_surfaces(overview, input.image.paint.palette));
    labels_radius = overview.radius_mm;
    labels_key = input.key();
  }
  volume->SetVisibility(request.intensities.image.source && request.style != VolumeStyle::hidden ? 1 : 0);
  surfaces->SetVisibility(request.labels.image.source ? 1 : 0);
  while (planes.size() < request.planes.size()) planes.emplace_back(renderer);
  for (std::size_t i = 0; i < planes.size(); ++i) {
    const PicturePtr picture = i < request.planes.size() ? request.planes[i] : nullptr;
    planes[i].show(picture, picture ? picture->slice.geometry : Geometry{}, 1);
  }
}

void VolumeScene::Parts::style(const VolumeRequest& request) const {
  if (volume->GetVisibility() == 0) return;
  const Contrast& contrast = *request.intensities.image.contrast;
  const Window range = contrast.is_ct ? overview_range(contrast) : Window{0, 1};
  // Skin would hide the labels and planes inside it, so it turns to glass. Bone leaves them in sight.
  const bool is_bone = contrast.is_ct && request.style == VolumeStyle::automatic;
  const bool glassy = (request.labels.image.source || !request.planes.empty()) &&
                      request.style == VolumeStyle::automatic && !is_bone;
  const vtkNew<vtkColorTransferFunction> colours;
  const vtkNew<vtkPiecewiseFunction> opacities;
  for (const Stop& stop : stops_for(request.style, contrast.is_ct)) {
    const double level = 255 * (stop.value - range.low) / (range.high - range.low);
    colours->AddRGBPoint(level, qRed(stop.colour) / 255.0, qGreen(stop.colour) / 255.0,
                         qBlue(stop.colour) / 255.0);
    opacities->AddPoint(level, stop.opacity * (glassy ? 0.018 : 1));
  }
  vtkVolumeProperty* property = volume->GetProperty();
  property->SetColor(colours);
  property->SetScalarOpacity(opacities);
  property->SetScalarOpacityUnitDistance(voxel_mm);
  rays->SetBlendMode(request.style == VolumeStyle::brightest ? vtkVolumeMapper::MAXIMUM_INTENSITY_BLEND
                                                             : vtkVolumeMapper::COMPOSITE_BLEND);
  rays->SetSampleDistance(voxel_mm * (request.coarse ? 1.5 : 0.5));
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
  const double content = request.intensities.image.source ? intensities_radius : labels_radius;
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

  parts.rays->AutoAdjustSampleDistancesOff();
  parts.volume->SetMapper(parts.rays);
  vtkVolumeProperty* property = parts.volume->GetProperty();
  property->SetInterpolationTypeToLinear();
  property->ShadeOn();
  property->SetAmbient(0.22);
  property->SetDiffuse(0.78);
  property->SetSpecular(0.15);
  property->SetSpecularPower(20);
  parts.renderer->AddVolume(parts.volume);
  parts.surfaces->SetMapper(vtkNew<vtkPolyDataMapper>());
  parts.surfaces->GetProperty()->SetAmbient(0.25);
  parts.surfaces->GetProperty()->SetDiffuse(0.75);
  parts.renderer->AddActor(parts.surfaces);
}

VolumeScene::~VolumeScene() {
  parts_->window->Finalize();
}

QImage VolumeScene::render(const VolumeRequest& request, const Context& context) {
  parts_->load(request, context);
  parts_->style(request);
  parts_->aim(request);
  context.check_stop();
  const QSize size = (request.coarse ? request.pixels / 3 : request.pixels).expandedTo({1, 1});
  parts_->window->SetSize(size.width(), size.height());
  parts_->window->Render();
  const vtkNew<vtkUnsignedCharArray> pixels;
  parts_->window->GetRGBACharPixelData(0, 0, size.width() - 1, size.height() - 1, 1, pixels);
  return QImage(pixels->GetPointer(0), size.width(), size.height(), QImage::Format_RGBA8888_Premultiplied)
      .copy()
      .flipped();
}

}  // namespace voxscope
