#pragma once

#include <QLabel>
#include <QListWidget>

#include "widgets/session/session.h"

namespace voxscope {

/// The open layers, topmost first, with their visibility, and what is known about the selected one.
class LayerList : public QWidget {
 public:
  explicit LayerList(Session& session);

  /// Selects the layer whose row is at a point of the screen, if any is.
  void select_at(const QPoint& global);

 private:
  void refresh();
  void take_change(const QListWidgetItem& item);
  void show_menu(const QPoint& global);
  void show_facts();
  LayerId layer_in(int row) const;

  Session& session_;
  QListWidget* list_;
  QLabel* facts_;
  QLabel* notices_;
};

}  // namespace voxscope
