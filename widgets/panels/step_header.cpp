#include "widgets/panels/step_header.h"

#include <QPainter>
#include <algorithm>
#include <filesystem>

#include "core/base/text.h"
#include "widgets/controls/controls.h"
#include "widgets/controls/number_editor.h"

namespace voxscope {
namespace {

// The use that the step's choices and ranks are those of, whatever its sizes.
const Use* use_of(const Step& step) {
  const auto fits = [&](const auto& entry) {
    const Value& value = step.settings.value(entry.first);
    return value == entry.second ||
           (std::holds_alternative<Numbers>(value) && value.index() == entry.second.index());
  };
  const auto found = std::ranges::find_if(
      step.filter->uses, [&](const Use& use) { return std::ranges::all_of(use.settings.values, fits); });
  return found == step.filter->uses.end() ? nullptr : &*found;
}

QString setting_text(const Parameter& parameter, const Value& value, const ImageInfo& input,
                     const QString& title) {
  const QString label = qt(parameter.label).toLower();
  if (const auto* on = std::get_if<bool>(&value)) return *on ? label : "no " + label;
  if (const auto* image = std::get_if<ImageArgument>(&value))
    return label + ' ' + qt(std::filesystem::path(image->path).filename());
  if (const auto* chain = std::get_if<Transforms>(&value))
    return chain->size() == 1 ? "1 transform" : QString("%1 transforms").arg(chain->size());
  const bool speaks_for_itself = parameter.unit == "mm"
                                     ? !parameter.group.empty()
                                     : parameter.name.ends_with("method") || label == title.toLower();
  return (speaks_for_itself ? "" : label + ' ') + value_with_unit(parameter, value, input);
}

// What differs from the defaults.
QString summary_of(const Step& step, const Use* use, const QString& title, const ImageInfo& input,
                   const Outcome* outcome) {
  if (!step.enabled) return "off";
  if (step.filter->keeps_box && outcome != nullptr)
    return "to " + with_times(describe_size(outcome->image->info().size));
  QStringList parts;
  for (const Parameter& parameter : step.filter->parameters) {
    const Value& value = step.settings.value(parameter.name);
    const bool in_title =
        use != nullptr && use->settings.has(parameter.name) && !std::holds_alternative<Numbers>(value);
    const bool telling = value != parameter.default_value || step.filter->parameters.size() == 1;
    if (value != Value{} && telling && !in_title && (!parameter.applies || parameter.applies(step.settings)))
      parts << setting_text(parameter, value, input, title);
  }
  return parts.empty() && outcome != nullptr ? qt(outcome->method) : parts.join(", ");
}

}  // namespace

StepHeader::StepHeader() {
  setAccessibleName("Expand step");
  setCheckable(true);
  setCursor(Qt::PointingHandCursor);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void StepHeader::show_step(const Step& step, const ImageInfo& input, const Outcome* outcome) {
  const Use* use = use_of(step);
  title_ = qt(use != nullptr ? use->title : step.filter->title);
  summary_ = summary_of(step, use, title_, input, outcome);
  setAccessibleDescription(title_ + ": " + summary_);
  set_plain_tooltip(this, isChecked() ? qt(step.filter->summary + ". " + step.filter->description)
                                      : accessibleDescription());
  update();
}

QSize StepHeader::sizeHint() const {
  return {80, fontMetrics().height() + 8};
}

void StepHeader::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const QColor quiet = palette().placeholderText().color();
  const QPointF middle(6, height() / 2.0);
  painter.setPen(QPen(hasFocus() ? palette().accent().color() : quiet, 1.5));
  painter.drawPolyline(
      (isChecked() ? QPolygonF{{-4, -2}, {0, 2}, {4, -2}} : QPolygonF{{-2, -4}, {2, 0}, {-2, 4}})
          .translated(middle));
  QFont bold = font();
  bold.setBold(true);
  bold.setUnderline(hasFocus());
  painter.setFont(bold);
  painter.setPen(palette().windowText().color());
  QRect room = rect().adjusted(16, 0, 0, 0);
  const QString title = painter.fontMetrics().elidedText(title_, Qt::ElideRight, room.width());
  painter.drawText(room, Qt::AlignVCenter, title);
  if (isChecked()) return;
  room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(title) + 8);
  painter.setFont(font());
  painter.setPen(quiet);
  painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                   fontMetrics().elidedText(summary_, Qt::ElideRight, room.width()));
}

}  // namespace voxscope
