#include "widgets/views/annotations.h"

#include <cmath>

#include "app/library/comparing/comparing.h"
#include "app/library/scene.h"
#include "core/base/text.h"
#include "widgets/units.h"
#include "widgets/views/box_handles.h"
#include "widgets/views/turn_handles.h"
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
        scene_(session.scene()),
        view_(view),
        plane_(scene_.planes[view]) {}

  void draw_crosshair(const Pane& pane, bool among_values) {
    if (!session_.view().crosshair || scene_.explained) return;
    if (among_values) {
      // Lines would strike the values out.
      const Geometry& grid = session_.shown_selection()->on(pane.side).info().geometry;
      for (const QPen& pen : {QPen(Qt::black, 5), QPen(highlight_colour, 2.5)}) {
        painter_.setPen(pen);
        painter_.drawPolygon(voxel_outline(grid, nearest_voxel(grid, scene_.cursor), plane_, pane));
      }
      return;
    }
    constexpr double gap = 7;
    // Among methods, long lines would hide what is being compared.
    const double far = scene_.methods.empty() ? 1e5 : 2 * gap;
    const QPointF centre = pane.to_widget.map(plane_.project(scene_.cursor));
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
    const QRectF inner = area.adjusted(6, 3, -6, -1);
    const std::array<int, 4> places{Qt::AlignLeft | Qt::AlignVCenter, Qt::AlignRight | Qt::AlignVCenter,
                                    Qt::AlignHCenter | Qt::AlignTop, Qt::AlignHCenter | Qt::AlignBottom};
    QString title = qt(plane_.title);
    if (const ShownLayer* shown = session_.shown_selection(); shown != nullptr && !session_.only_view()) {
      const ImageInfo& info = shown->sides[side].info();
      const int axis = axis_across(info.geometry, plane_.normal);
      const Index index = nearest_voxel(info.geometry, scene_.cursor)[axis];
      if (is_network_tensor(info)) title.clear();
      const double height = scene_.cursor[2 - view_];
      const LengthUnit unit = length_unit(info);
      if (info.oriented)
        title +=
            qt(text("\n{} {:.1f} ", patient_side(2 - view_, height >= 0), std::abs(height) * unit.per_mm)) +
            unit.name;
      if (index >= 0 && index < info.size[axis])
        title += qt(info.oriented ? text("\nslice {}", index)
                                  : text("\n{} = {}", axis_title(info, tensor_axis(axis)), index));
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
    const double longest = std::clamp(pane.area.width() / 2 - 85, 20.0, 110.0) / pane.pixels_per_mm();
    const double power = std::pow(10, std::floor(std::log10(longest)));
    const double millimetres = power * (longest >= 5 * power ? 5 : (longest >= 2 * power ? 2 : 1));
    const QRectF bar(pane.area.bottomLeft() + QPointF(8, -footer_height / 2 - 1),
                     QSizeF(millimetres * pane.pixels_per_mm(), 2));
    if (!bar.isValid()) return;
    painter_.fillRect(bar, quiet_colour);
    painter_.setPen(quiet_colour);
    painter_.drawText(QRectF(bar.right() + 6, pane.area.bottom() - footer_height, 120, footer_height),
                      Qt::AlignVCenter, distance_text(millimetres));
  }

 private:
  QString distance_text(double millimetres) const {
    return length_unit(scene_.base().sides[before_side].info()).length(millimetres);
  }

  QPainter& painter_;
  const Session& session_;
  const Scene& scene_;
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
  if (pane.side == error_side && !session.scene().has_error)
    draw_caption(painter, pane.area, Qt::AlignCenter, "No voxels to compare", quiet_colour);
  painter.setPen(QColor(70, 75, 84));
  if (pane.area.left() > 0) painter.drawLine(pane.area.topLeft(), pane.area.bottomLeft());
}

void draw_method_title(QPainter& painter, const Session& session, const Pane& pane) {
  const Scene& scene = session.scene();
  const LayerResult& result = scene.compared()->result;
  const std::string method = pane.side == before_side ? "" : scene.methods.at(pane.side - side_count);
  const bool in_use = method == method_in_use(result, *resampling_step(result.steps));
  const QRectF header = header_of(pane);
  painter.fillRect(header, in_use ? QColor(28, 84, 140) : QColor(32, 36, 43));
  const QRectF inner = header.adjusted(8, 0, -8, 0);
  const QFont plain = painter.font();
  QFont bold = plain;
  bold.setBold(true);
  painter.setFont(bold);
  painter.setPen(Qt::white);
  painter.drawText(inner, Qt::AlignVCenter,
                   method.empty() ? "Input" : (in_use ? "✓ " : "") + qt(method_title(method)));
  painter.setFont(plain);
  if (const auto score = session.method_scores().find(method); score != session.method_scores().end()) {
    painter.setPen(score->second.best ? highlight_colour : QColor(214, 220, 228));
    painter.drawText(inner, Qt::AlignRight | Qt::AlignVCenter,
                     (score->second.best ? "★ " : "") + score->second.words);
  }
  painter.setPen(QPen(QColor(70, 75, 84), 2));
  painter.drawRect(pane.area);
}

}  // namespace

QRectF header_of(const Pane& pane) {
  return {pane.area.topLeft(), QSizeF(pane.area.width(), header_height)};
}

void annotate(QPainter& painter, const Session& session, ViewIndex view, const std::vector<Pane>& panes) {
  if (session.scene().layers.empty()) return;
  Annotator annotator(painter, session, view);
  const Arrangement arrangement = session.view().arrangement;
  const bool of_methods = arrangement == Arrangement::methods && !session.scene().methods.empty();
  const QRectF all = panes.front().area | panes.back().area;
  for (const Pane& pane : panes) {
    painter.save();
    painter.setClipRect(pane.area);
    draw_taps(painter, session.scene(), view, pane);
    annotator.draw_crosshair(pane, draw_voxels(painter, session, view, pane));
    annotator.draw_profile_line(pane);
    if (!of_methods || pane.side == before_side)
      painter.fillRect(pane.area.adjusted(0, pane.area.height() - footer_height, 0, 0), Qt::black);
    draw_box(painter, session, view, pane);
    draw_turn(painter, session, view, pane);
    if (arrangement == Arrangement::side_by_side) annotator.draw_labels(pane.area, pane.side);
    if (of_methods && pane.side == before_side)
      annotator.draw_labels(pane.area.adjusted(0, header_height, 0, 0), pane.side);
    if (of_methods) draw_method_title(painter, session, pane);
    painter.restore();
  }
  if (arrangement != Arrangement::side_by_side && !of_methods) annotator.draw_labels(all, panes.back().side);
  annotator.draw_scale_bar({panes.front().side, arrangement == Arrangement::wipe ? all : panes.front().area,
                            panes.front().to_widget});
  if (arrangement == Arrangement::methods) return;
  if (arrangement == Arrangement::wipe) return draw_wipe(painter, session, panes.back());
  for (const Pane& pane : panes) {
    if (arrangement != Arrangement::after || session.scene().pair) draw_side_title(painter, session, pane);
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
