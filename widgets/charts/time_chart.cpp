#include "widgets/charts/time_chart.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <ranges>

#include "app/library/scene.h"
#include "core/base/text.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

QString region_name(const ShownLayer& labels, const Vec3& world) {
  for (const PicturePtr& picture : labels.sides[after_side].pictures) {
    const std::vector<double> values = picture ? picture->slice.values_at(world) : std::vector<double>{};
    if (values.empty()) continue;
    const std::string name = labels.layer().label_name(values[0]);
    return name.empty() ? "Mean of label " + short_number(values[0]) : "Mean of " + qt(name);
  }
  return "Mean of the region";
}

}  // namespace

const ShownLayer* time_series(const Session& session) {
  const auto has_frames = [](const ShownLayer& shown) {
    return shown.sides[after_side].info().frames > 1 && !shown.layer().is_array;
  };
  if (const ShownLayer* selected = session.shown_selection(); selected != nullptr && has_frames(*selected))
    return selected;
  for (const ShownLayer& shown : std::views::reverse(session.scene().layers)) {
    if (shown.layer().display.visible && has_frames(shown)) return &shown;
  }
  return nullptr;
}

TimeChart::TimeChart(Session& session)
    : session_(session), worker_(session.error_handler(), session.resources(), Worker::Priority::background) {
  setAccessibleName("Time course");
  chart_.note = "The crosshair is on no value of the series.";
  for (const auto signal : {&Session::scene_changed, &Session::layers_changed})
    connect(&session, signal, this, [this] { refresh(); });
}

void TimeChart::refresh() {
  const ShownLayer* series = time_series(session_);
  if (series == nullptr || !isVisible()) return;
  const Scene& scene = session_.scene();
  const ShownLayer* labels =
      scene.topmost(true, session_.selected() != nullptr ? session_.selected()->id : no_layer);
  const ImageInfo& info = series->result.image()->info();
  chart_.marked_row = std::min(series->layer().display.frame, info.frames - 1);
  update();
  const std::string key =
      text("{} {} {} {}", series->result.image()->id(), series->layer().display.channel,
           labels != nullptr ? labels->result.image()->id() : -1, join(shown_voxel(info, scene.cursor), " "));
  if (std::exchange(key_, key) == key) return;
  const QStringList names{"Voxel", labels != nullptr ? region_name(*labels, scene.cursor) : ""};
  const QString end = info.frame_step > 0 ? short_number((info.frames - 1) * info.frame_step) + " s"
                                          : QString("frame %1").arg(info.frames - 1);
  constexpr int patience_ms = 250;
  worker_.replace(
      "Reading the frames",
      [=, this, values = series->result,
       regions = labels != nullptr ? std::optional(labels->result) : std::nullopt, world = scene.cursor,
       evaluator = session_.evaluator()](const Context& context) {
        return [=, this,
                course = time_course(values, regions ? &*regions : nullptr, world, *evaluator, context)] {
          chart_ = {course, names, end, chart_.marked_row, chart_.note};
          setAccessibleDescription(names.first(course.columns.size() - 1).join(", "));
          update();
        };
      },
      patience_ms);
}

void TimeChart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  plot_ = chart_.paint(*this, painter);
}

void TimeChart::showEvent(QShowEvent* /*event*/) {
  refresh();
}

void TimeChart::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void TimeChart::mouseMoveEvent(QMouseEvent* event) {
  const ShownLayer* series = time_series(session_);
  if (series == nullptr || plot_.isEmpty()) return;
  const double share = std::clamp((event->position().x() - plot_.left()) / plot_.width(), 0.0, 1.0);
  const Index frame = std::llround(share * (series->result.image()->info().frames - 1));
  session_.edit_layer(
      series->layer().id, "Change frame", [&](Layer& layer) { layer.display.frame = frame; },
      Document::Edit::gesture);
}

void TimeChart::mouseReleaseEvent(QMouseEvent* /*event*/) {
  session_.end_gesture();
}

}  // namespace voxscope
