#pragma once

#include <QImage>
#include <QTest>
#include <functional>
#include <memory>

#include "app/gui/main_window.h"

class QSlider;

namespace voxscope::testing {

/// Makes the QApplication, with settings of its own that last as long as the process.
void start_application();

/// Works the real window as a user does: by finding controls by their accessible names, and sending them
/// events.
class Driver {
 public:
  /// At 1366 x 768, with fresh settings unless `remember` is set.
  explicit Driver(bool remember = false);

  gui::MainWindow& window() const { return *window_; }
  Session& session() const { return window_->session(); }
  /// With a new window.
  void restart(const Limits& limits, bool remember = false);
  void close_window() { window_.reset(); }

  /// Visible controls with this accessible or object name.
  QList<QWidget*> all(const QString& name, QWidget* within = nullptr) const;
  /// Throws if there is none.
  QWidget* find(const QString& name, QWidget* within = nullptr) const;
  /// Of a label. Empty if it is hidden.
  QString text(const QString& name) const;
  QAction* action(const QString& name) const;

  /// Each throws if it takes a minute, which is a hang.
  void wait_for(const std::function<bool()>& condition) const;
  void wait_for_scene() const;
  void wait_until_idle() const;
  /// Returns once the keys go to this window.
  void activate(QWidget* window) const;

  void drop(const std::vector<std::filesystem::path>& files) const;
  void type(const QString& field, const QString& words, QWidget* within = nullptr) const;
  void choose(const QString& box, const QString& item, QWidget* within = nullptr) const;
  void click(const QString& button, QWidget* within = nullptr) const;
  /// In the workbench, unless another window is given.
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}, QWidget* window = nullptr) const;
  void select_layer(const QString& name) const;
  /// Types a name into the search for filters, and takes the first that is found.
  void add_filter(const QString& typed) const;
  /// Follows the nth link of a label with the keys.
  void follow_link(const QString& label, int nth = 0) const;
  /// Takes an item of the menu that is open, and of its submenus in turn.
  void pick_from_menu(const QStringList& titles) const;
  void show_page(const QString& title) const;
  static void move(QWidget* widget, QPointF to, Qt::MouseButtons held = {},
                   Qt::KeyboardModifiers modifiers = {});
  static void drag(QWidget* widget, QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton,
                   Qt::KeyboardModifiers modifiers = {});
  static void wheel(QWidget* widget, int notches, Qt::KeyboardModifiers modifiers = {});
  static QPoint handle_of(const QSlider& slider);

  /// Calls `reply` on each of the next dialogs in turn, once it is open.
  void answer(std::vector<std::function<void(QWidget*)>> replies) const;
  /// A reply for a file dialog, and one for a message box.
  static std::function<void(QWidget*)> with_file(const std::filesystem::path& file);
  static std::function<void(QWidget*)> with_button(const QString& title);

  QWidget* view(ViewIndex index) const;
  /// The pixel of a view, in its last pane unless one is given, that shows a world position.
  QPoint pixel_of(ViewIndex index, const Vec3& world, int pane = -1) const;
  /// What VTK drew in a view, without the annotations.
  QImage canvas(ViewIndex index) const;

 private:
  std::unique_ptr<gui::MainWindow> window_;
};

}  // namespace voxscope::testing
