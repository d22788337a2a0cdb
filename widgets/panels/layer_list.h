#pragma once

#include <QLabel>
#include <QListWidget>

#include "widgets/session/session.h"

namespace voxscope {

/// The open layers, topmost first, with their visibility, and what is known about the selected one.
class LayerList : public QWidget {
 public:
  explicit LayerList(Session& session);

 private:
  void refresh();
  void move_selected(int upwards);
  LayerId layer_in(int row) const;

  Session& session_;
  QListWidget* list_;
  QLabel* facts_;
  QLabel* warnings_;
};

}  // namespace voxscope
