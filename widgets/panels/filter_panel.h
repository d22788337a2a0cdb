#pragma once

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>

#include "widgets/panels/filter_search.h"
#include "widgets/panels/step_card.h"

namespace voxscope {

/// The selected layer's stack of filters, and the actions that take its result away.
class FilterPanel : public QWidget {
 public:
  FilterPanel(Session& session, Measurer& measurer, QAction* save, QAction* run_cases, QAction* copy_command);

  void find_filter();
  /// Gives the keyboard to the first value of the last open step.
  void focus_values();
  /// At which nothing has to be scrolled.
  int full_height() const;

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* make_follow_row();
  void refresh();
  void refresh_following();

  Session& session_;
  Measurer& measurer_;
  QLabel* title_;
  QScrollArea* scroller_;
  QVBoxLayout* stack_;
  std::vector<StepCard*> cards_;
  QPushButton* add_;
  FilterSearch* search_;
  QComboBox* follow_ = nullptr;
  std::vector<LayerId> leaders_;
  QWidget* follow_row_;
  QLabel* follow_error_;
};

}  // namespace voxscope
