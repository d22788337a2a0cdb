#include "widgets/charts/profile_chart.h"

#include <QPainter>
#include <cmath>

#include "widgets/charts/line_chart.h"
#include "widgets/units.h"
#include "widgets/words.h"

namespace voxscope {

ProfileChart::ProfileChart(Session& session) : session_(session) {
  setAccessibleName("Profile");
  for (const auto signal : {&Session::scene_changed, &Session::view_changed, &Session::layers_changed}) {
    connect(&session, signal, this, qOverload<>(&QWidget::update));
  }
}

Table ProfileChart::table() const {
  constexpr int intervals = 500;
  Table profile{.columns = {"distance_mm", "before", "after"}};
  const ViewSettings& view = session_.view();
  const ShownLayer* shown = session_.shown_selection();
  if (shown == nullptr || view.line.isNull()) return profile;
  for (int i = 0; i <= intervals; ++i) {
    const double share = static_cast<double>(i) / intervals;
    const Vec3 world =
        session_.scene().planes[view.line_view].unproject(view.line.pointAt(share), session_.scene().cursor);
    std::vector<Cell>& row = profile.rows.emplace_back(1, share * view.line.length());
    for (const ShownImage& image : std::span(shown->sides).first(error_side)) {
      const PicturePtr& picture = image.pictures[view.line_view];
      const std::vector<double> values = picture ? picture->slice.values_at(world) : std::vector<double>{};
      row.push_back(values.empty() || !std::isfinite(values[0]) ? Cell{} : values[0]);
    }
  }
  return profile;
}

void ProfileChart::paintEvent(QPaintEvent* /*event*/) {
  const ShownLayer* shown = session_.shown_selection();
  QPainter painter(this);
  LineChart{.table = table(),
            .names = {qt(session_.side_title(before_side)), qt(session_.side_title(after_side))},
            .end = shown != nullptr
                       ? length_unit(shown->sides[before_side].info()).length(session_.view().line.length())
                       : "",
            .note = "Press L, then drag a line across a slice."}
      .paint(*this, painter);
}

}  // namespace voxscope
