#include "widgets/panels/statistics_page.h"

#include <QBoxLayout>

#include "widgets/views/overlay.h"

namespace voxscope {
namespace {

// A single row reads better as a column.
Table upright(const Table& table) {
  if (table.rows.size() != 1) return table;
  Table turned{.columns = {"measure", "value"}};
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    turned.rows.push_back({table.columns[i], table.rows[0][i]});
  return turned;
}

}  // namespace

StatisticsPage::StatisticsPage(Measurer& measurer)
    : measurer_(measurer),
      note_(make_label("statistics note", "quiet")),
      form_(make_choice("Statistics as", {"Table", "Histogram"},
                        [this](int form) { measurer_.want_histograms(form == 1); })),
      warning_(make_label("statistics warning", "warning")),
      table_(new TableView("Statistics")),
      chart_(new Overlay(this, [this](QPainter& painter) { curves_.paint(*chart_, painter); })) {
  form_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  set_plain_tooltip(
      form_, "The histogram is cumulative: the percentage of each structure that has at least a value.");
  chart_->setObjectName("Cumulative histogram");
  QWidget* page = page_of({make_row({note_, form_}), warning_, table_, chart_});
  static_cast<QBoxLayout*>(page->layout())->setStretchFactor(table_, 1);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(page);
  measurer.on_change([this] { refresh(); });
  refresh();
}

Table StatisticsPage::table() const {
  return chart_->isVisible() ? curves_.table : table_->table();
}

void StatisticsPage::refresh() {
  const ShownStatistics& shown = measurer_.statistics();
  note_->setText(shown.note.empty() && measurer_.busy() ? "Measuring…" : message_text(shown.note));
  say(warning_, sentence(join(warnings_in(shown.notices), "\n")));
  if (!shown.note.empty()) form_->setVisible(shown.has_structures);
  const bool draws = !form_->isHidden() && form_->currentIndex() == 1;
  table_->setVisible(!draws);
  chart_->setVisible(draws);
  table_->show_table(upright(shown.table));
  table_->lead_with({"frame", std::ranges::contains(shown.table.columns, "name") ? "name" : "label", "mean",
                     "max", "volume_mm3", "std"});
  const Table& curves = shown.histograms;
  curves_ = {.table = curves,
             .note = shown.note.empty() ? "" : "There is no structure to draw, or too many."};
  if (!curves.rows.empty()) {
    for (const std::string& name : curves.columns | std::views::drop(1)) curves_.names << qt(name);
    for (const auto& [red, green, blue, alpha] : shown.colours)
      curves_.colours << QColor(red, green, blue, alpha);
    curves_.start = short_number(std::get<double>(curves.rows.front()[0]));
    curves_.end = short_number(std::get<double>(curves.rows.back()[0])) + ' ' + qt(shown.unit);
  }
  chart_->update();
}

}  // namespace voxscope
