#pragma once

#include <QCheckBox>

#include "widgets/lessons/lesson_session.h"
#include "widgets/panels/controls.h"

namespace voxscope {

/// The controls under a lesson's figure. Each shows only where it applies.
class ExercisePanel : public QWidget {
 public:
  /// `on_entry` follows each change, so that the keys can go back to the figure.
  ExercisePanel(LessonSession& lesson_session, std::function<void()> on_entry);

 private:
  using Applies = std::function<bool(const Exercise&)>;

  void add_array_row();
  void add_method_row(std::size_t method);
  void start_row();
  void place(const QString& title, QWidget* control, const Applies& applies,
             const std::function<void(const Exercise&)>& show);
  void add_field(const QString& title, int letters, const Applies& applies,
                 const std::function<std::string(const Exercise&)>& shown,
                 const std::function<void(Exercise&, const std::string&)>& take);
  void add_tick(const QString& title, const QString& name, const Applies& applies, const Applies& ticked,
                const std::function<void(Exercise&, bool)>& take);
  void add_choice(const QString& title, const QString& name, const QStringList& choices,
                  const Applies& applies, const std::function<int(const Exercise&)>& shown,
                  const std::function<void(Exercise&, int)>& take);
  void edit(const std::function<void(Exercise&)>& change);

  LessonSession& lesson_session_;
  std::function<void()> on_entry_;
  QVBoxLayout* rows_;
  QHBoxLayout* row_ = nullptr;
  QLabel* refusal_;
};

}  // namespace voxscope
