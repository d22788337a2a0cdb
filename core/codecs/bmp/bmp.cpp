#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include "core/data/module.h"
#include "core/io/pictures/codecs.h"

namespace voxscope {
namespace {

void decode(std::string_view bytes, const Tensor& pixels) {
  const bool colour = pixels.extent(2) == 3;
  cv::Mat matrix(static_cast<int>(pixels.extent(0)), static_cast<int>(pixels.extent(1)),
                 colour ? CV_8UC3 : CV_8UC1, pixels.address());
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  const cv::_InputArray stored(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size()));
  try {
    // Any other address means a failure, or another shape than the header's.
    if (cv::imdecode(stored, colour ? cv::IMREAD_COLOR_BGR : cv::IMREAD_GRAYSCALE, &matrix).data !=
        pixels.data<uchar>())
      fail(ErrorCode::bad_file, "the BMP data are truncated or corrupt; copy or download the file again");
  } catch (const cv::Exception& error) {
    fail(ErrorCode::bad_file, "the BMP is corrupt or too large to decode: {}", error.err);
  }
  for (uchar* pixel = matrix.data; colour && pixel != matrix.dataend; pixel += 3)
    std::swap(pixel[0], pixel[2]);
}

}  // namespace
}  // namespace voxscope

const void* voxscope_module() {
  static const voxscope::BmpCodec table{voxscope::decode};
  return &table;
}
