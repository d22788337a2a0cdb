#include "widgets/panels/probe_panel.h"

#include <QPainter>
#include <cstring>
#include <ranges>

#include "app/library/comparing/comparing.h"
#include "core/base/text.h"
#include "widgets/units.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

std::string position_text(Vec3 world, const ImageInfo& info) {
  const LengthUnit unit = length_unit(info);
  world = unit.per_mm * world;
  const int decimals =
      unit.per_mm * std::ranges::min(info.geometry.spacing()) < 0.2 && unit.name != "px" ? 2 : 1;
  std::vector<std::string> parts;
  for (int axis = 0; axis < (info.oriented || info.size[2] > 1 ? 3 : 2); ++axis) {
    parts.push_back(info.oriented ? text("{} {:.{}f}", patient_side(axis, world[axis] >= 0),
                                         std::abs(world[axis]), decimals)
                                  : text("{:.{}f}", world[axis], decimals));
  }
  return join(parts, info.oriented ? "  " : ", ") + ' ' + unit.name.toStdString();
}

// For a tensor, as PyTorch indexes it.
std::string voxel_text(const ImageInfo& info, const Display& display, const Index3& voxel, bool as_array) {
  if (!as_array) return index_text(voxel, info.size[2] > 1 ? 3 : 2);
  return array_index(info, {std::min(display.frame, info.frames - 1),
                            std::min(display.channel, info.channels - 1), voxel[2], voxel[1], voxel[0]});
}

// A float's sign, exponent and fraction. Sixty-four would not fit, so those are in hexadecimal.
QString bits_text(const Tensor& element) {
  const DType dtype = element.dtype();
  const Index count = 8 * size_of(dtype);
  std::uint64_t bits = 0;
  std::memcpy(&bits, element.address(), size_of(dtype));
  if (count == 64) return qt(text("0x{:016x}", bits));
  const QString digits = QString::number(bits, 2).rightJustified(count, '0');
  return is_floating(dtype) ? QString(digits).insert(dtype == DType::float16 ? 6 : 9, ' ').insert(1, ' ')
                            : digits;
}

}  // namespace

ProbePanel::ProbePanel(Session& session) : session_(session) {
  setAccessibleName("Probe");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  for (const auto signal : {&Session::scene_changed, &Session::probe_moved, &Session::view_changed})
    connect(&session, signal, this, [this] { refresh(); });
}

QSize ProbePanel::sizeHint() const {
  return {200, static_cast<int>(lines_.size()) * (fontMetrics().height() + 2)};
}

void ProbePanel::refresh() {
  const std::size_t count = lines_.size();
  lines_.clear();
  const auto& layers = session_.scene().layers;
  const ProbePoint point = session_.probe_point();
  if (!layers.empty())
    lines_.push_back(
        {"Position", qt(position_text(point.world, session_.scene().base().on(point.side).info()))});
  for (const ShownLayer& shown : std::views::reverse(layers)) {
    if (session_.scene().shows(shown.layer()))
      (session_.scene().pair ? add_pair(shown, point) : add_layer(shown, point));
  }
  QStringList spoken;
  for (const Line& line : lines_) spoken << line.left + ' ' + line.right;
  setAccessibleDescription(spoken.join('\n'));
  if (lines_.size() != count) updateGeometry();
  update();
}

void ProbePanel::add_layer(const ShownLayer& shown, const ProbePoint& point) {
  const ShownImage& image = shown.on(point.side);
  const PicturePtr& picture = image.pictures[point.view];
  const std::vector<double> values = picture ? picture->slice.values_at(point.world) : std::vector<double>{};
  Index3 voxel = nearest_voxel(image.info().geometry, point.world);
  if (picture && picture->slice.of_voxels &&
      image.info().size[axis_across(image.info().geometry, picture->slice.geometry.axes[2])] == 1) {
    voxel[axis_across(image.info().geometry, picture->slice.geometry.axes[2])] = 0;
  }
  const bool inside = !values.empty() && contains(image.info(), voxel);
  lines_.push_back(
      {qt(shown.layer().name()),
       inside ? qt(voxel_text(image.info(), shown.layer().display, voxel, is_network_tensor(image.info())))
              : "",
       true});
  Line reading{inside ? value_text(values, image.info().dtype, 7) : "outside"};
  if (inside && image.paint.labels) {
    reading.left = (reading.left + ' ' + qt(shown.layer().label_name(values[0]))).trimmed();
    const Rgba colour = image.paint.palette[label_entry(values[0])];
    if (colour[3] > 0) reading.swatch = QColor(colour[0], colour[1], colour[2]);
  } else if (inside) {
    reading.left = (reading.left + ' ' + qt(image.info().meaning.unit)).trimmed();
  }
  lines_.push_back(reading);
}

void ProbePanel::add_pair(const ShownLayer& shown, const ProbePoint& point) {
  const ImageInfo& info = shown.sides[after_side].info();
  std::vector<std::string> axes;
  for (const int axis : array_axes_of(info)) axes.push_back(axis_title(info, axis));
  lines_.front() = {
      is_network_tensor(info) ? qt(join(axes, ", ")) : (is_array(info) ? "Index" : "Voxel"),
      qt(voxel_text(info, shown.layer().display, nearest_voxel(info.geometry, point.world), is_array(info)))};
  for (const Side side : {after_side, before_side, error_side}) {
    const PicturePtr& picture = shown.sides[side].pictures[point.view];
    const Tensor cell = picture ? picture->slice.cell_at(point.world) : Tensor();
    const DType dtype = shown.sides[side].info().dtype;
    if (side == error_side && !session_.scene().has_error) continue;
    Line value{qt(session_.side_title(side)), "outside"};
    Line bits{.quiet = true, .small = true};
    if (cell) {
      const Index channel = std::min(shown.layer().display.channel, cell.extent(0) - 1);
      const Tensor element = cell.slice(0, {channel, channel + 1});
      // A slanted slice holds doubles, which give the same element back.
      const Tensor exact =
          element.dtype() == dtype ? element.contiguous() : Tensor::of(dtype, {1}, element.values());
      value.right = qt(describe_value(ExactNumber::at(dtype, exact.address()), dtype));
      bits.right = bits_text(exact);
    }
    lines_.push_back(value);
    if (side != error_side) lines_.push_back(bits);
  }
}

void ProbePanel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QFontMetrics metrics = fontMetrics();
  QRect row(0, 0, width(), metrics.height() + 2);
  for (const Line& line : lines_) {
    painter.setPen(palette().color(line.quiet ? QPalette::PlaceholderText : QPalette::WindowText));
    QFont type = font();
    if (line.small) type.setPixelSize(std::min(12, width() / 21));
    painter.setFont(type);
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
