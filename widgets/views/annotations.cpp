#include "widgets/views/annotations.h"

#include <cmath>

#include "core/base/text.h"
#include "ops/analysis/compare/tensor_axes.h"
#include "widgets/session/edits.h"
#include "widgets/views/voxel_marks.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

const QColor crosshair_colour(88, 196, 255, 170);
const QColor highlight_colour(255, 200, 87);
const QColor quiet_colour(170, 177, 187);

class Annotator {
 public:
  Annotator(QPainter& painter, const Session& session, ViewIndex view)
      : painter_(painter),
        session_(session),
        frame_(session.frame()),
        view_(view),
        plane_(frame_.planes[view]) {}

  void draw_crosshair(const Pane& pane, bool among_values) {
    if (!session_.view().crosshair || frame_.explained) return;
    if (among_values) {
      // Lines would strike the values out.
      const Geometry& grid = session_.shown_selection()->sides[pane.side].info().geometry;
      for (const QPen& pen : {QPen(Qt::black, 5), QPen(highlight_colour, 2.5)}) {
        painter_.setPen(pen);
        painter_.drawPolygon(voxel_outline(grid, nearest_voxel(grid, frame_.cursor), plane_, pane));
      }
      return;
    }
    constexpr double gap = 7;
    constexpr double far = 1e5;
    const QPointF centre = pane.to_widget.map(plane_.project(frame_.cursor));
    painter_.setPen(crosshair_colour);
    for (const QPointF direction : {QPointF(1, 0), {-1, 0}, {0, 1}, {0, -1}})
      painter_.drawLine(centre + gap * direction, centre + far * direction);
  }

  void draw_profile_line(const Pane& pane) {
    const ViewSettings& settings = session_.view();
    if (settings.line.isNull() || settings.line_view != view_) return;
    const QLineF line = pane.to_widget.map(settings.line);
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setPen(QPen(highlight_colour, 1.5));
    painter_.drawLine(line);
    painter_.drawEllipse(line.p1(), 3, 3);
    draw_caption(painter_, QRectF(line.p2() + QPointF(6, -18), QSizeF(120, 18)), Qt::AlignLeft,
                 distance_text(settings.line.length()), highlight_colour);
  }

  void draw_labels(const QRectF& area, Side side) {
    const QRectF inner = area.adjusted(6, 3, -6, -3);
    const std::array<int, 4> places{Qt::AlignLeft | Qt::AlignVCenter, Qt::AlignRight | Qt::AlignVCenter,
                                    Qt::AlignHCenter | Qt::AlignTop, Qt::AlignHCenter | Qt::AlignBottom};
    QString title = qt(plane_.title);
    if (const ShownLayer* shown = session_.shown_selection(); shown != nullptr && !session_.only_view()) {
      const ImageInfo& info = shown->sides[side].info();
      const int axis = axis_across(info.geometry, plane_.normal);
      const Index index = nearest_voxel(info.geometry, frame_.cursor)[axis];
      if (is_network_tensor(info)) title.clear();
      if (index >= 0 && index < info.size[axis])
        title += qt(text("\n{} = {}", axis_title(info, tensor_axis(axis)), index));
    }
    if (area.left() == 0) draw_caption(painter_, inner, Qt::AlignLeft | Qt::AlignTop, title.trimmed());
    const QFont plain = painter_.font();
    QFont bold = plain;
    bold.setBold(true);
    painter_.setFont(bold);
    for (std::size_t i = 0; i < plane_.letters.size(); ++i)
      draw_caption(painter_, inner, places[i], QString(QChar(plane_.letters[i])), highlight_colour);
    painter_.setFont(plain);
  }

  void draw_scale_bar(const Pane& pane) {
    const double longest = std::min(110.0, 0.3 * pane.area.width()) / pane.pixels_per_mm();
    const double power = std::pow(10, std::floor(std::log10(longest)));
    const double millimetres = power * (longest >= 5 * power ? 5 : (longest >= 2 * power ? 2 : 1));
    const QRectF bar(pane.area.bottomLeft() + QPointF(8, -9), QSizeF(millimetres * pane.pixels_per_mm(), 2));
    if (!bar.isValid()) return;
    painter_.fillRect(bar.adjusted(-1, -1, 1, 1), QColor(0, 0, 0, 160));
    painter_.fillRect(bar, quiet_colour);
    draw_caption(painter_, QRectF(bar.left(), bar.top() - 19, 120, 18), Qt::AlignLeft | Qt::AlignBottom,
                 distance_text(millimetres), quiet_colour);
  }

