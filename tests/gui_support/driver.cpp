#include "tests/gui_support/driver.h"

#include <QAbstractButton>
#include <QApplication>
#include <QFileDialog>
#include <QListWidget>
#include <QMenu>
#include <QMimeData>
#include <QOpenGLWidget>
#include <QSettings>
#include <QStyleOptionSlider>
#include <QTabBar>
#include <QTemporaryDir>
#include <stdexcept>

#include "widgets/controls/controls.h"
#include "widgets/theme.h"
#include "widgets/views/slice_view.h"

namespace voxscope::testing {
namespace {

template <class T>
T* as(QWidget* widget) {
  return &dynamic_cast<T&>(*widget);
}

}  // namespace

void start_application() {
  if (QCoreApplication::instance() != nullptr) return;
  static const QTemporaryDir settings;
  qputenv("XDG_CONFIG_HOME", settings.path().toLocal8Bit());
  qputenv("QT_QPA_PLATFORM", "xcb");
  QCoreApplication::setOrganizationName("Voxscope");
  QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  request_opengl();
  static int count = 1;
  static std::string program = "voxscope-gui";
  static char* arguments = program.data();
  new QApplication(count, &arguments);
  apply_theme(Theme::dark);
}

Driver::Driver(bool remember) {
  start_application();
  if (!remember) QSettings().clear();
  restart({}, remember);
}

void Driver::restart(const Limits& limits, bool remember) {
  window_.reset();
  window_ = std::make_unique<gui::MainWindow>(limits);
  if (!remember) window_->setGeometry(0, 0, 1366, 768);
  window_->show();
  activate(window_.get());
}

void Driver::activate(QWidget* window) const {
  window->activateWindow();
  // QWindow::isActive, which QTest waits for, is already true while the window's parent has the keys.
  wait_for([=] { return QApplication::activeWindow() == window; });
}

QList<QWidget*> Driver::all(const QString& name, QWidget* within) const {
  QList<QWidget*> found = (within != nullptr ? within : window_.get())->findChildren<QWidget*>();
  found.removeIf([&](const QWidget* widget) {
    return !widget->isVisible() || (widget->accessibleName() != name && widget->objectName() != name);
  });
  return found;
}

QWidget* Driver::find(const QString& name, QWidget* within) const {
  QCoreApplication::processEvents();
  const QList<QWidget*> found = all(name, within);
  if (found.empty()) throw std::runtime_error("nothing called " + name.toStdString() + " is visible");
  return found.back();
}

QString Driver::text(const QString& name) const {
  return all(name).empty() ? QString() : as<QLabel>(all(name).back())->text();
}

QAction* Driver::action(const QString& name) const {
  auto* found = window_->findChild<QAction*>(name);
  if (found == nullptr) throw std::runtime_error("there is no action " + name.toStdString());
  return found;
}

void Driver::wait_for(const std::function<bool()>& condition) const {
  const QDeadlineTimer deadline(60'000);
  QTimer wake;
  wake.start(5);
  for (QCoreApplication::processEvents(); !condition();
       QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents)) {
    if (deadline.hasExpired()) throw std::runtime_error("the window hangs");
  }
  QCoreApplication::processEvents();
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void Driver::wait_for_scene() const {
  wait_for([this] { return session().is_current(); });
}

void Driver::wait_until_idle() const {
  // Laying out what has just arrived can start a little more work.
  for (int pass = 0; pass < 2; ++pass) wait_for([this] { return window_->is_idle(); });
}

void Driver::drop(const std::vector<std::filesystem::path>& files) const {
  QList<QUrl> urls;
  for (const auto& file : files) urls << QUrl::fromLocalFile(qt(file));
  QMimeData data;
  data.setUrls(urls);
  QDragEnterEvent enter({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent release({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QCoreApplication::sendEvent(window_->windowHandle(), &enter);
  QCoreApplication::sendEvent(window_->windowHandle(), &release);
  wait_until_idle();
}

void Driver::type(const QString& field, const QString& words, QWidget* within) const {
  auto* edit = as<QLineEdit>(find(field, within));
  edit->setFocus();
  edit->selectAll();
  QTest::keyClicks(edit, words);
  QTest::keyClick(edit, Qt::Key_Return);
}

void Driver::choose(const QString& box, const QString& item, QWidget* within) const {
  auto* choice = as<QComboBox>(find(box, within));
  const int index = choice->findText(item);
  if (index < 0) throw std::runtime_error(box.toStdString() + " does not offer " + item.toStdString());
  choice->setCurrentIndex(index);
  Q_EMIT choice->activated(index);
}

void Driver::click(const QString& button, QWidget* within) const {
  QWidget* widget = find(button, within);
  QTest::mouseClick(widget, Qt::LeftButton, {}, {8, widget->height() / 2});
}

void Driver::press(Qt::Key key, Qt::KeyboardModifiers modifiers, QWidget* window) const {
  if (window == nullptr) window = window_.get();
  activate(window);
  QTest::keyClick(window->windowHandle(), key, modifiers);
}

void Driver::select_layer(const QString& name) const {
  const auto* list = window_->findChild<QWidget*>("Layers")->findChild<QListWidget*>();
  const auto found =
      list->findItems(name, Qt::MatchExactly) + list->findItems(name + ':', Qt::MatchStartsWith);
  if (found.empty()) throw std::runtime_error("there is no layer " + name.toStdString());
  const QRect row = list->visualItemRect(found[0]);
  QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, row.center());
}

void Driver::add_filter(const QString& typed) const {
  wait_for_scene();
  click("Add filter");
  type("Find a filter", typed);
  wait_for_scene();
}

void Driver::follow_link(const QString& label, int nth) const {
  QWidget* words = find(label);
  words->setFocus();
  for (int link = 0; link <= nth; ++link) QTest::keyClick(words, Qt::Key_Tab);
  QTest::keyClick(words, Qt::Key_Return);
  wait_until_idle();
}

void Driver::pick_from_menu(const QStringList& titles) const {
  for (const QString& title : titles) {
    auto* menu = as<QMenu>(QApplication::activePopupWidget());
    const QList<QAction*> items = menu->actions();
    const auto item = std::ranges::find(items, title, &QAction::text);
    if (item == items.end()) throw std::runtime_error("the menu has no " + title.toStdString());
    for (qsizetype i = 0; i <= items.size() && menu->activeAction() != *item; ++i)
      QTest::keyClick(menu, Qt::Key_Down);
    QTest::keyClick(menu, Qt::Key_Return);
  }
  wait_until_idle();
}

void Driver::show_page(const QString& title) const {
  for (QTabBar* bar : window_->findChildren<QTabBar*>()) {
    for (int i = 0; i < bar->count(); ++i) {
      if (bar->tabText(i) == title) QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(i).center());
    }
  }
}

void Driver::move(QWidget* widget, QPointF to, Qt::MouseButtons held, Qt::KeyboardModifiers modifiers) {
  QMouseEvent event(QEvent::MouseMove, to, widget->mapToGlobal(to), Qt::NoButton, held, modifiers);
  QCoreApplication::sendEvent(widget, &event);
}

void Driver::drag(QWidget* widget, QPoint from, QPoint to, Qt::MouseButton button,
                  Qt::KeyboardModifiers modifiers) {
  QTest::mousePress(widget, button, modifiers, from);
  for (int part = 1; part <= 4; ++part) move(widget, from + (to - from) * part / 4, button, modifiers);
  QTest::mouseRelease(widget, button, modifiers, to);
}

void Driver::wheel(QWidget* widget, int notches, Qt::KeyboardModifiers modifiers) {
  const QPointF centre = QRectF(widget->rect()).center();
  QWheelEvent event(centre, widget->mapToGlobal(centre), {}, {0, 120 * notches}, {}, modifiers,
                    Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(widget, &event);
}

QPoint Driver::handle_of(const QSlider& slider) {
  QStyleOptionSlider option;
  option.initFrom(&slider);
  option.maximum = slider.maximum();
  option.sliderPosition = slider.value();
  return slider.style()
      ->subControlRect(QStyle::CC_Slider, &option, QStyle::SC_SliderHandle, &slider)
      .center();
}

void Driver::answer(std::vector<std::function<void(QWidget*)>> replies) const {
  auto* poll = new QTimer(window_.get());
  poll->callOnTimeout([poll, replies = std::move(replies), next = std::size_t{0}] mutable {
    QWidget* dialog = QApplication::activeModalWidget();
    if (dialog == nullptr) return;
    if (next + 1 == replies.size()) poll->stop();
    replies[next++](dialog);
  });
  poll->start(10);
}

std::function<void(QWidget*)> Driver::with_file(const std::filesystem::path& file) {
  return [file](QWidget* dialog) {
    as<QFileDialog>(dialog)->findChild<QLineEdit*>("fileNameEdit")->setText(qt(file));
    as<QFileDialog>(dialog)->setOption(QFileDialog::DontConfirmOverwrite);
    as<QDialog>(dialog)->accept();
  };
}

std::function<void(QWidget*)> Driver::with_button(const QString& title) {
  return [title](QWidget* dialog) {
    for (QAbstractButton* button : dialog->findChildren<QAbstractButton*>()) {
      if (button->text().remove('&').contains(title)) return button->click();
    }
    qFatal("the dialog has no button called %s", qPrintable(title));
  };
}

QWidget* Driver::view(ViewIndex index) const {
  return find(std::array{"Axial view", "Coronal view", "Sagittal view"}.at(index));
}

QPoint Driver::pixel_of(ViewIndex index, const Vec3& world, int pane) const {
  const std::vector<Pane> panes = as<SliceView>(view(index))->panes();
  const QPointF exact = (pane < 0 ? panes.back() : panes.at(pane))
                            .to_widget.map(session().scene().planes[index].project(world));
  return {qFloor(exact.x()), qFloor(exact.y())};
}

QImage Driver::canvas(ViewIndex index) const {
  return view(index)->findChild<QOpenGLWidget*>()->grabFramebuffer().convertToFormat(QImage::Format_RGB32);
}

}  // namespace voxscope::testing
