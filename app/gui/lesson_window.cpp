#include "app/gui/lesson_window.h"

#include <QClipboard>
#include <QCloseEvent>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMenuBar>
#include <QScreen>

#include "app/gui/actions.h"
#include "app/library/lessons.h"
#include "core/data/error.h"
#include "widgets/files/dialogs.h"
#include "widgets/lessons/exercise_panel.h"
#include "widgets/lessons/step_panel.h"

namespace voxscope::gui {

LessonWindow::LessonWindow(QWidget* parent)
    : QMainWindow(parent),
      lesson_session_(built_in_lesson(lesson_names().front())),
      banner_(new Banner),
      files_(this, lesson_session_, *banner_),
      figure_(new FigureView(lesson_session_)),
      editor_(new EditorPanel(lesson_session_)),
      chooser_(make_choice("Lesson", {}, [this](int choice) {
        // A new lesson has no file to open again.
        if (const QString name = chooser_->itemData(choice).toString(); !name.isEmpty()) open(name);
      })) {
  setWindowIcon(icon("voxscope"));
  for (const std::string& name : built_in_names()) chooser_->addItem(qt(built_in_title(name)), qt(name));
  chooser_->setMinimumContentsLength(24);
  chooser_->setMaxVisibleItems(24);
  QToolBar* tools = add_tool_bar(*this);
  tools->addWidget(chooser_);
  add_file_menu(*menuBar()->addMenu("&File"), *tools);
  add_lesson_menu(*menuBar()->addMenu("&Lesson"), *tools);
  add_view_menu(*menuBar()->addMenu("&View"), *tools);

  auto* centre = new QWidget;
  auto* grid = new QGridLayout(centre);
  grid->setContentsMargins({});
  grid->setSpacing(0);
  words_ = new StepPanel(lesson_session_, back_, next_, another_);
  grid->addWidget(words_, 0, 0, 3, 1);
  grid->addWidget(editor_, 0, 0, 3, 1);
  grid->addWidget(banner_, 0, 1);
  grid->addWidget(figure_, 1, 1);
  grid->addWidget(new ExercisePanel(lesson_session_, own_picture_, [this] { figure_->setFocus(); }), 2, 1);
  grid->setRowStretch(1, 1);
  setCentralWidget(centre);
  figure_->setFocus();
  // The title bar and the frame need room too.
  resize(QSize(1366, 768).boundedTo(screen()->availableSize() - QSize(16, 64)));
  files_.start_with(chooser_->currentData().toString());
  lesson_session_.on_change([this] { show_state(); });
  if (parent != nullptr) parent->installEventFilter(this);
  painter_ = std::jthread([](const std::stop_token& stop) {
    for (const std::string& name : picture_names()) {
      if (!stop.stop_requested()) named_picture(name);
    }
    if (!stop.stop_requested()) named_picture("head", Plane::coronal);
  });
}

LessonWindow::~LessonWindow() {
  // The widgets refer to the lesson_session, which as a member would otherwise go first.
  if (focusWidget() != nullptr) focusWidget()->blockSignals(true);
  delete centralWidget();
}

void LessonWindow::open(const QString& name_or_file) {
  const std::string name = name_or_file.toStdString();
  const bool own = is_lesson_file(name);
  banner_->hide();
  try {
    Lesson lesson = lesson_named(name);
    if (may_discard()) {
      // Saving may just have replaced this very file.
      if (own && QFileInfo(files_.saved_path()) == QFileInfo(name_or_file)) lesson = load_lesson(name);
      lesson_session_.set_editing(false);
      lesson_session_.start(std::move(lesson));
      files_.start_with(name_or_file);
      if (own) list_own_lesson(name_or_file);
      chosen_ = chooser_->findData(name_or_file);
      chooser_->removeItem(chooser_->findData(QString("")));
    }
  } catch (const Error& error) {
    banner_->show_message(error.what(), Banner::Tone::problem);
  }
  show_state();
  figure_->setFocus();
}

void LessonWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(may_discard());
}

