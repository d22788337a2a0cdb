#include "tests/reference/itk_resample.h"

#include <itkAffineTransform.h>
#include <itkBSplineInterpolateImageFunction.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>
#include <itkImage.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkResampleImageFilter.h>

#include <algorithm>

namespace voxscope::testing {
namespace {

using Volume = itk::Image<float, 3>;

template <class Kind = Volume>
typename Kind::Pointer grid_of(const ImageInfo& info) {
  Volume::SizeType size;
  std::ranges::copy(info.size, size.begin());
  Volume::DirectionType direction;
  std::ranges::copy(info.geometry.direction(), direction.GetVnlMatrix().begin());
  auto volume = Kind::New();
  volume->SetRegions(size);
  volume->SetSpacing(info.geometry.spacing().data());
  volume->SetOrigin(info.geometry.origin.data());
  volume->SetDirection(direction);
  return volume;
}

itk::Transform<double>::Pointer transform_of(const TransformLink& link) {
  if (!link.field) {
    const auto affine = itk::AffineTransform<double>::New();
    itk::Matrix<double> matrix;
    for (int i = 0; i < 9; ++i) matrix(i / 3, i % 3) = link.affine.axes[i % 3][i / 3];
    affine->SetMatrix(matrix);
    affine->SetOffset(itk::Vector<double>(link.affine.origin.data()));
    return affine.GetPointer();
  }
  using Warp = itk::DisplacementFieldTransform<double, 3>;
  const ImageInfo& info = link.field->info();
  const auto field = grid_of<Warp::DisplacementFieldType>(info);
  field->Allocate();
  const std::vector<double> values = link.field->read(info.region(), {}).permute({0, 2, 3, 4, 1}).values();
  std::ranges::copy(values, field->GetBufferPointer()->data());
  const auto warp = Warp::New();
  warp->SetDisplacementField(field);
  return warp.GetPointer();
}

}  // namespace

Tensor resample_with_itk(const Image& input, const ImageInfo& output, ItkMethod method, float fill,
                         const std::vector<TransformLink>& links) {
  const Tensor first = input.voxels.slice(frame_axis, {0, 1}).slice(channel_axis, {0, 1});
  const Tensor floats = first.dtype() == DType::float32
                            ? first.contiguous()
                            : Tensor::of(DType::float32, first.shape(), first.values());
  const Volume::Pointer volume = grid_of(input.info);
  volume->GetPixelContainer()->SetImportPointer(floats.data<float>(), floats.count());

  const auto filter = itk::ResampleImageFilter<Volume, Volume>::New();
  filter->SetNumberOfWorkUnits(1);  // ThreadSanitizer cannot see the locks of ITK's pool.
  filter->SetInput(volume);
  filter->SetOutputParametersFromImage(grid_of(output));
  filter->SetDefaultPixelValue(fill);
  if (method == ItkMethod::nearest)
    filter->SetInterpolator(itk::NearestNeighborInterpolateImageFunction<Volume>::New());
  if (method == ItkMethod::bspline)
    filter->SetInterpolator(itk::BSplineInterpolateImageFunction<Volume>::New());
  // The last of a composite acts first.
  const auto chain = itk::CompositeTransform<double>::New();
  for (const TransformLink& link : links) chain->PrependTransform(transform_of(link));
  if (!links.empty()) filter->SetTransform(chain);
  filter->Update();

  Tensor result(DType::float32, {1, 1, output.size[2], output.size[1], output.size[0]});
  std::copy_n(filter->GetOutput()->GetBufferPointer(), result.count(), result.data<float>());
  return result;
}

}  // namespace voxscope::testing