  void draw_colour_bar(const Pane& pane) {
    const ShownLayer* shown = contrast_target(session_);
    if (shown == nullptr || !frame_.shows(shown->layer()) || (pane.side == error_side && !frame_.has_error) ||
        shown->sides[pane.side].info().colour || shown->sides[pane.side].paint.labels)
      return;
    const Paint& paint = shown->sides[pane.side].paint;
    const double height = std::min(70.0, pane.area.height() / 2 - 34);
    if (height < 30) return;
    const QRectF bar(pane.area.bottomRight() - QPointF(13, height + 8), QSizeF(6, height));
    const ColourTable& colours = colours_of(paint.colour_map);
    painter_.drawImage(bar,
                       QImage(colours.front().data(), 1, colours.size(), QImage::Format_RGBA8888).flipped());
    painter_.setPen(QColor(128, 128, 128, 160));
    painter_.drawRect(bar);
    const QRectF beside(bar.left() - 104, bar.top() - 4, 100, bar.height() + 8);
    draw_caption(painter_, beside, Qt::AlignRight | Qt::AlignTop, short_number(paint.window.high),
                 quiet_colour);
    draw_caption(painter_, beside, Qt::AlignRight | Qt::AlignBottom, short_number(paint.window.low),
                 quiet_colour);
  }

 private:
  // A bare picture or array has pixels, and no millimetres to claim.
  QString distance_text(double millimetres) const {
    const ImageInfo& info = frame_.base().sides[before_side].info();
    return QString::number(millimetres, 'g', 4) + (has_grid(info) ? " mm" : " px");
  }

  QPainter& painter_;
  const Session& session_;
  const Frame& frame_;
  ViewIndex view_;
  const ViewPlane& plane_;
};

void draw_wipe(QPainter& painter, const Session& session, const Pane& right) {
  painter.setPen(highlight_colour);
  painter.drawLine(right.area.topLeft(), right.area.bottomLeft());
  painter.fillRect(QRectF(right.area.left() - 2, right.area.height() * 0.75 - 12, 5, 24), highlight_colour);
  const QRectF beside(right.area.left() - 106, 22, 212, 20);
  draw_caption(painter, beside.adjusted(0, 0, -112, 0), Qt::AlignRight, qt(session.side_title(before_side)),
               highlight_colour);
  draw_caption(painter, beside.adjusted(112, 0, 0, 0), Qt::AlignLeft, qt(session.side_title(after_side)),
               highlight_colour);
}

void draw_side_title(QPainter& painter, const Session& session, const Pane& pane) {
  draw_caption(painter, pane.area.adjusted(0, 3, -6, 0), Qt::AlignRight | Qt::AlignTop,
               qt(session.side_title(pane.side)), highlight_colour);
  if (pane.side == error_side && !session.frame().has_error)
    draw_caption(painter, pane.area, Qt::AlignCenter, "No voxels to compare", quiet_colour);
  painter.setPen(QColor(70, 75, 84));
  if (pane.area.left() > 0) painter.drawLine(pane.area.topLeft(), pane.area.bottomLeft());
}

}  // namespace

void annotate(QPainter& painter, const Session& session, ViewIndex view, const std::vector<Pane>& panes) {
  if (session.frame().layers.empty()) return;
  Annotator annotator(painter, session, view);
  const Arrangement arrangement = session.view().arrangement;
  bool among_values = false;
  for (const Pane& pane : panes) {
    painter.save();
    painter.setClipRect(pane.area);
    draw_taps(painter, session.frame(), view, pane);
    among_values = draw_voxels(painter, session, view, pane);
    annotator.draw_crosshair(pane, among_values);
    if (arrangement == Arrangement::side_by_side) annotator.draw_labels(pane.area, pane.side);
    annotator.draw_profile_line(pane);
    painter.restore();
  }
  const QRectF all = panes.front().area | panes.back().area;
  if (arrangement != Arrangement::side_by_side) annotator.draw_labels(all, panes.back().side);
  annotator.draw_scale_bar({panes.front().side, arrangement == Arrangement::wipe ? all : panes.front().area,
                            panes.front().to_widget});
  if (!among_values) annotator.draw_colour_bar(panes.back());
  if (!among_values && panes.size() == side_count) annotator.draw_colour_bar(panes[1]);
  if (arrangement == Arrangement::wipe) return draw_wipe(painter, session, panes.back());
  for (const Pane& pane : panes) {
    if (arrangement != Arrangement::after || session.frame().pair) draw_side_title(painter, session, pane);
  }
}

void draw_caption(QPainter& painter, const QRectF& area, int alignment, const QString& words,
                  const QColor& colour) {
  painter.setPen(colour == Qt::black ? QColor(255, 255, 255, 60) : QColor(0, 0, 0, 200));
  for (const QPointF shift : {QPointF(1, 0), {-1, 0}, {0, 1}, {0, -1}})
    painter.drawText(area.translated(shift), alignment, words);
  painter.setPen(colour);
  painter.drawText(area, alignment, words);
}

}  // namespace voxscope
