#include "widgets/views/legend.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr int row_height = 30;

std::vector<Side> sides_on_show(const Session& session) {
  const Arrangement arrangement = session.view().arrangement;
  if (session.scene().pair) {
    if (!session.scene().has_error) return {after_side};
    if (arrangement == Arrangement::side_by_side) return {after_side, error_side};
    return {arrangement == Arrangement::error ? error_side : after_side};
  }
  if (arrangement == Arrangement::side_by_side || arrangement == Arrangement::wipe)
    return {before_side, after_side};
  return {session.view().side()};
}

// The window's ends, and between them those of what is clear.
std::vector<double> marks_of(const Paint& paint) {
  std::vector marks{paint.window.low, paint.window.high};
  if (paint.clear) marks.append_range(std::array{paint.clear->high, paint.clear->low});
  if (is_centred(paint.colour_map) && !paint.clear) marks.push_back(0);
  return marks;
}

}  // namespace

QImage colour_ramp(const Paint& paint, int width) {
  QImage ramp(width, 1, QImage::Format_RGBA8888);
  for (int x = 0; x < width; ++x) {
    const Rgba colour = paint.colour_of(std::lerp(paint.window.low, paint.window.high, (x + 0.5) / width));
    std::ranges::copy(colour, ramp.bits() + 4 * x);
  }
  return ramp;
}

Legend::Legend(Session& session) : session_(session) {
  setAccessibleName("Colour bars");
  for (const auto signal : {&Session::scene_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { refresh(); });
  refresh();
}

void Legend::add_entries(const ShownLayer& shown) {
  const std::size_t first = entries_.size();
  for (const Side side : sides_on_show(session_)) {
    const ShownImage& image = shown.sides[side];
    if (image.paint.labels || image.info().colour) continue;
    if (entries_.size() > first && entries_.back().paint.key() == image.paint.key()) continue;
    QString title = qt(shown.layer().name());
    if (session_.scene().pair) {
      title = side == error_side ? qt(session_.side_title(side)) : "Values";
    } else if (entries_.size() > first) {
      title = qt(session_.side_title(side));
    }
    const std::string& unit = image.info().meaning.unit;
    entries_.push_back(
        {title + (unit.empty() || side == error_side ? "" : " (" + qt(unit) + ')'), image.paint});
  }
}

void Legend::refresh() {
  entries_.clear();
  for (const ShownLayer& shown : session_.scene().layers) {
    if (session_.scene().shows(shown.layer())) add_entries(shown);
  }
  QStringList spoken;
  for (const Entry& entry : entries_)
    spoken << entry.title + ": " + short_number(entry.paint.window.low) + " to " +
                  short_number(entry.paint.window.high);
  setAccessibleDescription(spoken.join('\n'));
  setFixedHeight(row_height * divide_up(std::ssize(entries_), columns()));
  update();
}

void Legend::resizeEvent(QResizeEvent* /*event*/) {
  refresh();
}

int Legend::columns() const {
  return std::clamp<int>(entries_.size(), 1, std::max(1, width() / 240));
}

QRectF Legend::cell_of(std::size_t entry) const {
  const double cell_width = std::min(440.0, 1.0 * width() / columns());
  const std::size_t row = entry / columns();
  return QRectF(entry % columns() * cell_width, row * row_height, cell_width, row_height)
      .adjusted(8, 0, -16, 0);
}

QRectF Legend::bar_of(std::size_t entry) const {
  const QRectF cell = cell_of(entry);
  const double title =
      std::min(0.42 * cell.width(), fontMetrics().horizontalAdvance(entries_.at(entry).title) + 12.0);
  return {cell.left() + title, cell.top() + 5, std::min(260.0, cell.width() - title), 8};
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), QColor(14, 16, 19));
  QFont small = font();
  small.setPixelSize(11);
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Paint& paint = entries_[i].paint;
    const QRectF bar = bar_of(i);
    QRectF beside = cell_of(i);
    beside.setRight(bar.left() - 8);
    painter.setFont(font());
    painter.setPen(QColor(200, 206, 214));
    painter.drawText(beside, Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(entries_[i].title, Qt::ElideMiddle, beside.width()));
    painter.drawImage(bar, colour_ramp(paint, 256));
    painter.setPen(QColor(90, 96, 106));
    painter.drawRect(bar);
    painter.setFont(small);
    painter.setPen(QColor(170, 177, 187));
    QRegion taken;
    for (const double mark : marks_of(paint)) {
      const double share = (mark - paint.window.low) / (paint.window.high - paint.window.low);
      if (!(share >= 0 && share <= 1)) continue;
      const double length = painter.fontMetrics().horizontalAdvance(short_number(mark));
      const double left =
          std::max(bar.left(), std::min(bar.left() + share * bar.width() - length / 2, bar.right() - length));
      const QRectF words(left, bar.bottom() + 2, length + 1, 14);
      if (taken.intersects(words.toAlignedRect().adjusted(-3, 0, 3, 0))) continue;
      taken += words.toAlignedRect();
      painter.drawText(words, short_number(mark));
    }
  }
}

}  // namespace voxscope
