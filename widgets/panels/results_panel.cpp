#include "widgets/panels/results_panel.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <QTabBar>

#include "core/base/text.h"
#include "widgets/panels/controls.h"

namespace voxscope {
namespace {

enum Page : int { plan_page, labels_page, statistics_page, profile_page };

std::string change(const std::string& before, const std::string& after) {
  return before == after ? after : before + " → " + after;
}

std::string methods_of(const LayerResult& result) {
  std::vector<std::string> methods;
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.method.empty()) continue;
    methods.push_back(outcome.method + (outcome.device == "cpu"
                                            ? ""
                                            : " [" + device_title(outcome.device).toStdString() + "]"));
  }
  return methods.empty() ? "unchanged" : join(methods, "; ");
}

QString plan_of(const ShownLayer& shown, const Report* report) {
  QString html = "<p><b>" + qt(shown.layer().name()).toHtmlEscaped() + "</b>";
  const auto line = [&](const QString& words) { html += "<br>" + words.toHtmlEscaped(); };
  if (!shown.result.error.empty())
    return html + "<br>No result: " + message_text(shown.result.error).toHtmlEscaped() + "</p>";
  const ImageInfo& before = shown.sides[before_side].info();
  const ImageInfo& after = shown.sides[after_side].info();
  line(with_times(change(describe_size(before.size), describe_size(after.size))));
  line(with_times(change(describe_spacing(before), describe_spacing(after))));
  line(qt(text("{}, {}", change(name(before.dtype), name(after.dtype)),
               change(byte_count(before.byte_size()), byte_count(after.byte_size())))));
  line(sentence(methods_of(shown.result)));
  std::vector<std::string> warnings;
  for (const Outcome& outcome : shown.result.outcomes) warnings.append_range(outcome.warnings);
  if (report != nullptr) {
    line(sentence(summary_of(*report)));
    warnings.push_back(lost_labels_warning(*report));
  }
  for (const std::string& warning : warnings) {
    if (!warning.empty()) html += "<br><b>⚠ " + sentence(warning).toHtmlEscaped() + "</b>";
  }
  return html + "</p>";
}

// Only the change fits beside a name in a narrow panel, so it comes before the volumes.
Table change_first(Table table) {
  std::ranges::rotate(table.columns.end() - 3, table.columns.end() - 1, table.columns.end());
  for (std::vector<Cell>& row : table.rows) std::ranges::rotate(row.end() - 3, row.end() - 1, row.end());
  return table;
}

// A single row reads better as a column.
Table upright(const Table& table) {
  if (table.rows.size() != 1) return table;
  Table turned{.columns = {"measure", "value"}};
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    turned.rows.push_back({table.columns[i], table.rows[0][i]});
  return turned;
}

}  // namespace

ResultsPanel::ResultsPanel(Session& session, Measurer& measurer)
    : session_(session),
      measurer_(measurer),
      plan_(make_label("plan")),
      label_note_(make_label("label note", "quiet")),
      labels_(new TableView("Label volumes")),
      statistics_note_(make_label("statistics note", "quiet")),
      statistics_(new TableView("Statistics")),
      profile_(new ProfileChart(session)) {
  tabBar()->setAccessibleName("Results");
  tabBar()->setDrawBase(false);
  plan_->setTextFormat(Qt::RichText);
  plan_->setAlignment(Qt::AlignTop);
  auto* scroller = new QScrollArea;
  scroller->setAccessibleName("Plan");
  scroller->setWidget(page_of({plan_}));
  scroller->setWidgetResizable(true);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  addTab(scroller, "Plan");
  addTab(page_of({label_note_, labels_}), "Labels");
  addTab(page_of({statistics_note_, statistics_}), "Statistics");
  addTab(page_of({profile_}), "Profile");

  connect(this, &QTabWidget::currentChanged, this,
          [this](int page) { measurer_.want_statistics(page == statistics_page); });
  connect(&session, &Session::view_changed, this, [this] {
    if (session_.view().drawing_line) setCurrentIndex(profile_page);
  });
  connect(&session, &Session::layers_changed, this, [this, steps = std::size_t{0}] mutable {
    const Layer* layer = session_.selected();
    const bool grew = layer != nullptr && std::exchange(steps, layer->steps.size()) < layer->steps.size();
    if (grew && layer->steps.back().filter->role == FilterRole::measure) setCurrentIndex(statistics_page);
  });
  measurer.on_change([this] { refresh(); });
  refresh();
}

Table ResultsPanel::table() const {
  if (currentIndex() == profile_page) return profile_->table();
  return (currentIndex() == statistics_page ? statistics_ : labels_)->table();
}

void ResultsPanel::refresh() {
  QString plan;
  for (const ShownLayer& shown : session_.frame().layers) {
    const auto report = measurer_.reports().find(shown.layer().id);
    plan += plan_of(shown, report == measurer_.reports().end() ? nullptr : &report->second);
  }
  plan_->setText(plan);
  refresh_labels();
  statistics_note_->setText(measurer_.statistics_note().empty() && session_.selected() != nullptr
                                ? "Measuring…"
                                : message_text(measurer_.statistics_note()));
  statistics_->show_table(upright(measurer_.statistics().value_or(Table{})));
}

void ResultsPanel::refresh_labels() {
  const ShownLayer* chosen = nullptr;
  for (const ShownLayer& shown : session_.frame().layers) {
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
  const std::string lost = lost_labels_warning(report->second);
  label_note_->setText(qt(chosen->layer().name() + ": " + (lost.empty() ? "no label is lost" : lost)));
  labels_->show_table(with_label_names(change_first(label_table(report->second)), chosen->layer()));
}

}  // namespace voxscope
