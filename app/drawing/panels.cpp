#include <opencv2/imgproc.hpp>

#include "app/library/drawing.h"
#include "core/data/module.h"

namespace voxscope {
namespace {

constexpr int margin = 20;

cv::Mat matrix_of(const Tensor& pixels) {
  return {static_cast<int>(pixels.extent(0)), static_cast<int>(pixels.extent(1)),
          CV_8UC(static_cast<int>(pixels.extent(2))), pixels.address()};
}

void tint(cv::Mat& picture, const cv::Mat& overlay) {
  cv::Mat lowest;
  cv::Mat highest;
  const cv::Mat cross = cv::getStructuringElement(cv::MORPH_CROSS, {3, 3});
  cv::erode(overlay, lowest, cross);
  cv::dilate(overlay, highest, cross);
  picture.forEach<cv::Vec3b>([&](cv::Vec3b& pixel, const int* at) {
    const auto& colour = overlay.at<cv::Vec4b>(at);
    const bool on_border = lowest.at<cv::Vec4b>(at) != highest.at<cv::Vec4b>(at);
    const double share = colour[3] == 0 ? 0 : (on_border ? 1 : 0.22);
    for (int part = 0; part < 3; ++part)
      pixel[part] = cv::saturate_cast<uchar>(pixel[part] + share * (colour[part] - pixel[part]));
  });
}

void write_centred(cv::Mat& picture, const std::string& words, cv::Point centre) {
  constexpr double scale = 0.42;
  const cv::Size size = cv::getTextSize(words, cv::FONT_HERSHEY_SIMPLEX, scale, 1, nullptr);
  cv::putText(picture, words, centre + cv::Point(-size.width / 2, size.height / 2), cv::FONT_HERSHEY_SIMPLEX,
              scale, cv::Scalar::all(200), 1, cv::LINE_AA);
}

void draw_panel(const SlicePanel& panel, cv::Mat cell) {
  const cv::Rect area((cell.cols - panel.width) / 2, (cell.rows - margin - panel.height) / 2, panel.width,
                      panel.height);
  cv::Mat slice = cell(area);
  const cv::Mat pixels = matrix_of(panel.pixels);
  const bool shrinks = panel.width < pixels.cols && panel.height < pixels.rows;
  cv::resize(pixels, slice, area.size(), 0, 0, shrinks ? cv::INTER_AREA : cv::INTER_LINEAR);
  if (panel.overlay) {
    cv::Mat overlay;
    cv::resize(matrix_of(panel.overlay), overlay, area.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    tint(slice, overlay);
  }
  const cv::Point middle = (area.tl() + area.br()) / 2;
  const std::array<cv::Point, 4> sides{{{area.x - margin / 2, middle.y},
                                        {area.br().x + margin / 2, middle.y},
                                        {middle.x, area.y - margin / 2},
                                        {middle.x, area.br().y + margin / 2}}};
  for (std::size_t side = 0; side < panel.letters.size(); ++side)
    write_centred(cell, panel.letters.substr(side, 1), sides.at(side));
  write_centred(cell, panel.caption, {middle.x, cell.rows - margin / 2});
}

Tensor draw_panels(const std::vector<SlicePanel>& panels, int height) {
  const auto width_of = [](const SlicePanel& panel) { return std::max(panel.width, 80) + 2 * margin; };
  int width = 0;
  for (const SlicePanel& panel : panels) width += width_of(panel);
  Tensor pixels(DType::uint8, {height + 3 * margin, width, 3});
  cv::Mat picture = matrix_of(pixels);
  picture = cv::Scalar(16, 17, 20);
  for (int left = 0; const SlicePanel& panel : panels) {
    draw_panel(panel, picture.colRange(left, left + width_of(panel)));
    left += width_of(panel);
  }
  return pixels;
}

}  // namespace

}  // namespace voxscope

const void* voxscope_module() {
  static constexpr voxscope::Drawing table{voxscope::draw_panels};
  return &table;
}
