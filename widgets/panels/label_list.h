#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QTableView>

#include "widgets/session/measurer.h"

namespace voxscope {

/// The labels of the selected layer, each with its colour, its volume and whether it is drawn. Clicking one
/// goes there. Hidden unless that layer holds labels.
class LabelList : public QWidget {
 public:
  LabelList(Session& session, Measurer& measurer);

 private:
  class Model;

  void refresh();
  void show_menu(const QPoint& at);
  void choose(const std::function<void(LabelChoice&)>& change);
  /// Those that the search leaves.
  std::set<double> found_labels() const;

  Session& session_;
  Measurer& measurer_;
  Model* model_;
  QSortFilterProxyModel* found_;
  QLineEdit* search_;
  QTableView* list_;
  QLabel* note_;
  bool ticked_ = false;
};

}  // namespace voxscope
