#pragma once

#include <QSortFilterProxyModel>
#include <QTableView>

#include "core/base/table.h"

namespace voxscope {

/// A Table that sorts by the column that is clicked. Until one is, the rows keep their own order.
class TableView : public QTableView {
 public:
  explicit TableView(const QString& name);

  void show_table(Table table);
  /// Draws these columns first, as far as the table has them, so that they need no scrolling.
  void lead_with(const std::vector<std::string>& columns);
  /// With the rows in the order that is shown.
  Table table() const;
  /// Its place in the table that was given.
  int given_row(const QModelIndex& shown) const { return sorted_->mapToSource(shown).row(); }

 private:
  class Model;

  Model* model_;
  QSortFilterProxyModel* sorted_;
};

}  // namespace voxscope
