#include "widgets/views/volume_actor.h"

#include <vtkColorTransferFunction.h>
#include <vtkDataArray.h>
#include <vtkFixedPointVolumeRayCastMapper.h>
#include <vtkGPUVolumeRayCastMapper.h>
#include <vtkImageData.h>
#include <vtkPiecewiseFunction.h>
#include <vtkPlaneCollection.h>
#include <vtkPointData.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVolume.h>
#include <vtkVolumeProperty.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/sources/sources.h"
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

// The types that a texture holds without loss.
const std::map<DType, int> texture_types{{DType::uint8, VTK_UNSIGNED_CHAR},
                                         {DType::int16, VTK_SHORT},
                                         {DType::uint16, VTK_UNSIGNED_SHORT},
                                         {DType::float32, VTK_FLOAT}};

// A texture has no place for NaN, and one wild value would squeeze all others into one colour.
SourcePtr as_texture(const ShownImage& image) {
  const DType dtype = image.info().dtype;
  if (is_integer(dtype) && texture_types.contains(dtype)) return image.source;
  return pointwise_source(image.source, DType::float32,
                          [range = overview_range(*image.contrast)](std::span<double> values, Index) {
                            for (double& value : values)
                              value = value > range.low ? std::min(value, range.high) : range.low;
                          });
}

vtkSmartPointer<vtkVolumeMapper> cpu_mapper(const Overview& overview) {
  const vtkNew<vtkFixedPointVolumeRayCastMapper> mapper;
  mapper->AutoAdjustSampleDistancesOff();
  mapper->SetInputData(image_data(overview));
  return mapper.Get();
}

}  // namespace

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

VolumeActor::VolumeActor(vtkRenderer* renderer, int longest_texture)
    : renderer_(renderer), volume_(vtkSmartPointer<vtkVolume>::New()), longest_texture_(longest_texture) {
  vtkVolumeProperty* property = volume_->GetProperty();
  property->SetInterpolationTypeToLinear();
  property->ShadeOn();
  property->SetAmbient(0.22);
  property->SetDiffuse(0.78);
  property->SetSpecular(0.15);
  property->SetSpecularPower(20);
  renderer->AddVolume(volume_);
}

VolumeActor::~VolumeActor() {
  forget();
}

bool VolumeActor::can_refine() const {
  return !on_gpu_ && !fine_ && fine_step_ < 0.8 * step_;
}

void VolumeActor::forget() {
  volume_->SetVisibility(0);
  volume_->SetMapper(nullptr);
  for (vtkSmartPointer<vtkVolumeMapper>* mapper : {&quick_, &fine_, &gpu_}) {
    if (*mapper) (*mapper)->ReleaseGraphicsResources(renderer_->GetRenderWindow());
    *mapper = nullptr;
  }
  voxels_ = {};
  reservation_.reset();
  key_.clear();
  fallback_.clear();
  on_gpu_ = false;
  fine_step_ = step_;
}

void VolumeActor::load_gpu(const VolumeInput& input, const Context& context) {
  constexpr double most_bytes = 0x1p31;
  const SourcePtr texture = as_texture(input.image);
  const ImageInfo& info = texture->info();
  const Region region = shown_volume(info, input.display);
  const double bytes = static_cast<double>(voxel_count(region)) * size_of(info.dtype);
  if (info.colour || std::ranges::min(info.size) < 2) {
    fallback_ = "it is not a volume of one channel";
  } else {
    const bool fits = std::ranges::max(info.size) <= longest_texture_ && bytes <= most_bytes;
    reservation_ = fits ? context.reserve(bytes) : nullptr;
    if (!reservation_) fallback_ = "it is too large for the graphics card";
  }
  if (!fallback_.empty()) return;
  voxels_ = Tensor(info.dtype, shape_of(region));
  fill_in_slabs(*texture, region, voxels_, context.silent());

  const auto values =
      vtkSmartPointer<vtkDataArray>::Take(vtkDataArray::CreateDataArray(texture_types.at(info.dtype)));
  values->SetVoidArray(voxels_.address(), voxels_.count(), 1);
  const vtkNew<vtkImageData> image;
  image->SetDimensions(info.size[0], info.size[1], info.size[2]);
  const Vec3 spacing = info.geometry.spacing();
  image->SetSpacing(spacing.data());
  image->GetPointData()->SetScalars(values);
  placement_ = info.geometry.sampled({}, {1 / spacing[0], 1 / spacing[1], 1 / spacing[2]});
  const vtkNew<vtkGPUVolumeRayCastMapper> mapper;
  mapper->AutoAdjustSampleDistancesOff();
  mapper->UseJitteringOn();
  mapper->SetInputData(image);
  gpu_ = mapper.Get();
}

