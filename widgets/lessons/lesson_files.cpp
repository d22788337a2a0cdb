#include "widgets/lessons/lesson_files.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMessageBox>
#include <QScopeGuard>
#include <QSpinBox>

#include "app/library/text_files.h"
#include "core/data/error.h"
#include "widgets/controls/controls.h"
#include "widgets/files/dialogs.h"
#include "widgets/files/exporter.h"
#include "widgets/lessons/figure_export.h"

namespace voxscope {
namespace {

struct FigureOutput {
  QSize size;
  bool on_white = false;
};

std::optional<FigureOutput> ask_figure_output(QWidget* parent, QSize suggested) {
  QDialog dialog(parent);
  dialog.setWindowTitle("Size of the figure");
  auto* form = new QFormLayout(&dialog);
  const auto add_side = [&](const QString& name, int pixels) {
    auto* box = new QSpinBox;
    box->setAccessibleName(name);
    box->setRange(smallest_export, largest_export);
    box->setSuffix(" pixels");
    box->setValue(pixels);
    form->addRow(name, box);
    return box;
  };
  const QSpinBox* width = add_side("Width", suggested.width());
  const QSpinBox* height = add_side("Height", suggested.height());
  auto* white = new QCheckBox("On white, for print");
  white->setAccessibleName("On white");
  form->addRow("", white);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
  form->addRow(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  return FigureOutput{{width->value(), height->value()}, white->isChecked()};
}

}  // namespace

void LessonFiles::start_with(const QString& name_or_file) {
  source_ = name_or_file;
  // The first save asks for a name, since it rewrites a file without its comments.
  saved_path_.clear();
}

bool LessonFiles::save(bool asks_for_name) {
  const QString path =
      asks_for_name || saved_path_.isEmpty()
          ? ask_file_to_save(window_, "Save the lesson", suggestion(".json"), {"Lessons (*.json)"})
          : saved_path_;
  return write(path, {".json"}, [&](const std::string& file) {
    save_lesson(lesson_session_.lesson(), file, Overwrite::allow);
    source_ = saved_path_ = path;
    lesson_session_.mark_saved();
  });
}

bool LessonFiles::may_discard() {
  if (!lesson_session_.has_unsaved_work()) return true;
  const auto choice = QMessageBox::question(
      window_, "Unsaved lesson", "This lesson has changes that are not saved.",
      QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  if (choice == QMessageBox::Discard) lesson_session_.discard_work();
  return choice == QMessageBox::Discard || (choice == QMessageBox::Save && save(false));
}

void LessonFiles::use_picture() {
  const std::filesystem::path file =
      ask_files_to_open(window_, "Use a picture or a scan", image_filters(false)).value(0).toStdString();
  if (file.empty()) return;
  attempt([&] {
    const LessonPicturePtr picture = own_picture(file, read_file(file).source);
    const std::string refusal = lesson_session_.use_picture(picture);
    if (!refusal.empty()) throw Error(ErrorCode::bad_argument, refusal);
    return QString();
  });
}

void LessonFiles::export_figure(const FigureView& figure) {
  const QString path = ask_file_to_save(window_, "Export the figure",
                                        suggestion(QString("-%1.svg").arg(lesson_session_.step_index() + 1)),
                                        {"SVG (*.svg)", "PNG (*.png)"});
  const auto output = path.isEmpty() ? std::nullopt : ask_figure_output(window_, 2 * figure.size());
  if (!output) return;
  write(path, {".svg", ".png"}, [&](const std::string& file) {
    ink::FigureLook look = figure.look();
    if (output->on_white) look.dark = false;
    const FigureState& board = lesson_session_.board();
    if (path.endsWith(".png", Qt::CaseInsensitive)) {
      save_png(figure_picture(board, look, output->size), file, Overwrite::allow);
    } else {
      save_text(std::string_view(figure_svg(board, look, output->size, qt(lesson_session_.step().title))),
                file, Overwrite::allow);
    }
  });
}

void LessonFiles::export_slides(bool with_answers) {
  const QString path = ask_file_to_save(window_, "Export slides", suggestion(".pdf"), {"PDF (*.pdf)"});
  write(path, {".pdf"}, [&](const std::string& file) {
    save_text(std::string_view(slides_pdf({lesson_session_.lesson()}, with_answers)), file, Overwrite::allow);
  });
}

void LessonFiles::export_page(bool of_whole_course) {
  const QString path =
      ask_file_to_save(window_, "Export a web page", of_whole_course ? "course.html" : suggestion(".html"),
                       {"Web page (*.html)"});
  write(path, {".html"}, [&](const std::string& file) {
    const std::vector<NamedLesson> one{{source_.toStdString(), lesson_session_.lesson()}};
    save_page(of_whole_course ? whole_course() : one, file, Overwrite::allow);
  });
}

bool LessonFiles::write(const QString& path, const std::vector<std::string>& endings,
                        const std::function<void(const std::string&)>& save) {
  return !path.isEmpty() && attempt([&] {
    if (!std::ranges::contains(endings, '.' + QFileInfo(path).suffix().toLower().toStdString()))
      fail(ErrorCode::bad_argument, "{}: the name must end in {}", path.toStdString(), either(endings));
    save(path.toStdString());
    return "Saved " + path;
  });
}

QString LessonFiles::suggestion(const QString& ending) const {
  const QFileInfo source(source_);
  return (source.isFile() ? source.absolutePath() + '/' : "") + source.completeBaseName() + ending;
}

bool LessonFiles::attempt(const std::function<QString()>& work) {
  QGuiApplication::setOverrideCursor(Qt::WaitCursor);
  const auto restore = qScopeGuard(QGuiApplication::restoreOverrideCursor);
  banner_.hide();
  try {
    if (const QString outcome = work(); !outcome.isEmpty())
      banner_.show_message(outcome, Banner::Tone::notice);
    return true;
  } catch (const Error& error) {
    banner_.show_message(error.what(), Banner::Tone::problem);
    return false;
  }
}

}  // namespace voxscope
