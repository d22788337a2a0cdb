#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkImageInterpolator.h>
#include <vtkImageResize.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <cmath>
#include <stdexcept>

#include "bench/cases.h"
#include "core/data/field_of_view.h"
#include "core/pipeline/evaluator.h"
#include "ops/filters/filters.h"
#include "ops/filters/regrid.h"
#include "tests/reference/itk_resample.h"

namespace voxscope::bench {
namespace {

Tensor resample(const Tensor& input, const Index3& size) {
  const Step step{&filter_named("resample"),
                  {{{"size", Numbers(size.begin(), size.end())}, {"antialias", false}}}};
  const SourcePtr result = Evaluator().apply(step, array_source(image_of(input))).image;
  return result->read(result->info().region(), {});
}

vtkSmartPointer<vtkImageData> resize_with_vtk(const Tensor& input, const Index3& size) {
  const vtkNew<vtkFloatArray> values;
  values->SetArray(input.data<float>(), input.count(), 1);
  const vtkNew<vtkImageData> image;
  image->SetDimensions(input.extent(x_axis), input.extent(y_axis), input.extent(z_axis));
  image->GetPointData()->SetScalars(values);
  const vtkNew<vtkImageInterpolator> linear;
  const vtkNew<vtkImageResize> resize;
  resize->SetInputData(image);
  resize->SetInterpolator(linear);
  resize->BorderOn();
  resize->SetOutputDimensions(size[0], size[1], size[2]);
  resize->Update();
  return resize->GetOutput();
}

void require_agreement(const Tensor& input, const Index3& size) {
  const Tensor ours = resample(input, size);
  const vtkSmartPointer<vtkImageData> theirs = resize_with_vtk(input, size);
  const auto* reference = static_cast<const float*>(theirs->GetScalarPointer());
  for (const float value : std::span(ours.data<float>(), ours.count())) {
    if (!(std::abs(value - *reference++) < 1e-3)) throw std::runtime_error("VTK computes something else");
  }
}

void add_trilinear(const std::string& name, const Index3& from, const Index3& to) {
  const Shape shape{1, 1, from[2], from[1], from[0]};
  add(name + "/voxscope", [=] { return [=, input = noise(shape)] { resample(input, to); }; });
  add(name + "/vtk", [=] {
    const Tensor input = noise(shape);
    require_agreement(input, to);
    return [=] { resize_with_vtk(input, to); };
  });
  add_memory_limit(name, 4 * element_count(shape), 4 * to[0] * to[1] * to[2]);
}

// Turned by about 12 degrees about each axis, so that most samples fall inside the input.
void add_rotated(const std::string& name, testing::ItkMethod method) {
  ImageInfo grid{.size = {256, 256, 256}};
  const Vec3 x = normalized({1, 0.2, -0.2});
  const Vec3 y = normalized(cross({0.2, -0.2, 1}, x));
  grid.geometry.axes = {0.75 * x, 0.75 * y, 0.75 * cross(x, y)};
  grid.geometry.origin = Vec3{95.5, 95.5, 95.5} - centre_of(grid);
  const auto input = [] { return image_of(noise({1, 1, 192, 192, 192})); };
  add(name + "/voxscope", [=] {
    const Regridding how{method == testing::ItkMethod::linear ? Interpolation::linear
                                                              : Interpolation::nearest};
    return
        [=, image = input()] { regridded_source(array_source(image), grid, how)->read(grid.region(), {}); };
  });
  add(name + "/itk",
      [=] { return [=, image = input()] { testing::resample_with_itk(image, grid, method); }; });
}

const bool registered = [] {
  add_trilinear("resample/192_to_384", {192, 192, 192}, {384, 384, 384});
  add_trilinear("resample/ct_to_359x359x300", {512, 512, 120}, {359, 359, 300});
  add_rotated("resample/rotated_linear", testing::ItkMethod::linear);
  add_rotated("resample/rotated_nearest", testing::ItkMethod::nearest);
  return true;
}();

}  // namespace
}  // namespace voxscope::bench
