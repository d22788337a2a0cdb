#include "widgets/compare/dump_panel.h"

#include <QHeaderView>
#include <QRegularExpression>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace voxscope {
namespace {

QString error_text(const TensorComparison& row) {
  const double error = row.relative_error;
  return std::isnan(error) ? "–" : qt(text("{:.{}g}", error, error < 0.01 ? 1 : 2));
}

// The ends of msprobe's names are alike, and the list has little room.
QString short_name(const std::string& name) {
  return qt(name)
      .remove(QRegularExpression(R"(\.forward(\.0(?=\.))?)"))
      .replace(".output.", " out ")
      .replace(".input.", " in ")
      .remove(QRegularExpression("^(Module|Functional)\\."));
}

}  // namespace

DumpPanel::DumpPanel(std::function<void(std::size_t)> on_pick)
    : on_pick_(std::move(on_pick)),
      verdict_(make_label("dump verdict", "heading")),
      unpaired_(make_label("unpaired tensors", "warning")),
      reservation_(make_label("dump reservation", "quiet")),
      chart_(new BarChart("Error by layer", [this](std::size_t row) { pick(row); })),
      list_(new QTreeWidget) {
  list_->setAccessibleName("Tensor list");
  list_->setHeaderLabels({"", "Tensor", "Error"});
  list_->setRootIsDecorated(false);
  list_->setUniformRowHeights(true);
  list_->setTextElideMode(Qt::ElideMiddle);
  QHeaderView& header = *list_->header();
  header.setStretchLastSection(false);
  header.setMinimumSectionSize(16);
  header.resizeSection(0, 22);
  header.setSectionResizeMode(1, QHeaderView::Stretch);
  header.resizeSection(2, fontMetrics().horizontalAdvance("0.0008") + 16);
  chart_->setFixedHeight(84);
  QLabel* title = make_label("chart title", "quiet");
  title->setText("Relative error; grey is inherited");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(page_of({verdict_, unpaired_, title, chart_, list_, reservation_}));
  connect(list_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
    show_chart();
    if (item != nullptr) on_pick_(list_->indexOfTopLevelItem(item));
  });
}

void DumpPanel::show_dumps(const QString& verdict, const QString& unpaired, const DumpComparison& found) {
  list_->clear();
  rows_ = found.tensors;
  say(verdict_, verdict);
  say(unpaired_, unpaired);
  say(reservation_, qt(reservation_of(found)));
  const auto first = found.first_mismatch() == nullptr
                         ? rows_.end()
                         : rows_.begin() + (found.first_mismatch() - found.tensors.data());
  for (auto row = rows_.begin(); row != rows_.end(); ++row) {
    auto* item =
        new QTreeWidgetItem(list_, {row == first ? "▶" : (row->match ? "✓" : (row->at_fault ? "✗" : "↓")),
                                    short_name(row->name), error_text(*row)});
    item->setToolTip(1, "<p>" + (qt(row->name) + ": " + message_text(row->verdict)).toHtmlEscaped() + "</p>");
    item->setData(0, Qt::AccessibleTextRole,
                  row == first ? "first mismatch" : (row->match ? "match" : "mismatch"));
    item->setForeground(0, !row->at_fault ? palette().placeholderText() : alarm_colour(palette()));
    QFont type = font();
    type.setBold(row == first);
    for (const int column : {1, 2}) item->setFont(column, type);
  }
  show_chart();
}

void DumpPanel::pick(std::size_t row) {
  QTreeWidgetItem* item = list_->topLevelItem(static_cast<int>(row));
  if (item == list_->currentItem()) return;
  list_->setCurrentItem(item);
  list_->scrollToItem(item, QAbstractItemView::PositionAtCenter);
}

void DumpPanel::show_chart() {
  BarChart::Content content{
      .top = "1",
      .describe = [this](std::size_t i) { return short_name(rows_[i].name) + ": " + error_text(rows_[i]); },
      .note = "No tensor is on both sides."};
  if (list_->currentItem() != nullptr) content.current = list_->indexOfTopLevelItem(list_->currentItem());
  for (const TensorComparison& row : rows_) {
    const double height = row.match && std::isnan(row.relative_error) ? 0 : chart_height(row.relative_error);
    content.bars.push_back({height, row.at_fault, std::min(height, chart_height(row.inherited_error))});
  }
  chart_->show_content(std::move(content));
}

}  // namespace voxscope
