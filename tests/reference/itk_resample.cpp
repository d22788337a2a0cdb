#include "tests/reference/itk_resample.h"

#include <itkImage.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkResampleImageFilter.h>

#include <algorithm>

namespace voxscope::testing {
namespace {

using Volume = itk::Image<float, 3>;

Volume::Pointer grid_of(const ImageInfo& info) {
  Volume::SizeType size;
  std::ranges::copy(info.size, size.begin());
  Volume::DirectionType direction;
  std::ranges::copy(info.geometry.direction(), direction.GetVnlMatrix().begin());
  Volume::Pointer volume = Volume::New();
  volume->SetRegions(size);
  volume->SetSpacing(info.geometry.spacing().data());
  volume->SetOrigin(info.geometry.origin.data());
  volume->SetDirection(direction);
  return volume;
}

}  // namespace

Tensor resample_with_itk(const Image& input, const ImageInfo& output, ItkMethod method, float fill) {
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
  filter->Update();

  Tensor result(DType::float32, {1, 1, output.size[2], output.size[1], output.size[0]});
  std::copy_n(filter->GetOutput()->GetBufferPointer(), result.count(), result.data<float>());
  return result;
}

}  // namespace voxscope::testing
