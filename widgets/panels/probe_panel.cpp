#include "widgets/panels/probe_panel.h"

#include <QPainter>
#include <ranges>

#include "core/data/text.h"
#include "widgets/panels/controls.h"
#include "widgets/views/annotations.h"

namespace voxscope {
namespace {

std::string position_text(const Vec3& world, bool oriented) {
  if (!oriented) return text("{:.1f}, {:.1f}, {:.1f}", world[0], world[1], world[2]);
  std::vector<std::string> parts;
  for (int axis = 0; axis < 3; ++axis)
    parts.push_back(text("{} {:.1f}", patient_side(axis, world[axis] >= 0), std::abs(world[axis])));
  return join(parts, "  ") + " mm";
}

}  // namespace

ProbePanel::ProbePanel(Session& session) : session_(session) {
  setAccessibleName("Probe");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  for (const auto signal : {&Session::frame_changed, &Session::probe_moved, &Session::view_changed})
    connect(&session, signal, this, [this] { refresh(); });
}

QSize ProbePanel::sizeHint() const {
  return {200, static_cast<int>(lines_.size()) * (fontMetrics().height() + 2)};
}

void ProbePanel::refresh() {
  const std::size_t count = lines_.size();
  lines_.clear();
  const auto& layers = session_.frame().layers;
  const ProbePoint point = session_.probe_point();
  if (!layers.empty())
    lines_.push_back(
        {"Position", qt(position_text(point.world, layers.front().sides[point.side].info().oriented))});
  for (const ShownLayer& shown : std::views::reverse(layers)) {
    if (shown.layer().display.visible) add_layer(shown, point);
  }
  QStringList spoken;
  for (const Line& line : lines_) spoken << line.left + ' ' + line.right;
  setAccessibleDescription(spoken.join('\n'));
  if (lines_.size() != count) updateGeometry();
  update();
}

void ProbePanel::add_layer(const ShownLayer& shown, const ProbePoint& point) {
  const ShownImage& image = shown.sides[point.side];
  const PicturePtr& picture = image.pictures[point.view];
  const std::vector<double> values = picture ? picture->slice.values_at(point.world) : std::vector<double>{};
  Index3 voxel = nearest_voxel(image.info().geometry, point.world);
  if (picture && picture->slice.of_voxels &&
      image.info().size[axis_across(image.info().geometry, picture->slice.geometry.axes[2])] == 1) {
    voxel[axis_across(image.info().geometry, picture->slice.geometry.axes[2])] = 0;
  }
  const bool inside = !values.empty() && contains(image.info(), voxel);
  lines_.push_back({qt(shown.layer().name()), inside ? qt("[" + join(voxel, ", ") + "]") : "", true});
  Line reading{inside ? value_text(values, image.info().dtype) : "outside"};
  if (inside && image.paint.labels) {
    reading.left = (reading.left + ' ' + qt(shown.layer().label_name(values[0]))).trimmed();
    const Rgba colour = label_colours()[label_entry(values[0])];
    if (colour[3] > 0) reading.swatch = QColor(colour[0], colour[1], colour[2]);
  }
  lines_.push_back(reading);
}

void ProbePanel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QFontMetrics metrics = fontMetrics();
  QRect row(0, 0, width(), metrics.height() + 2);
  for (const Line& line : lines_) {
    painter.setPen(palette().color(line.quiet ? QPalette::PlaceholderText : QPalette::WindowText));
    const int indent = line.swatch.isValid() ? 16 : 0;
    if (indent > 0) painter.fillRect(QRect(0, row.center().y() - 5, 10, 10), line.swatch);
    const int room = width() - indent - metrics.horizontalAdvance(line.right) - 8;
    painter.drawText(row.adjusted(indent, 0, 0, 0), Qt::AlignLeft | Qt::TextSingleLine,
                     metrics.elidedText(line.left, Qt::ElideMiddle, room));
    painter.drawText(row, Qt::AlignRight, line.right);
    row.translate(0, row.height());
  }
}

}  // namespace voxscope
