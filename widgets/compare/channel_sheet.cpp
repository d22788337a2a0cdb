#include "widgets/compare/channel_sheet.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "app/library/scene.h"
#include "widgets/charts/bar_chart.h"

namespace voxscope {
namespace {

constexpr int margin = 6;
constexpr int title_height = 24;

QImage picture_of(const Tensor& errors, double limit) {
  const ColourTable& colours = colours_of(ColourMap::heat);
  QImage picture(static_cast<int>(errors.extent(x_axis)), static_cast<int>(errors.extent(y_axis)),
                 QImage::Format_RGB32);
  for (int i = 0; const double error : errors.values()) {
    const Rgba colour = std::isfinite(error)
                            ? colours[std::lround(std::min(1.0, error / limit) * (colours.size() - 1))]
                            : (std::isnan(error) ? nan_colour : infinity_colour);
    picture.setPixel(i % picture.width(), i / picture.width(), qRgb(colour[0], colour[1], colour[2]));
    ++i;
  }
  return picture;
}

}  // namespace

ChannelSheet::ChannelSheet(Session& session, Inspector& inspector)
    : session_(session), inspector_(inspector) {
  setAccessibleName("Errors by channel");
  setFixedWidth(150);
  setCursor(Qt::PointingHandCursor);
  hide();
  inspector.on_change([this] { refresh(); });
  connect(&session, &Session::layers_changed, this, qOverload<>(&QWidget::update));
}

void ChannelSheet::refresh() {
  const Findings& findings = inspector_.findings();
  pictures_.clear();
  if (findings.channel_errors) {
    const double limit = error_limit_for(*findings.comparison, ErrorKind::absolute);
    for (Index channel = 0; channel < findings.channel_errors->extent(channel_axis); ++channel)
      pictures_.push_back(
          picture_of(findings.channel_errors->slice(channel_axis, {channel, channel + 1}), limit));
  }
  const ImagePair* pair = session_.scene().pair.get();
  setVisible(pair != nullptr && session_.scene().has_error &&
             has_channel_sheet(pair->reference.image->info()));
  update();
}

// The fewest that leave room for every row.
int ChannelSheet::columns() const {
  int count = 2;
  const int room = width() - 2 * margin;
  while (count < room / 3 &&
         divide_up(std::ssize(pictures_), count) * (room / count) > height() - title_height - margin)
    ++count;
  return count;
}

QRect ChannelSheet::area_of(Index channel) const {
  const int count = columns();
  const int pitch = (width() - 2 * margin) / count;
  const int side = pitch - (pitch > 12 ? 3 : 1);
  return {margin + static_cast<int>(channel % count) * pitch,
          title_height + static_cast<int>(channel / count) * pitch, side, side};
}

void ChannelSheet::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setPen(palette().placeholderText().color());
  painter.drawText(QRect(margin, 0, width(), title_height), Qt::AlignVCenter, "Error by channel");
  QFont small = font();
  small.setPixelSize(10);
  painter.setFont(small);
  for (Index channel = 0; channel < std::ssize(pictures_); ++channel) {
    const QRect area = area_of(channel);
    painter.drawImage(area, pictures_[channel]);
    const bool fails =
        inspector_.findings().comparison->slices[x_axis - channel_axis][channel].mismatches > 0;
    const bool current = session_.selected() != nullptr && session_.selected()->display.channel == channel;
    if (area.width() >= 22) {
      const QString number = QString::number(channel);
      const QRect tag(area.topLeft(), QSize(painter.fontMetrics().horizontalAdvance(number) + 4, 12));
      painter.fillRect(tag, QColor(0, 0, 0, 170));
      painter.setPen(QColor(220, 224, 230));
      painter.drawText(tag, Qt::AlignCenter, number);
    }
    painter.setPen(current ? QPen(palette().accent(), 2) : QPen(alarm_colour(palette())));
    if (current || fails) painter.drawRect(area.adjusted(0, 0, -1, -1));
  }
}

void ChannelSheet::mousePressEvent(QMouseEvent* event) {
  for (Index channel = 0; channel < std::ssize(pictures_); ++channel) {
    if (area_of(channel).contains(event->position().toPoint())) inspector_.show_channel(channel);
  }
}

}  // namespace voxscope
