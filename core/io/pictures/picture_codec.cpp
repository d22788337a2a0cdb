#include "core/io/pictures/picture_codec.h"

#include <algorithm>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include "core/data/error.h"
#include "core/io/pictures/complaints.h"
#include "core/io/pictures/picture.h"

namespace voxscope {
namespace {

// Shares the tensor's memory.
cv::Mat matrix_of(const Tensor& pixels) {
  const int depth = pixels.dtype() == DType::uint16 ? CV_16U : CV_8U;
  return {static_cast<int>(pixels.extent(0)), static_cast<int>(pixels.extent(1)),
          CV_MAKETYPE(depth, static_cast<int>(pixels.extent(2))), pixels.address()};
}

// OpenCV's order is BGR.
void swap_red_and_blue(const cv::Mat& matrix) {
  if (matrix.channels() < 3) return;
  const std::size_t sample = matrix.elemSize1();
  const std::size_t step = matrix.elemSize();
  for (uchar* pixel = matrix.data; pixel != matrix.dataend; pixel += step)
    std::swap_ranges(pixel, pixel + sample, pixel + 2 * sample);
}

}  // namespace

Tensor decode_picture(std::string_view bytes, std::string_view format, DType dtype, const Shape& shape,
                      const Context& context) {
  check_pixel_count(shape[1], shape[0]);
  context.require_memory(static_cast<double>(element_count(shape) * size_of(dtype)),
                         "a picture, which must be read whole,");
  const Tensor pixels(dtype, shape);
  cv::Mat matrix = matrix_of(pixels);
  const int colours = shape[2] == 3 ? cv::IMREAD_COLOR_BGR : cv::IMREAD_GRAYSCALE;
  const int flags =
      shape[2] == 4 ? cv::IMREAD_UNCHANGED : colours | cv::IMREAD_ANYDEPTH | cv::IMREAD_IGNORE_ORIENTATION;
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  const Complaints complaints;
  const cv::_InputArray stored(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size()));
  try {
    // Any other address means a failure, or another shape than the header's.
    if (cv::imdecode(stored, flags, &matrix).data == pixels.data<uchar>() && !complaints.mention_damage()) {
      swap_red_and_blue(matrix);
      return pixels;
    }
  } catch (const cv::Exception& error) {
    fail(ErrorCode::bad_file, "the {} is corrupt or too large to decode: {}", format, error.err);
  }
  fail(ErrorCode::bad_file, "the {} data are truncated or corrupt; copy or download the file again", format);
}

std::string encode_picture(const Tensor& pixels, const std::string& extension,
                           const std::vector<int>& settings) {
  const cv::Mat matrix = pixels.extent(2) < 3 ? matrix_of(pixels) : matrix_of(pixels).clone();
  swap_red_and_blue(matrix);
  std::vector<uchar> bytes;
  if (!cv::imencode(extension, matrix, bytes, settings))
    fail(ErrorCode::system, "the picture cannot be encoded; save as .nii.gz");
  return {bytes.begin(), bytes.end()};
}

}  // namespace voxscope
