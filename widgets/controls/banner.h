#pragma once

#include <QFrame>
#include <QLabel>

namespace voxscope {

/// A message above the views that stays until it is dismissed, and never blocks the work.
class Banner : public QFrame {
 public:
  enum class Tone { notice, problem };

  Banner();

  /// `actions` become buttons.
  void show_message(const QString& words, Tone tone, const QList<QAction*>& actions = {});
  /// The message, while it is showing and is a problem.
  QString problem() const;

 private:
  QLabel* message_;
  QWidget* buttons_;
};

}  // namespace voxscope