// VTK reports no failure of a texture or a shader to its caller, but then it draws nothing. Here every value
// is opaque.
bool VolumeActor::draws_anything() {
  const vtkNew<vtkPiecewiseFunction> opaque;
  opaque->AddPoint(0, 1);
  volume_->GetProperty()->SetScalarOpacity(opaque);
  const vtkNew<vtkRenderer> alone;
  alone->AddVolume(volume_);
  alone->ResetCamera();
  vtkRenderWindow* window = renderer_->GetRenderWindow();
  window->AddRenderer(alone);
  renderer_->DrawOff();
  window->Render();
  renderer_->DrawOn();
  const int* size = window->GetSize();
  const vtkNew<vtkUnsignedCharArray> pixels;
  window->GetRGBACharPixelData(0, 0, size[0] - 1, size[1] - 1, 1, pixels);
  alone->RemoveVolume(volume_);
  window->RemoveRenderer(alone);
  return pixels->GetRange(3)[1] > 0;
}

void VolumeActor::use(vtkVolumeMapper* mapper) {
  on_gpu_ = mapper == gpu_;
  volume_->SetMapper(mapper);
  volume_->SetVisibility(1);
  place(*volume_, on_gpu_ ? placement_ : Geometry{});
}

void VolumeActor::show(const VolumeRequest& request, bool on_gpu, vtkPlaneCollection* cuts,
                       const Context& context) {
  const VolumeInput& input = request.intensities;
  if (!input.image.source || request.style == VolumeStyle::hidden) return forget();
  if (const std::string key = text("{} {}", input.key(), on_gpu); key != key_) {
    forget();
    step_ = overview_step(input.image.info(), 200);
    fine_step_ = overview_step(input.image.info(), 340, 1);
    const Overview overview = overview_of_intensities(input.image, input.display, step_, context);
    quick_ = cpu_mapper(overview);
    radius_mm_ = overview.radius_mm;
    if (on_gpu) load_gpu(input, context);
    if (gpu_) {
      use(gpu_);
      style(request);
      if (!draws_anything()) fallback_ = "the graphics card failed to draw it";
    }
    key_ = key;
  }
  const bool by_card = gpu_ && fallback_.empty();
  use(by_card ? gpu_ : quick_);
  if (request.quality == Quality::refined && can_refine())
    fine_ = cpu_mapper(overview_of_intensities(input.image, input.display, fine_step_, context));
  if (fine_ && request.quality != Quality::turning) use(fine_);
  volume_->GetMapper()->SetClippingPlanes(cuts);
  style(request);
}

void VolumeActor::style(const VolumeRequest& request) const {
  const ShownImage& image = request.intensities.image;
  const Contrast& contrast = *image.contrast;
  const ValueRange range = overview_range(contrast);
  // Skin would hide the regions and planes inside it, so it turns to glass. Bone leaves them in sight.
  const bool glassy = (!request.regions.empty() || !request.planes.empty()) && !request.cut &&
                      request.style == VolumeStyle::automatic && !contrast.is_ct;
  const vtkNew<vtkColorTransferFunction> colours;
  const vtkNew<vtkPiecewiseFunction> opacities;
  for (const Stop& stop : stops_for(request.style, contrast.is_ct)) {
    const double value = contrast.is_ct ? stop.value : std::lerp(range.low, range.high, stop.value);
    const double at = on_gpu_ ? value : 255 * (value - range.low) / (range.high - range.low);
    colours->AddRGBPoint(at, qRed(stop.colour) / 255.0, qGreen(stop.colour) / 255.0,
                         qBlue(stop.colour) / 255.0);
    opacities->AddPoint(at, stop.opacity * (glassy ? 0.018 : 1));
  }
  vtkVolumeProperty* property = volume_->GetProperty();
  property->SetColor(colours);
  property->SetScalarOpacity(opacities);
  property->SetScalarOpacityUnitDistance(step_);
  auto* mapper = vtkVolumeMapper::SafeDownCast(volume_->GetMapper());
  mapper->SetBlendMode(request.style == VolumeStyle::brightest ? vtkVolumeMapper::MAXIMUM_INTENSITY_BLEND
                                                               : vtkVolumeMapper::COMPOSITE_BLEND);
  const double share = request.quality == Quality::turning ? 1.5 : 0.5;
  if (on_gpu_) {
    vtkGPUVolumeRayCastMapper::SafeDownCast(mapper)->SetSampleDistance(
        share * std::min(step_, overview_step(image.info(), 1000, 1)));
  } else {
    vtkFixedPointVolumeRayCastMapper::SafeDownCast(mapper)->SetSampleDistance(
        share * (mapper == fine_ ? fine_step_ : step_));
  }
}

}  // namespace voxscope