bool LessonWindow::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::Close || may_discard()) return false;
  event->ignore();
  return true;
}

void LessonWindow::add_file_menu(QMenu& menu, QToolBar& tools) {
  add_tool(tools, add_action(*this, menu, "&New lesson", "Ctrl+N", [this] { start_lesson(); }), "add", "New");
  add_tool(tools,
           add_action(*this, menu, "&Open a lesson…", "Ctrl+O",
                      [this] {
                        for (const QString& path :
                             ask_files_to_open(this, "Open a lesson", {"Lessons (*.json)"}).mid(0, 1))
                          open(path);
                      }),
           "open", "Open");
  edit_ = add_action(*this, menu, "E&dit the lesson", "Ctrl+E",
                     [this] { set_editing(!lesson_session_.is_editing()); });
  edit_->setCheckable(true);
  add_tool(tools, edit_, "pencil", "Edit");
  save_ = add_action(*this, menu, "&Save the lesson", "", [this] { save(false); });
  add_tool(tools, save_, "save", "Save");
  add_action(*this, menu, "Save the lesson &as…", "Ctrl+Shift+S", [this] { save(true); });
  own_picture_ =
      add_action(*this, menu, "Use a &picture or a scan…", "Ctrl+I", [this] { files_.use_picture(); });
  menu.addSeparator();
  tools.addSeparator();
  add_export_actions(menu, tools);
  menu.addSeparator();
  add_action(*this, menu, "C&lose the lessons", "Ctrl+W; Ctrl+Q", [this] { close(); });
  tools.addSeparator();
}

void LessonWindow::add_export_actions(QMenu& menu, QToolBar& tools) {
  export_ =
      add_action(*this, menu, "&Export the figure…", "Ctrl+S", [this] { files_.export_figure(*figure_); });
  add_tool(tools, export_, "image", "Figure");
  add_tool(tools,
           add_action(*this, menu, "Export sl&ides…", "Ctrl+P",
                      [this] {
                        if (editor_->settle_figure()) files_.export_slides(true);
                      }),
           "lesson", "Slides");
  add_action(*this, menu, "Export slides wit&hout answers…", "", [this] {
    if (editor_->settle_figure()) files_.export_slides(false);
  });
  add_action(*this, menu, "Export the lesson as a &web page…", "", [this] {
    if (editor_->settle_figure()) files_.export_page(false);
  });
  add_action(*this, menu, "Export the whole co&urse as a web page…", "",
             [this] { files_.export_page(true); });
  add_tool(
      tools,
      add_action(*this, menu, "&Copy as PyTorch", "Ctrl+Shift+C",
                 [this] {
                   QGuiApplication::clipboard()->setText(qt(as_pytorch(lesson_session_.board().exercise)));
                   banner_->show_message("Copied a Python program that prints these numbers.",
                                         Banner::Tone::notice);
                 }),
      "command", "Copy as PyTorch");
}

void LessonWindow::add_lesson_menu(QMenu& menu, QToolBar& tools) {
  // A presenter's remote control sends the page keys.
  next_ = add_action(*this, menu, "&Next", "Right; PgDown", [this] { advance(); });
  back_ = add_action(*this, menu, "&Back", "Left; PgUp",
                     [this] { lesson_session_.go_to(lesson_session_.step_index() - 1); });
  add_tool(tools, add_action(*this, menu, "&Reset the step", "R", [this] { lesson_session_.reset(); }),
           "undo", "Reset");
  another_ = add_action(*this, menu, "&Another example", "N", [this] { lesson_session_.another_example(); });
  menu.addSeparator();
  add_action(*this, menu, "Next &cell", "]", [this] { figure_->input().choose_neighbour(1); });
  add_action(*this, menu, "&Previous cell", "[", [this] { figure_->input().choose_neighbour(-1); });
  QMenu* moves = menu.addMenu("&Move in the figure");
  for (const auto& [way, across, down] :
       {std::tuple{"Left", -1, 0}, {"Right", 1, 0}, {"Up", 0, -1}, {"Down", 0, 1}}) {
    add_action(*this, *moves, way, QString("Shift+") + way, [=, this] {
      figure_->input().steer(across, down);
      figure_->update();
    });
  }
  connect(&menu, &QMenu::triggered, banner_, &QWidget::hide);
}

