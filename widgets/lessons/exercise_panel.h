#pragma once

#include <QCheckBox>
#include <algorithm>

#include "widgets/controls/controls.h"
#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// The controls under a lesson's figure. Each shows only where it applies.
class ExercisePanel : public QWidget {
 public:
  /// `on_entry` follows each change, so that the keys can go back to the figure. `own_picture` asks for a
  /// file.
  ExercisePanel(LessonSession& lesson_session, QAction* own_picture, std::function<void()> on_entry);

 private:
  using Applies = std::function<bool(const Exercise&)>;

  using Choices = std::function<QStringList(const Exercise&)>;

  static Choices always(const QStringList& choices);
  static Choices always(const std::vector<std::string>& choices);
  static bool has_picture(const Exercise& exercise) { return exercise.picture != nullptr; }
  static bool has_slices(const Exercise& exercise) {
    return exercise.picture && exercise.picture->slice_count > 1;
  }
  template <class Item>
  static int position_in(const std::vector<Item>& items, const Item& item) {
    return static_cast<int>(std::ranges::find(items, item) - items.begin());
  }

  void add_view_controls();
  void add_picture_controls(QAction* own_picture);
  void add_size_controls();
  void add_number_controls();
  void add_method_row();
  void add_option_row();
  void add_instrument_controls();

  void start_row();
  void place(const QString& title, QWidget* control, const Applies& applies,
             const std::function<void(const Exercise&)>& show);
  void add_field(const QString& title, int letters, const Applies& applies,
                 const std::function<std::string(const Exercise&)>& shown,
                 const std::function<void(Exercise&, const std::string&)>& take);
  void add_tick(const QString& title, const Applies& applies, const Applies& ticked,
                const std::function<void(Exercise&, bool)>& take);
  QComboBox* add_choice(const QString& title, const QString& name, const Choices& choices,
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
