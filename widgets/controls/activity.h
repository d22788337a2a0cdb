#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QTimer>

#include "widgets/session/worker.h"

namespace voxscope {

/// Shows the first of some workers that has been busy for more than a moment, with its progress and Cancel.
class Activity : public QWidget {
 public:
  Activity(std::vector<Worker*> workers, std::function<void(const std::string& title)> on_cancel);

 private:
  void refresh();

  std::vector<Worker*> workers_;
  Worker* shown_ = nullptr;
  QLabel* title_;
  QProgressBar* bar_;
  QTimer poll_;
};

}  // namespace voxscope
