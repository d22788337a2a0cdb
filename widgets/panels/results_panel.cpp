#include "widgets/panels/results_panel.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <QTabBar>

#include "core/base/text.h"
#include "widgets/controls/controls.h"
#include "widgets/panels/plan_page.h"

namespace voxscope {
namespace {

enum Page : int { plan_page, labels_page, statistics_page, profile_page, time_page, scores_page };

// Only the change fits beside a name in a narrow panel, so it comes before the volumes.
Table change_first(Table table) {
  std::ranges::rotate(table.columns.end() - 3, table.columns.end() - 1, table.columns.end());
  for (std::vector<Cell>& row : table.rows) std::ranges::rotate(row.end() - 3, row.end() - 1, row.end());
  return table;
}

}  // namespace

ResultsPanel::ResultsPanel(Session& session, Measurer& measurer)
    : session_(session),
      measurer_(measurer),
      label_note_(make_label("label note", "quiet")),
      labels_(new TableView("Label volumes")),
      statistics_(new StatisticsPage(measurer)),
      profile_(new ProfileChart(session)),
      time_(new TimeChart(session)),
      scores_(new ScorePage(session)) {
  tabBar()->setAccessibleName("Results");
  tabBar()->setDrawBase(false);
  auto* scroller = new QScrollArea;
  scroller->setFocusPolicy(Qt::NoFocus);
  scroller->setWidget(page_of({new PlanPage(session, measurer)}));
  scroller->setWidgetResizable(true);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  addTab(scroller, "Plan");
  addTab(page_of({label_note_, labels_}), "Labels");
  addTab(statistics_, "Statistics");
  addTab(page_of({profile_}), "Profile");
  addTab(page_of({time_}), "Time");
  addTab(scores_, "Scores");
  setTabVisible(scores_page, false);

  connect(this, &QTabWidget::currentChanged, this,
          [this](int page) { measurer_.want_statistics(page == statistics_page); });
  connect(&session, &Session::view_changed, this, [this] {
    if (session_.view().drawing_line) setCurrentIndex(profile_page);
    const bool scores = session_.view().scored.has_value();
    if (scores == isTabVisible(scores_page)) return;
    setTabVisible(scores_page, scores);
    setCurrentIndex(scores ? scores_page : plan_page);
  });
  connect(&session, &Session::layers_changed, this,
          [this, last = static_cast<const FilterSpec*>(nullptr)] mutable {
            const Layer* layer = session_.selected();
            const FilterSpec* now =
                layer != nullptr && !layer->steps.empty() ? layer->steps.back().filter : nullptr;
            if (std::exchange(last, now) != now && now != nullptr && now->role == FilterRole::measure)
              setCurrentIndex(statistics_page);
          });
  measurer.on_change([this] { refresh(); });
  refresh();
}

Table ResultsPanel::table() const {
  if (currentIndex() == time_page) return time_->table();
  if (currentIndex() == profile_page) return profile_->table();
  if (currentIndex() == scores_page) return scores_->table();
  return currentIndex() == statistics_page ? statistics_->table() : labels_->table();
}

void ResultsPanel::refresh() {
  const bool has_labels = std::ranges::any_of(session_.scene().layers, &ShownLayer::has_labels);
  for (const auto& [page, wanted] :
       {std::pair{labels_page, has_labels}, {time_page, time_series(session_) != nullptr}}) {
    if (isTabVisible(page) == wanted) continue;
    if (currentIndex() == page) setCurrentIndex(plan_page);
    setTabVisible(page, wanted);
  }
  refresh_labels();
}

void ResultsPanel::refresh_labels() {
  const ShownLayer* chosen = nullptr;
  for (const ShownLayer& shown : session_.scene().layers) {
    if (shown.sides[after_side].paint.labels && (chosen == nullptr || &shown == session_.shown_selection()))
      chosen = &shown;
  }
  const auto report = measurer_.reports().find(chosen != nullptr ? chosen->layer().id : no_layer);
  if (report == measurer_.reports().end()) {
    label_note_->setText(chosen != nullptr && measurer_.busy()
                             ? "Measuring…"
                             : "Resample a label map to see how each label's volume changes.");
    return labels_->show_table({});
  }
  const Notices lost = lost_labels_notice(report->second);
  label_note_->setText(
      qt(chosen->layer().name() + ": " + (lost.empty() ? "no label is lost" : lost[0].text)));
  labels_->show_table(with_label_names(change_first(label_table(report->second)), chosen->layer()));
}

}  // namespace voxscope
