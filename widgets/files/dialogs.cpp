#include "widgets/files/dialogs.h"
#include "app/library/voxscope.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QSettings>

#include "core/data/error.h"
#include "core/pipeline/parameter.h"
#include "widgets/controls/controls.h"
#include "widgets/controls/table_view.h"
#include "widgets/theme.h"
#include "widgets/units.h"

namespace voxscope {
namespace {

QStringList run_file_dialog(QFileDialog& dialog) {
  // Qt's own arrows are black in every theme.
  for (const auto& [name, picture] :
       {std::pair{"backButton", "undo"}, {"forwardButton", "redo"}, {"toParentButton", "up"}}) {
    if (auto* button = dialog.findChild<QToolButton*>(name)) button->setIcon(icon(picture));
  }
  if (dialog.exec() != QDialog::Accepted) return {};
  QSettings().setValue("folder", dialog.directory().absolutePath());
  return dialog.selectedFiles();
}

// The index of the answer. Closing the box gives the last.
std::size_t ask_which(QWidget* parent, const QString& title, const std::string& words,
                      const QStringList& answers) {
  QMessageBox box(QMessageBox::NoIcon, title, qt(words), QMessageBox::NoButton, parent);
  box.setTextFormat(Qt::PlainText);
  std::vector<const QAbstractButton*> buttons;
  for (const QString& answer : answers)
    buttons.push_back(
        box.addButton(answer, answer == answers.back() ? QMessageBox::RejectRole : QMessageBox::AcceptRole));
  box.exec();
  return std::find(buttons.begin(), buttons.end() - 1, box.clickedButton()) - buttons.begin();
}

QString last_folder() {
  return QSettings().value("folder").toString();
}

QDialogButtonBox* fill_dialog(QDialog& dialog, const QString& title, std::initializer_list<QWidget*> parts,
                              QDialogButtonBox::StandardButtons standard = QDialogButtonBox::Open |
                                                                           QDialogButtonBox::Cancel) {
  dialog.setWindowTitle(title);
  auto* layout = new QVBoxLayout(&dialog);
  for (QWidget* part : parts) layout->addWidget(part);
  auto* buttons = new QDialogButtonBox(standard);
  layout->addWidget(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  return buttons;
}

TableView* wide_table(const QString& name, Table table) {
  auto* view = new TableView(name);
  view->horizontalHeader()->setMaximumSectionSize(360);
  view->horizontalHeader()->setStretchLastSection(true);
  view->setSelectionMode(QAbstractItemView::SingleSelection);
  view->show_table(std::move(table));
  return view;
}

QLabel* note(const QString& words) {
  QLabel* label = make_label("note");
  label->setText(words);
  return label;
}

int ask(QWidget* parent, const QString& title, const QString& words, QMessageBox::StandardButtons buttons) {
  QMessageBox box(QMessageBox::NoIcon, title, words, buttons, parent);
  box.setTextFormat(Qt::PlainText);
  return box.exec();
}

}  // namespace

QStringList image_filters(bool for_writing) {
  QStringList filters;
  if (!for_writing) filters << "All files (*)";
  for (const FileType& type : file_types()) {
    if ((type.writable || !for_writing) && !type.extensions.empty())
      filters << qt(text("{} (*{})", type.name, join(type.extensions, " *")));
  }
  return filters;
}

QStringList ask_files_to_open(QWidget* parent, const QString& title, const QStringList& filters) {
  QFileDialog dialog(parent, title, last_folder());
  dialog.setFileMode(QFileDialog::ExistingFiles);
  dialog.setNameFilters(filters);
  return run_file_dialog(dialog);
}

QString ask_folder(QWidget* parent, const QString& title) {
  QFileDialog dialog(parent, title, last_folder());
  dialog.setFileMode(QFileDialog::Directory);
  return run_file_dialog(dialog).value(0);
}

QString ask_file_to_save(QWidget* parent, const QString& title, const QString& suggestion,
                         const QStringList& filters) {
  const QFileInfo suggested(suggestion);
  QFileDialog dialog(
      parent, title,
      suggested.isAbsolute() && QFileInfo(suggested.path()).isWritable() ? suggested.path() : last_folder());
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setNameFilters(filters);
  const QString suffix = suggested.suffix() == "gz" ? "nii.gz" : suggested.suffix();
  dialog.selectNameFilter(filters.filter("*." + suffix).value(0));
  dialog.setDefaultSuffix(suffix);
  QObject::connect(&dialog, &QFileDialog::filterSelected, [&](const QString& filter) {
    dialog.setDefaultSuffix(filter.section("*.", 1, 1).remove(')').trimmed());
  });
  dialog.selectFile(suggested.fileName());
  return run_file_dialog(dialog).value(0);
}

std::optional<SeriesOutput> ask_series_output(QWidget* parent, const QString& folder, bool has_patient,
                                              bool has_labels) {
  auto* form = new QWidget;
  auto* rows = new QFormLayout(form);
  rows->setContentsMargins({});
  auto* path = new QLineEdit(folder);
  path->setAccessibleName("Folder");
  auto* browse = new QPushButton("Choose…");
  browse->setAutoDefault(false);
  auto* place = new QHBoxLayout;
  place->addWidget(path);
  place->addWidget(browse);
  auto* modality = new QComboBox;
  modality->setAccessibleName("Modality");
  modality->addItems({"As the source", "CT", "MR", "PT"});
  auto* patient = new QCheckBox("Keep the patient and the study of the input");
  patient->setAccessibleName("Keep the patient");
  patient->setEnabled(has_patient);
  QComboBox* object =
      make_choice("Save as", {"A series of images", "A segmentation", "A structure set"}, [=](int chosen) {
        const bool is_series = chosen == 0;
        rows->setRowVisible(modality, is_series);
        patient->setEnabled(is_series && has_patient);
        patient->setChecked(!is_series);
        static_cast<QLabel*>(rows->labelForField(place))->setText(is_series ? "New folder" : "New file");
        path->setText(path->text().remove(QRegularExpression("\\.dcm$")) + (is_series ? "" : ".dcm"));
      });
  rows->addRow("Save as", object);
  rows->setRowVisible(object, has_labels && has_patient);
  rows->addRow("New folder", place);
  rows->addRow("Modality", modality);
  rows->addRow("", patient);

  QDialog dialog(parent);
  fill_dialog(dialog, "Save as DICOM",
              {form, note("It gets new UIDs. It names no patient unless you keep the input's.")},
              QDialogButtonBox::Save | QDialogButtonBox::Cancel);
  QObject::connect(browse, &QPushButton::clicked, [&] {
    const QString chosen = ask_folder(&dialog, "Choose where the new folder goes");
    if (!chosen.isEmpty()) path->setText(QDir(chosen).filePath(QFileInfo(path->text()).fileName()));
  });
  dialog.resize(620, 0);
  if (dialog.exec() != QDialog::Accepted || path->text().isEmpty()) return std::nullopt;
  SeriesOutput output{path->text().toStdString(),
                      {},
                      patient->isChecked(),
                      static_cast<dicom::Object>(object->currentIndex())};
  if (modality->currentIndex() > 0 && object->currentIndex() == 0)
    output.modality = static_cast<dicom::Modality>(modality->currentIndex() - 1);
  return output;
}

std::optional<Vec3> ask_position(QWidget* parent, const ImageInfo& grid) {
  auto* field = new QLineEdit;
  field->setAccessibleName("Position");
  QDialog dialog(parent);
  QPushButton* go = fill_dialog(dialog, "Go to a position",
                                {note("Type it as the probe shows it, as in L 12 A 30 S 4. Bare numbers are "
                                      "LPS, and [90, 108, 90] is a voxel."),
                                 field},
                                QDialogButtonBox::Ok | QDialogButtonBox::Cancel)
                        ->button(QDialogButtonBox::Ok);
  const auto typed = [&] { return parse_position(field->text(), grid); };
  go->setEnabled(false);
  QObject::connect(field, &QLineEdit::textChanged, go, [&] { go->setEnabled(typed().has_value()); });
  dialog.resize(380, 0);
  return dialog.exec() == QDialog::Accepted ? typed() : std::nullopt;
}

void show_table(QWidget* parent, const QString& title, Table table) {
  QDialog dialog(parent);
  fill_dialog(dialog, title, {wide_table(title, std::move(table))}, QDialogButtonBox::Close);
  dialog.resize(640, 560);
  dialog.exec();
}

std::optional<Kind> ask_kind(QWidget* parent, const Layer& layer) {
  const std::string words = text(
      "{} could be either, because {}.\n\nLabels are never blended when they are resampled. An "
      "image is interpolated.",
      layer.name(), layer.source->info().kind_reason);
  const std::array<std::optional<Kind>, 3> kinds{Kind::labels, Kind::image, std::nullopt};
  return kinds.at(ask_which(parent, "Labels or an image?", words, {"Labels", "Image", "Decide later"}));
}

MatrixConvention ask_convention(QWidget* parent, const std::filesystem::path& file) {
  const std::string words = text(
      "{} is a bare 4 × 4 matrix, which does not say what its numbers mean. Which program wrote it?"
      "\n\nA matrix from FLIRT also needs the image that it leads to, as the grid to match.",
      file.filename().string());
  const std::array conventions{MatrixConvention::fsl, MatrixConvention::ras, MatrixConvention::unstated};
  return conventions.at(
      ask_which(parent, "Whose matrix?", words, {"FSL FLIRT", "greedy or c3d (RAS)", "Cancel"}));
}

bool ask_if_transform(QWidget* parent, const Layer& vectors, const Layer& target) {
  const std::string words =
      text("{} holds vectors. If it is a displacement field, it can warp {}.", vectors.name(), target.name());
  return ask_which(parent, "A transform or an image?", words, {"Use as a transform", "Open as a layer"}) == 0;
}

std::optional<ReadOptions> ask_raw_layout(QWidget* parent, const std::filesystem::path& file) {
  const Parameter shape{.name = "shape", .type = ParameterType::list, .range = Range::counting(1)};
  QLineEdit* extents = make_field("Shape", [](const QString&) {});
  extents->setPlaceholderText("z, y, x");
  QComboBox* dtype = make_choice("Element type", {}, [](int) {});
  for (const DType choice : number_dtypes()) dtype->addItem(qt(name(choice)));
  dtype->setCurrentText("float32");
  QLabel* problem = make_label("raw error", "error");
  auto* fields = new QWidget;
  QFormLayout* form = make_form(fields);
  form->addRow("Shape", extents);
  form->addRow("Element type", dtype);
  QDialog dialog(parent);
  fill_dialog(
      dialog, "Open bare voxels",
      {note(qt(file.filename()) + " has no header. Give its shape, slowest axis first."), fields, problem});
  while (dialog.exec() == QDialog::Accepted) {
    try {
      const Value value = parse_value(shape, extents->text().toStdString());
      check_value(shape, shape.range, value);
      return ReadOptions{.raw_shape = {std::from_range, std::get<Numbers>(value)},
                         .raw_dtype = dtype_named(dtype->currentText().toStdString())};
    } catch (const Error& error) {
      problem->setText(sentence(error.what()));
    }
  }
  return std::nullopt;
}

QString ask_new_place(QWidget* parent, const std::filesystem::path& missing) {
  const QString words = QString(
      "The workspace needs %1, which is no longer there. Show where it is now?\n\nFor a DICOM folder, choose "
      "any file of the series.");
  if (ask(parent, "A file has moved", words.arg(qt(missing)), QMessageBox::Open | QMessageBox::Cancel) !=
      QMessageBox::Open)
    return {};
  return ask_files_to_open(parent, "Find " + qt(missing.filename()), image_filters(false)).value(0);
}

UnsavedChoice ask_about_unsaved_work(QWidget* parent) {
  const int answer = ask(parent, "Unsaved work", "Some filters are not saved. Keep them in a workspace?",
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  if (answer == QMessageBox::Save) return UnsavedChoice::save;
  return answer == QMessageBox::Discard ? UnsavedChoice::discard : UnsavedChoice::cancel;
}

bool ask_to_stop(QWidget* parent, const std::string& task) {
  return ask(parent, "Still saving", qt(task) + " is not finished. Stop it and close?",
             QMessageBox::Close | QMessageBox::Cancel) == QMessageBox::Close;
}

void show_shortcuts(QWidget* parent, const QList<QAction*>& actions) {
  Table table{{"action", "keys and mouse"},
              {{"Change slice", "Wheel, PgUp, PgDn"},
               {"Move the crosshair", "Click or drag, Shift + move, arrows"},
               {"Zoom", "Right drag, Ctrl + wheel"},
               {"Pan", "Middle drag"},
               {"Contrast", "Ctrl + drag"},
               {"Rename a layer", "F2, double click"},
               {"Maximise a view", "Double click"},
               {"Turn the 3D view", "Drag, arrows"}}};
  for (const QAction* action : actions) {
    if (action->shortcuts().empty()) continue;
    table.rows.push_back({action->toolTip().section('\n', 0, 0).toStdString(),
                          QKeySequence::listToString(action->shortcuts()).replace("; ", ", ").toStdString()});
  }
  QDialog dialog(parent);
  fill_dialog(dialog, "Shortcuts",
              {note("Keys act on the view under the pointer."), wide_table("Shortcuts", table)},
              QDialogButtonBox::Close);
  dialog.resize(520, 600);
  dialog.exec();
}

void show_about(QWidget* parent) {
  QMessageBox::about(
      parent, "About Voxscope",
      qt(text("<h3>Voxscope {}</h3><p>Resamples scans without moving anatomy or blending labels.</p>"
              "<p>It is not a medical device, and is not for diagnosis.</p><p>{} threads, {}, Qt {}</p>",
              version(), Context{}.threads(), vector_instructions(), qVersion())));
}

}  // namespace voxscope
