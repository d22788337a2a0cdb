#pragma once

#include <QTimer>

#include "app/library/lessons.h"

namespace voxscope {

/// A player in the window, whose pictures turn by themselves and whose lesson can be rewritten.
class LessonSession : public LessonPlayer {
 public:
  explicit LessonSession(Lesson lesson);

  /// Opens it as work that needs no saving.
  void start(Lesson lesson);

  /// While a lesson is edited, no result is hidden.
  bool is_editing() const { return !hides_answers(); }
  void set_editing(bool editing);
  /// For the words. The steps keep their number and their figures.
  void rewrite(const std::function<void(Lesson&)>& change);
  /// Whether the board is being edited into something that its step does not hold.
  bool has_new_figure() const { return is_editing() && board().exercise != step().exercise; }
  void keep_figure();
  /// With the board's figure, after the current step.
  void add_step();
  void move_step(int places);
  void remove_step();

  bool has_unsaved_work() const { return lesson() != saved_ || has_new_figure(); }
  void mark_saved();
  void discard_work() { open(saved_); }

  bool large_type() const { return large_type_; }
  void set_large_type(bool large);

 private:
  Lesson saved_;
  bool large_type_ = false;
  QTimer turner_;
};

}  // namespace voxscope
