#include "widgets/controls/table_view.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "widgets/words.h"

namespace voxscope {
namespace {

// A number that the view's edge cuts would read as another. Kept inside, it is whole or ends in an ellipsis.
class InsideTheView : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem inside = option;
    inside.rect.setLeft(std::max(option.rect.left(), 0));
    inside.rect.setRight(
        std::min(option.rect.right(), static_cast<TableView*>(parent())->viewport()->rect().right()));
    QStyledItemDelegate::paint(painter, inside, index);
  }
};

}  // namespace

class TableView::Model : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  const Table& table() const { return table_; }
  void replace(Table table) {
    beginResetModel();
    table_ = std::move(table);
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : table_.rows.size(); }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : table_.columns.size();
  }

  QVariant headerData(int column, Qt::Orientation orientation, int role) const override {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole && !table_.rows.empty()) return data(index(0, column), role);
    if (role != Qt::DisplayRole) return {};
    return sentence(table_.columns[column])
        .replace("Psnr_db", "PSNR dB")
        .replace("Ssim", "SSIM")
        .replace("Rmse", "RMSE")
        .replace("Hd95", "HD95")
        .replace("Assd", "ASSD")
        .replace("_dice", " Dice")
        .replace("Volume_mm3", "mm³")
        .replace("_mm3", " mm³")
        .replace("_percent", " %")
        .replace('_', ' ');
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const Cell& cell = table_.rows[index.row()][index.column()];
    const bool is_text = std::holds_alternative<std::string>(cell);
    if (role == Qt::TextAlignmentRole)
      return QVariant((is_text ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    if (role == Qt::ToolTipRole && is_text) return "<p>" + qt(describe(cell)).toHtmlEscaped() + "</p>";
    if (role != Qt::DisplayRole && role != Qt::UserRole) return {};
    if (const auto* count = std::get_if<Index>(&cell))
      return role == Qt::UserRole ? QVariant(static_cast<double>(*count)) : qt(describe(cell));
    const auto* number = std::get_if<double>(&cell);
    if (number == nullptr) return qt(describe(cell));
    if (role == Qt::UserRole) return std::isnan(*number) ? -INFINITY : *number;
    if (table_.columns[index.column()] == "change_percent")
      return std::abs(*number) < 0.05 ? "0.0" : QString::asprintf("%+.1f", *number);
    return short_number(*number);
  }

 private:
  Table table_;
};

TableView::TableView(const QString& name)
    : model_(new Model(this)), sorted_(new QSortFilterProxyModel(this)) {
  setAccessibleName(name);
  sorted_->setSourceModel(model_);
  sorted_->setSortRole(Qt::UserRole);
  setModel(sorted_);
  setItemDelegate(new InsideTheView(this));
  connect(horizontalScrollBar(), &QScrollBar::valueChanged, viewport(), qOverload<>(&QWidget::update));
  horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
  horizontalHeader()->setSortIndicatorClearable(true);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setResizeContentsPrecision(100);
  horizontalHeader()->setMaximumSectionSize(130);
  setSortingEnabled(true);
  verticalHeader()->hide();
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
  setSelectionBehavior(SelectRows);
  setHorizontalScrollMode(ScrollPerPixel);
  setShowGrid(false);
  setWordWrap(false);
  setTabKeyNavigation(false);
}

void TableView::show_table(Table table) {
  if (table.columns == model_->table().columns && table.rows == model_->table().rows) return;
  model_->replace(std::move(table));
  // Qt would keep room for a sort arrow in every heading, which a narrow panel cannot spare.
  for (int column = 0; column < sorted_->columnCount(); ++column) {
    const int heading =
        fontMetrics().horizontalAdvance(sorted_->headerData(column, Qt::Horizontal).toString());
    // Long names would push the numbers out of sight.
    const int most = model_->table().columns[column] == "name" ? 105 : INT_MAX;
    setColumnWidth(column, std::clamp(sizeHintForColumn(column) + 6, heading + 13, most));
  }
}

void TableView::lead_with(const std::vector<std::string>& columns) {
  const std::vector<std::string>& all = model_->table().columns;
  std::vector<int> order(all.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](int column) { return std::ranges::find(columns, all[column]); });
  for (int place = 0; const int column : order)
    horizontalHeader()->moveSection(horizontalHeader()->visualIndex(column), place++);
}

Table TableView::table() const {
  Table shown{.columns = model_->table().columns};
  for (int row = 0; row < sorted_->rowCount(); ++row)
    shown.rows.push_back(model_->table().rows[sorted_->mapToSource(sorted_->index(row, 0)).row()]);
  return shown;
}

}  // namespace voxscope
