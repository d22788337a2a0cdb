#include <QApplication>
#include <QCommandLineParser>
#include <QFontDatabase>
#include <clocale>
#include <iostream>

#include "app/gui/actions.h"
#include "app/gui/lesson_window.h"
#include "app/gui/main_window.h"
#include "app/library/text_files.h"
#include "app/library/voxscope.h"
#include "core/base/platform/process.h"
#include "core/data/error.h"
#include "widgets/lessons/figure_export.h"
#include "widgets/words.h"

namespace voxscope::gui {
namespace {

constexpr int could_not_run = 2;

void complain(const std::string& message) {
  std::cerr << "voxscope-gui: error: " << printable(message) << '\n';
}

// Qt aborts when it cannot reach a display.
void exit_instead_of_aborting(QtMsgType type, const QMessageLogContext& /*context*/,
                              const QString& /*message*/) {
  if (type != QtFatalMsg) return;
  complain("no window can be opened; set DISPLAY, or use the voxscope command line");
  std::_Exit(could_not_run);
}

template <class Window>
void take_screenshot_when_idle(Window& window, const std::string& path) {
  auto* poll = new QTimer(&window);
  poll->callOnTimeout([&window, poll, path] {
    QWidget* question = QApplication::activeModalWidget();
    if (question == nullptr && !window.is_idle()) return;
    poll->stop();
    try {
      save_png(window.grab().toImage(), path, Overwrite::allow);
      if (question != nullptr)
        complain("the window asks \"" + question->windowTitle().toStdString() + "\", which needs a person");
      QApplication::exit(question == nullptr && window.problem().isEmpty() ? 0 : could_not_run);
    } catch (const std::exception& error) {
      complain(error.what());
      QApplication::exit(could_not_run);
    }
    if (!window.problem().isEmpty()) complain(window.problem().toStdString());
  });
  poll->start(50);
}

int show_lesson(const QCommandLineParser& parser) {
  LessonWindow window;
  window.open(parser.value("lesson"));
  if (!window.problem().isEmpty()) {
    complain(window.problem().toStdString());
    return could_not_run;
  }
  window.show();
  if (parser.isSet("screenshot")) take_screenshot_when_idle(window, parser.value("screenshot").toStdString());
  return QApplication::exec();
}

int save_slides(const QCommandLineParser& parser) try {
  const std::string path = parser.value("slides").toStdString();
  demand(lowercase(path).ends_with(".pdf") && parser.isSet("lesson"),
         "--slides takes a name that ends in .pdf, and a --lesson");
  std::vector<Lesson> lessons;
  for (const QString& name : parser.values("lesson"))
    lessons.push_back(
        seeded(lesson_named(name.toStdString()), typed_whole(parser.value("seed").toStdString())));
  save_text(std::string_view(slides_pdf(lessons, !parser.isSet("no-answers"))), path, Overwrite::allow);
  return 0;
} catch (const Error& error) {
  complain(error.what());
  return could_not_run;
}

int run_window(int argc, char** argv) {
  platform::survive_file_size_limit();
  QCoreApplication::setOrganizationName("Voxscope");
  QCoreApplication::setApplicationName("voxscope-gui");
  QCoreApplication::setApplicationVersion(qt(version()));
  QCommandLineParser parser;
  parser.setApplicationDescription("View and resample scans. With no file, it shows a head phantom.");
  parser.addPositionalArgument("FILE", "Images, DICOM folders or a workspace.", "[FILE...]");
  parser.addOptions(
      {{{"h", "help"}, "Print this help."},
       {"version", "Print the version."},
       {"axes", "Name an array's axes, slowest first: yxc.", "LETTERS"},
       {{"member", "series"}, "The volume of a DICOM folder to read, instead of asking.", "NAME"},
       {"memory", memory_help, "SIZE"},
       {"pipeline", "Give the first layer these filters.", "FILE"},
       {"compare",
        "Compare the last two files: the result, then the reference. A file before them is the input."},
       {"lesson", qt("Open a lesson file, or one of " + either(built_in_names()) + '.'), "NAME"},
       {"slides", "Save each --lesson as slides, and exit. voxscope lesson --pdf calls this.", "OUT.pdf"},
       {"no-answers", "Leave the answers out of the slides."},
       {"seed", "Give the slides new examples.", "N", "0"},
       {"screenshot", "Save the window once every view is drawn, and exit.", "OUT.png"}});
  {
    // Help and mistakes need no display.
    const QCoreApplication console(argc, argv);
    if (!parser.parse(QCoreApplication::arguments())) {
      complain(parser.errorText().toStdString());
      return could_not_run;
    }
    if (parser.isSet("help")) parser.showHelp();
    if (parser.isSet("version")) parser.showVersion();
  }
  Limits limits;
  try {
    if (parser.isSet("memory")) limits.memory_bytes = memory_size(parser.value("memory").toStdString());
  } catch (const Error& error) {
    complain(error.what());
    return could_not_run;
  }

  // Slides need no display.
  if (parser.isSet("slides")) qputenv("QT_QPA_PLATFORM", "offscreen");
  request_opengl();
  qInstallMessageHandler(exit_instead_of_aborting);
  const QApplication application(argc, argv);
  qInstallMessageHandler(nullptr);
  // Qt adopts the user's locale, under which some libraries read 2.5 as 2.
  std::setlocale(LC_NUMERIC, "C");
  // The archive has one, for a machine without fonts.
  QFontDatabase::addApplicationFont(QApplication::applicationDirPath() + "/../share/fonts/DejaVuSans.ttf");
  apply_theme(remembered_theme());

  if (parser.isSet("slides")) return save_slides(parser);
  if (parser.isSet("lesson") && parser.positionalArguments().empty()) return show_lesson(parser);

  MainWindow window(limits);
  window.show();
  if (parser.isSet("screenshot") && !window.views().draws()) {
    complain(
        "no screenshot is taken, because this display has no OpenGL 3.2 to draw the slices; try xvfb-run");
    return could_not_run;
  }
  if (parser.isSet("screenshot")) take_screenshot_when_idle(window, parser.value("screenshot").toStdString());
  QTimer::singleShot(0, &window, [&] {
    window.start(parser.positionalArguments(), {.axes = parser.value("axes").toStdString(),
                                                .member = parser.value("series").toStdString()});
    if (parser.isSet("pipeline")) window.opener().open_pipeline(parser.value("pipeline"));
    if (parser.isSet("compare")) window.compare_last();
    if (parser.isSet("lesson")) window.show_lessons().open(parser.value("lesson"));
  });
  return QApplication::exec();
}

}  // namespace
}  // namespace voxscope::gui

int main(int argc, char** argv) {
  const int code = voxscope::gui::run_window(argc, argv);
  voxscope::shut_down();
  return code;
}
