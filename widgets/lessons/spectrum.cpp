#include "widgets/lessons/spectrum.h"

#include <numbers>
#include <opencv2/core.hpp>

#include "core/data/image.h"

namespace voxscope {
namespace {

// In levels.
constexpr double faintest = 0.01;
constexpr double strongest = 8;

// Hann's. Without it, the jump from one edge of a picture to the other would draw a cross.
cv::Mat1f taper(int size) {
  cv::Mat1f weights(size, 1);
  for (int i = 0; i < size; ++i) weights(i) = std::pow(std::sin(std::numbers::pi * (i + 0.5) / size), 2);
  return weights / cv::sum(weights)[0];
}

int even_dft_size(int size) {
  return 2 * cv::getOptimalDFTSize((size + 1) / 2);
}

}  // namespace

QImage spectrum_of(const Tensor& levels) {
  const auto width = static_cast<int>(levels.extent(x_axis));
  const auto height = static_cast<int>(levels.extent(y_axis));
  cv::Mat1f grey;
  cv::reduce(cv::Mat1f(static_cast<int>(levels.extent(channel_axis)), width * height, levels.data<float>()),
             grey, 0, cv::REDUCE_AVG);
  const cv::Mat1f window = cv::repeat(taper(height), 1, width).mul(cv::repeat(taper(width).t(), height, 1));
  cv::Mat padded;
  cv::copyMakeBorder(grey.reshape(1, height).mul(window), padded, 0, even_dft_size(height) - height, 0,
                     even_dft_size(width) - width, cv::BORDER_CONSTANT);

  cv::Mat transform;
  cv::dft(padded, transform, cv::DFT_COMPLEX_OUTPUT);
  std::array<cv::Mat, 2> parts;
  cv::split(transform, parts.data());
  cv::Mat strength;
  cv::magnitude(parts[0], parts[1], strength);
  cv::log(cv::max(strength / faintest, 1), strength);
  strength.convertTo(strength, CV_8U, 255 / std::log(strongest / faintest));

  // A spectrum repeats, so wrapping it around brings 0 to the middle.
  const cv::Mat centred = cv::repeat(
      strength, 2, 2)(cv::Rect(strength.cols / 2, strength.rows / 2, strength.cols + 1, strength.rows + 1));
  return QImage(centred.data, centred.cols, centred.rows, static_cast<qsizetype>(centred.step),
                QImage::Format_Grayscale8)
      .convertToFormat(QImage::Format_RGB32);
}

}  // namespace voxscope
