#pragma once

#include "widgets/controls/banner.h"
#include "widgets/lessons/figure_view.h"

namespace voxscope {

/// What the lessons' window reads and writes, with the questions that go with it. The banner says how it
/// went.
class LessonFiles {
 public:
  LessonFiles(QWidget* window, LessonSession& lesson_session, Banner& banner)
      : window_(window), lesson_session_(lesson_session), banner_(banner) {}

  /// A lesson has been opened, under a built-in name or from a file.
  void start_with(const QString& name_or_file);
  /// Where it was last saved. Empty until then.
  const QString& saved_path() const { return saved_path_; }

  /// Returns whether it was saved.
  bool save(bool asks_for_name);
  /// Offers to save unsaved work. False if that is cancelled or fails.
  bool may_discard();

  void use_picture();
  void export_figure(const FigureView& figure);
  void export_slides(bool with_answers);
  /// Of the lesson that is open, or of all that are built in.
  void export_page(bool of_whole_course);

 private:
  QString suggestion(const QString& ending) const;
  bool write(const QString& path, const std::vector<std::string>& endings,
             const std::function<void(const std::string&)>& save);
  /// `work` returns what to tell the user.
  bool attempt(const std::function<QString()>& work);

  QWidget* window_;
  LessonSession& lesson_session_;
  Banner& banner_;
  QString source_;
  QString saved_path_;
};

}  // namespace voxscope