void LessonWindow::add_view_menu(QMenu& menu, QToolBar& tools) {
  QAction* large = add_action(*this, menu, "&Large type", "L",
                              [this] { lesson_session_.set_large_type(!lesson_session_.large_type()); });
  large->setCheckable(true);
  add_tool(tools, large, "type", "Large type");
  add_tool(tools,
           add_action(*this, menu, "&Full screen", "F11",
                      [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); }),
           "fit", "Full screen");
  add_theme_action(*this, menu);
}

bool LessonWindow::has_next_lesson() const {
  return chosen_ + 1 < std::ssize(lesson_names());
}

void LessonWindow::advance() {
  if (lesson_session_.board().hidden) return lesson_session_.reveal();
  if (lesson_session_.step_index() + 1 < lesson_session_.lesson().steps.size())
    return lesson_session_.go_to(lesson_session_.step_index() + 1);
  open(chooser_->itemData(chosen_ + 1).toString());
}

bool LessonWindow::may_discard() {
  if (!editor_->settle_figure() || !files_.may_discard()) return false;
  if (!files_.saved_path().isEmpty()) list_own_lesson(files_.saved_path());
  return true;
}

void LessonWindow::start_lesson() {
  const Exercise figure = lesson_session_.board().exercise;
  if (!may_discard()) return;
  banner_->hide();
  lesson_session_.start({"My lesson", {{.exercise = figure}}});
  files_.start_with("lesson");
  list_own_lesson("");
  set_editing(true);
}

void LessonWindow::set_editing(bool editing) {
  if (editor_->settle_figure()) lesson_session_.set_editing(editing);
  show_state();
  if (!lesson_session_.is_editing()) figure_->setFocus();
}

void LessonWindow::save(bool asks_for_name) {
  if (editor_->settle_figure() && files_.save(asks_for_name)) list_own_lesson(files_.saved_path());
}

void LessonWindow::list_own_lesson(const QString& file) {
  chosen_ = static_cast<int>(built_in_names().size());
  chooser_->removeItem(chosen_);
  chooser_->addItem("", file);
  show_state();
}

void LessonWindow::show_state() {
  const bool last = lesson_session_.step_index() + 1 == lesson_session_.lesson().steps.size();
  const bool hidden = lesson_session_.board().hidden;
  const bool editing = lesson_session_.is_editing();
  const QString title = qt(lesson_session_.lesson().title).simplified();
  setWindowTitle(QString(title).replace("[*]", "[*][*]") + " [*]– Voxscope");
  setWindowModified(lesson_session_.has_unsaved_work());
  chooser_->setCurrentIndex(chosen_);
  if (chosen_ == std::ssize(built_in_names())) chooser_->setItemText(chosen_, title);
  words_->setVisible(!editing);
  editor_->setVisible(editing);
  edit_->setChecked(editing);
  save_->setEnabled(editing || lesson_session_.has_unsaved_work());
  // Ctrl+S saves what is being worked on.
  (editing ? export_ : save_)->setShortcut({});
  (editing ? save_ : export_)->setShortcut(QKeySequence::Save);
  another_->setEnabled(!editing && lesson_session_.step().examples);
  back_->setEnabled(!editing && lesson_session_.step_index() > 0);
  next_->setEnabled(!editing && (hidden || !last || has_next_lesson()));
  next_->setIconText(hidden ? "Reveal" : (last && has_next_lesson() ? "Next lesson" : "Next"));
}

}  // namespace voxscope::gui
