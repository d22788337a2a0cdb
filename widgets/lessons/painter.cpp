#include "widgets/lessons/painter.h"

#include <opencv2/core.hpp>

#include "widgets/words.h"

namespace voxscope {
namespace {

QFont font_of(int pixels, bool bold) {
  QFont font = scalable_font();
  font.setPixelSize(pixels);
  font.setBold(bold);
  return font;
}

QPen pen_of(const ink::Pen& pen) {
  QPen made(qt(pen.colour), pen.width, Qt::SolidLine, pen.dashes.empty() ? Qt::RoundCap : Qt::FlatCap,
            Qt::RoundJoin);
  made.setDashPattern({pen.dashes.begin(), pen.dashes.end()});
  return made;
}

void paint_mark(QPainter& painter, const ink::Path& path) {
  QPolygonF points;
  for (const ink::Point point : path.points) points << qt(point);
  painter.setPen(pen_of(path.pen));
  painter.setBrush(path.fill ? QBrush(qt(*path.fill)) : QBrush());
  path.fill ? painter.drawPolygon(points) : painter.drawPolyline(points);
}

void paint_mark(QPainter& painter, const ink::Box& box) {
  painter.setRenderHint(QPainter::Antialiasing, box.pen || box.radius > 0);
  painter.setPen(box.pen ? pen_of(*box.pen) : QPen(Qt::NoPen));
  painter.setBrush(box.fill ? QBrush(qt(*box.fill)) : QBrush());
  painter.drawRoundedRect(qt(box.area), box.radius, box.radius);
  painter.setRenderHint(QPainter::Antialiasing);
}

void paint_mark(QPainter& painter, const ink::Label& label) {
  painter.setFont(font_of(label.size, label.bold));
  painter.setPen(qt(label.colour));
  const QString words = qt(label.words);
  const double width = QFontMetricsF(painter.font()).horizontalAdvance(words);
  painter.drawText(qt(label.at) - QPointF(width * std::to_underlying(label.align) / 2, 0), words);
}

}  // namespace

QFont scalable_font() {
  QFont font;
  font.setHintingPreference(QFont::PreferNoHinting);
  return font;
}

ink::Toolkit window_toolkit() {
  constexpr int size = 32;
  return {[plain = QFontMetricsF(font_of(size, false)), heavy = QFontMetricsF(font_of(size, true))](
              const std::string& words, bool bold) {
            return (bold ? heavy : plain).horizontalAdvance(qt(words)) / size;
          },
          [](std::span<std::complex<float>> rows, int length) {
            const cv::Mat all(static_cast<int>(rows.size()) / length, length, CV_32FC2, rows.data());
            cv::dft(all, all, cv::DFT_ROWS);
          }};
}

void paint(QPainter& painter, const QRectF& area, const ink::Drawing& drawing) {
  painter.fillRect(area, qt(drawing.paper));
  for (const auto& [frame, pixels] : drawing.rasters) {
    const QImage image(pixels->bytes.data(), pixels->width, pixels->height, QImage::Format_RGBX8888);
    painter.drawImage(qt(frame), image.convertToFormat(QImage::Format_RGB32));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  for (const ink::Mark& mark : drawing.marks)
    std::visit([&](const auto& any) { paint_mark(painter, any); }, mark);
}

}  // namespace voxscope
