#include "bench/peers.h"

#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkImageInterpolator.h>
#include <vtkImageResize.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "core/data/context.h"

namespace voxscope::bench {
namespace {

std::shared_ptr<const void> resize_with_vtk(const Tensor& input, const Tensor& ours) {
  const std::map<DType, int> types{
      {DType::uint8, VTK_UNSIGNED_CHAR}, {DType::float32, VTK_FLOAT}, {DType::int16, VTK_SHORT}};
  const auto values = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(types.at(input.dtype())));
  values->SetVoidArray(input.address(), input.count(), 1);
  const vtkNew<vtkImageData> image;
  image->SetDimensions(input.extent(x_axis), input.extent(y_axis), input.extent(z_axis));
  image->GetPointData()->SetScalars(values);
  const vtkNew<vtkImageInterpolator> linear;
  const vtkNew<vtkImageResize> resize;
  resize->SetInputData(image);
  resize->SetInterpolator(linear);
  resize->BorderOn();
  resize->SetOutputDimensions(ours.extent(x_axis), ours.extent(y_axis), ours.extent(z_axis));
  resize->Update();
  const vtkSmartPointer<vtkImageData> result = resize->GetOutput();
  return {result->GetScalarPointer(), [result](const void*) {}};
}

cv::Mat as_matrix(const Tensor& picture) {
  const int type =
      CV_MAKETYPE(picture.dtype() == DType::uint8 ? CV_8U : CV_32F, picture.extent(channel_axis));
  return {static_cast<int>(picture.extent(y_axis)), static_cast<int>(picture.extent(x_axis)), type,
          picture.address()};
}

// OpenCV writes into an output that is allocated as ours is, so page faults cost both the same.
Peer opencv(const std::function<void(const cv::Mat& from, cv::Mat& to)>& work) {
  return [=](const Tensor& input, const Tensor& ours) {
    if (cv::getNumThreads() != Context{}.threads()) cv::setNumThreads(Context{}.threads());
    const Tensor result(ours.dtype(), ours.shape());
    cv::Mat matrix = as_matrix(result);
    work(as_matrix(input), matrix);
    return std::shared_ptr<const void>(result.address(), [result](const void*) {});
  };
}

}  // namespace

Peer vtk_linear() {
  return resize_with_vtk;
}

Peer opencv_linear() {
  return opencv(
      [](const cv::Mat& from, cv::Mat& to) { cv::resize(from, to, to.size(), 0, 0, cv::INTER_LINEAR); });
}

Peer opencv_median(int radius) {
  return opencv([=](const cv::Mat& from, cv::Mat& to) { cv::medianBlur(from, to, 2 * radius + 1); });
}

}  // namespace voxscope::bench
