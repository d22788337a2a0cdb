#include "app/gui/lesson_window.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMenuBar>
#include <QScreen>

#include "app/gui/actions.h"
#include "app/gui/dialogs.h"
#include "app/gui/exporter.h"
#include "app/library/text_files.h"
#include "core/data/error.h"
#include "ops/lessons/pytorch.h"
#include "widgets/lessons/exercise_panel.h"
#include "widgets/lessons/step_panel.h"

namespace voxscope::gui {

LessonWindow::LessonWindow(QWidget* parent)
    : QMainWindow(parent),
      lesson_session_(built_in_lesson(lesson_names().front())),
      banner_(new Banner),
      figure_(new FigureView(lesson_session_)),
      chooser_(
          make_choice("Lesson", {}, [this](int choice) { open(chooser_->itemData(choice).toString()); })) {
  setWindowIcon(icon("voxscope"));
  for (const std::string& name : lesson_names()) chooser_->addItem(qt(built_in_lesson(name).title), qt(name));
  chooser_->setMinimumContentsLength(24);
  chooser_->setMaxVisibleItems(20);
  QToolBar* tools = add_tool_bar(*this);
  tools->addWidget(chooser_);
  add_file_menu(*menuBar()->addMenu("&File"), *tools);
  add_lesson_menu(*menuBar()->addMenu("&Lesson"), *tools);
  add_view_menu(*menuBar()->addMenu("&View"), *tools);

  auto* centre = new QWidget;
  auto* grid = new QGridLayout(centre);
  grid->setContentsMargins({});
  grid->setSpacing(0);
  grid->addWidget(new StepPanel(lesson_session_, back_, next_), 0, 0, 3, 1);
  grid->addWidget(banner_, 0, 1);
  grid->addWidget(figure_, 1, 1);
  grid->addWidget(new ExercisePanel(lesson_session_, [this] { figure_->setFocus(); }), 2, 1);
  grid->setRowStretch(1, 1);
  setCentralWidget(centre);
  figure_->setFocus();
  resize(QSize(1280, 760).boundedTo(screen()->availableSize()));
  lesson_session_.on_change([this] { show_state(); });
}

LessonWindow::~LessonWindow() {
  // The widgets refer to the lesson_session, which as a member would otherwise go first.
  if (focusWidget() != nullptr) focusWidget()->blockSignals(true);
  delete centralWidget();
}

void LessonWindow::open(const QString& name_or_file) {
  const std::string name = name_or_file.toStdString();
  const bool own = !std::ranges::contains(lesson_names(), name) &&
                   (QFileInfo::exists(name_or_file) || name.find_first_of("./") != std::string::npos);
  banner_->hide();
  try {
    Lesson lesson = own ? load_lesson(name) : built_in_lesson(name);
    if (own) {
      chooser_->removeItem(static_cast<int>(lesson_names().size()));
      chooser_->addItem(qt(lesson.title).simplified(), name_or_file);
    }
    chooser_->setCurrentIndex(chooser_->findData(name_or_file));
    lesson_session_.open(std::move(lesson));
  } catch (const Error& error) {
    banner_->show_message(error.what(), Banner::Tone::problem);
  }
  figure_->setFocus();
}

void LessonWindow::add_file_menu(QMenu& menu, QToolBar& tools) {
  add_tool(tools,
           add_action(*this, menu, "&Open a lesson…", "Ctrl+O",
                      [this] {
                        for (const QString& path :
                             ask_files_to_open(this, "Open a lesson", {"Lessons (*.json)"}).mid(0, 1))
                          open(path);
                      }),
           "open", "Open");
  tools.addSeparator();
  add_tool(tools, add_action(*this, menu, "&Export the figure…", "Ctrl+S", [this] { export_figure(); }),
           "save", "Export");
  add_tool(
      tools,
      add_action(*this, menu, "&Copy as PyTorch", "Ctrl+Shift+C",
                 [this] {
                   QGuiApplication::clipboard()->setText(qt(as_pytorch(lesson_session_.board().exercise)));
                   banner_->show_message("Copied a PyTorch program that prints these numbers.",
                                         Banner::Tone::notice);
                 }),
      "command", "Copy as PyTorch");
  menu.addSeparator();
  add_action(*this, menu, "C&lose the lessons", "Ctrl+W; Ctrl+Q", [this] { close(); });
  tools.addSeparator();
}

void LessonWindow::add_lesson_menu(QMenu& menu, QToolBar& tools) {
  // A presenter's remote control sends the page keys.
  next_ = add_action(*this, menu, "&Next", "Right; PgDown", [this] { advance(); });
  back_ = add_action(*this, menu, "&Back", "Left; PgUp",
                     [this] { lesson_session_.go_to(lesson_session_.step_index() - 1); });
  add_tool(tools,
           add_action(*this, menu, "&Reset the step", "R",
                      [this] { lesson_session_.go_to(lesson_session_.step_index()); }),
           "undo", "Reset");
  menu.addSeparator();
  add_action(*this, menu, "Next &cell", "]", [this] { figure_->choose_neighbour(1); });
  add_action(*this, menu, "&Previous cell", "[", [this] { figure_->choose_neighbour(-1); });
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
  return chooser_->currentIndex() + 1 < std::ssize(lesson_names());
}

void LessonWindow::advance() {
  if (lesson_session_.board().hidden) return lesson_session_.reveal();
  if (lesson_session_.step_index() + 1 < lesson_session_.lesson().steps.size())
    return lesson_session_.go_to(lesson_session_.step_index() + 1);
  open(chooser_->itemData(chooser_->currentIndex() + 1).toString());
}

void LessonWindow::export_figure() {
  const QString suggestion = QString("%1-%2.svg")
                                 .arg(QFileInfo(chooser_->currentData().toString()).baseName())
                                 .arg(lesson_session_.step_index() + 1);
  const std::string path =
      ask_file_to_save(this, "Export the figure", suggestion, {"SVG (*.svg)", "PNG (*.png)"}).toStdString();
  if (path.empty()) return;
  try {
    if (lowercase(path).ends_with(".svg")) {
      save_text(std::string_view(figure_->svg()), path, Overwrite::allow);
    } else if (lowercase(path).ends_with(".png")) {
      save_png(figure_->picture(), path, Overwrite::allow);
    } else {
      fail(ErrorCode::bad_argument, "{}: a figure's name must end in .svg or .png", path);
    }
    banner_->show_message("Saved " + qt(path), Banner::Tone::notice);
  } catch (const Error& error) {
    banner_->show_message(error.what(), Banner::Tone::problem);
  }
}

void LessonWindow::show_state() {
  const bool last = lesson_session_.step_index() + 1 == lesson_session_.lesson().steps.size();
  const bool hidden = lesson_session_.board().hidden;
  setWindowTitle(qt(lesson_session_.lesson().title).replace("[*]", "[*][*]") + " – Voxscope");
  back_->setEnabled(lesson_session_.step_index() > 0);
  next_->setEnabled(hidden || !last || has_next_lesson());
  next_->setIconText(hidden ? "Reveal" : (last && has_next_lesson() ? "Next lesson" : "Next"));
}

}  // namespace voxscope::gui
