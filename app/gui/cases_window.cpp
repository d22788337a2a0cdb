#include "app/gui/cases_window.h"

#include <QDir>
#include <QFileInfo>

#include "app/library/text_files.h"
#include "core/base/text.h"
#include "widgets/controls/controls.h"
#include "widgets/files/dialogs.h"
#include "widgets/theme.h"
#include "widgets/views/overlay.h"

namespace voxscope::gui {
namespace {

QPushButton* make_push(const QString& words, const QString& name, const std::function<void()>& on_click) {
  auto* button = new QPushButton(words);
  button->setAccessibleName(name);
  button->setAutoDefault(false);
  QObject::connect(button, &QPushButton::clicked, on_click);
  return button;
}

// Files of a known format, and folders, which may be DICOM series.
Words scans_in(const std::filesystem::path& folder, const std::filesystem::path& outputs) {
  Words scans;
  for (const QFileInfo& entry :
       QDir(qt(folder)).entryInfoList(QDir::AllEntries | QDir::NoDotAndDotDot, QDir::Name)) {
    const std::filesystem::path path = entry.filesystemAbsoluteFilePath();
    if (entry.isDir() ? path != outputs : image_stem(path) != path.filename()) scans.push_back(path);
  }
  return scans;
}

}  // namespace

CasesWindow::CasesWindow(QWidget* parent, Session& session)
    : QDialog(parent),
      session_(session),
      steps_(make_label("case steps", "quiet")),
      run_(make_push("Run", "Run the cases", [this] { start(); })),
      cancel_(make_push("Cancel", "Cancel the cases", [this] { worker_.cancel(); })),
      bar_(new QProgressBar),
      status_(make_label("cases status")),
      error_(make_label("cases error", "error")),
      list_(new QListWidget),
      notes_(make_label("case notes")),
      picture_(new Overlay(this,
                           [this](QPainter& painter) {
                             painter.fillRect(picture_->rect(), Qt::black);
                             QRectF target(
                                 {}, QSizeF(snapshot_.size()).scaled(picture_->size(), Qt::KeepAspectRatio));
                             target.moveCenter(QRectF(picture_->rect()).center());
                             painter.setRenderHint(QPainter::SmoothPixmapTransform);
                             painter.drawImage(target, snapshot_);
                           })),
      worker_(
          [this](const std::string& message) {
            progress_.reset();
            say(status_, "");
            say(error_, sentence(message));
          },
          session.resources(), Worker::Priority::background) {
  setWindowTitle("Run on cases");
  run_->setProperty("role", "primary");
  bar_->setAccessibleName("Cases done");
  bar_->setTextVisible(false);
  list_->setAccessibleName("Cases");
  list_->setFixedWidth(230);
  list_->setIconSize({16, 16});
  picture_->setObjectName("Snapshot");
  connect(list_, &QListWidget::currentRowChanged, [this](int row) { show_case(row); });

  auto* layout = new QGridLayout(this);
  int row = 0;
  for (QWidget* part :
       std::initializer_list<QWidget*>{make_form_rows(), make_row({status_, bar_, cancel_, run_}), error_})
    layout->addWidget(part, row++, 0, 1, 2);
  layout->addWidget(list_, row, 0, 2, 1);
  layout->addWidget(picture_, row, 1);
  layout->addWidget(notes_, row + 1, 1);
  layout->setRowStretch(row, 1);
  layout->setColumnStretch(1, 1);
  say(error_, "");
  poll_.callOnTimeout([this] { show_progress(); });
  poll_.start(100);
  show_progress();
  for (QWidget* part : std::initializer_list<QWidget*>{list_, picture_, notes_}) part->hide();
  table_->setFocus();
  resize(900, 0);
}

QWidget* CasesWindow::make_form_rows() {
  table_ = new QLineEdit;
  table_->setAccessibleName("Table of cases");
  table_->setPlaceholderText(
      "A folder of scans, or a CSV file with the columns id, the scans' paths, and each image that follows");
  folder_ = new QLineEdit;
  folder_->setAccessibleName("Output folder");
  connect(table_, &QLineEdit::textChanged, [this](const QString& path) {
    if (!folder_->isModified()) folder_->setText(path.isEmpty() ? "" : QFileInfo(path).path() + "/prepared");
  });
  force_ = new QCheckBox("Force: compute finished cases again, and replace their files");
  force_->setAccessibleName("Force");
  const auto choose_table = [this] {
    const QStringList chosen =
        ask_files_to_open(this, "Open a table of cases", {"Tables (*.csv *.tsv *.txt)", "All files (*)"});
    if (!chosen.empty()) table_->setText(chosen.front());
  };
  const auto choose_folder = [this] {
    const QString chosen = ask_folder(this, "Choose the folder for the outputs");
    if (chosen.isEmpty()) return;
    folder_->setText(chosen);
    folder_->setModified(true);
  };
  auto* rows = new QWidget;
  QFormLayout* form = make_form(rows);
  form->addRow("Steps", steps_);
  const auto choose_scans = [this] {
    if (const QString chosen = ask_folder(this, "Choose a folder of scans"); !chosen.isEmpty())
      table_->setText(chosen);
  };
  form->addRow("Cases", make_row({table_, make_push("Folder…", "Choose the scans", choose_scans),
                                  make_push("Table…", "Choose the table", choose_table)}));
  form->addRow("Outputs", make_row({folder_, make_push("Choose…", "Choose the folder", choose_folder)}));
  form->addRow(" ", force_);
  return rows;
}

const Layer* CasesWindow::leader() const {
  const Layer* selected = session_.selected();
  const Layer* followed = selected != nullptr ? leader_of(session_.layers(), *selected) : nullptr;
  return followed != nullptr ? followed : selected;
}

void CasesWindow::start() {
  if (leader() == nullptr || table_->text().isEmpty() || folder_->text().isEmpty())
    return say(error_, leader() == nullptr
                           ? "Open a scan, and give it the steps to run."
                           : "Choose a table or a folder of cases, and a folder for the outputs.");
  say(error_, "");
  list_->clear();
  BatchRequest request{.recipe = recipe_of(case_of(session_.layers(), *leader())),
                       .table = absolute_name(table_->text().toStdString()),
                       .folder = absolute_name(folder_->text().toStdString()),
                       .overwrite = force_->isChecked() ? Overwrite::allow : Overwrite::refuse,
                       .snapshots = true,
                       .made_on = leader()->source->info()};
  for (Step& step : request.recipe.steps) step.device = session_.device();
  if (QFileInfo(table_->text()).isDir())
    request.images = scans_in(std::exchange(request.table, {}), request.folder);
  if (request.table.empty() && request.images.empty()) return say(error_, "That folder holds no scan.");
  progress_ = std::make_shared<Progress>();
  worker_.enqueue("Running the cases", [this, request, progress = progress_](const Context& context) {
    const Batch batch(request, context.silent());
    progress->cases = batch.size();
    const std::vector<CaseResult> results =
        batch.run([&](std::size_t, const CaseResult&) { ++progress->done; }, context);
    batch.finish(results, context.silent());
    return [this, findings = batch.worst_first(results), notices = batch.notices()] {
      show_findings(findings, notices);
    };
  });
  show_progress();
}

void CasesWindow::show_progress() {
  if (!isHidden()) {
    QStringList titles;
    for (const Step& step : leader() != nullptr ? leader()->steps : Pipeline{}) {
      if (step.enabled) titles << qt(step.filter->title);
    }
    steps_->setText(leader() == nullptr ? "None" : titles.join(", ") + ", as on " + qt(leader()->name()));
  }
  run_->setVisible(!busy());
  for (QWidget* part : std::initializer_list<QWidget*>{bar_, cancel_}) part->setVisible(busy());
  status_->show();
  if (!progress_) return;
  const int done = progress_->done;
  const int cases = progress_->cases;
  bar_->setRange(0, std::max(1, cases));
  bar_->setValue(done);
  status_->setText(cases == 0 ? "Reading the table…"
                              : QString("%1 of %2 cases are finished.").arg(done).arg(cases));
  if (busy()) return;
  status_->setText(QString("Cancelled after %1 of %2 cases. Run goes on from there.").arg(done).arg(cases));
  progress_.reset();
}

void CasesWindow::show_findings(const std::vector<CaseFinding>& findings, const Notices& notices) {
  progress_.reset();
  findings_ = findings;
  show_progress();
  status_->setText(qt(text("{} case{}: {}. The worst come first.", findings.size(),
                           findings.size() == 1 ? "" : "s", describe(findings))));
  say(error_, sentence(join(warnings_in(notices), "\n")));
  constexpr std::array concerns{": failed", ": lost labels", ": unusual", ": warnings", ""};
  for (const CaseFinding& finding : findings) {
    list_->addItem(new QListWidgetItem(icon(finding.concern == Concern::none ? "image" : "warning"),
                                       qt(finding.id + concerns.at(std::to_underlying(finding.concern)))));
  }
  for (QWidget* part : std::initializer_list<QWidget*>{list_, picture_, notes_}) part->show();
  resize(size().expandedTo({960, 540}));
  list_->setCurrentRow(0);
  list_->setFocus();
}

void CasesWindow::show_case(int row) {
  const CaseFinding* finding = row < 0 ? nullptr : &findings_.at(row);
  snapshot_ = finding == nullptr ? QImage() : QImage(qt(finding->picture));
  picture_->update();
  constexpr int most_letters = 600;
  notes_->setText(finding == nullptr ? ""
                                     : (finding->notes.empty()
                                            ? "Nothing to note."
                                            : message_text(join(finding->notes, "\n")).left(most_letters)));
}

}  // namespace voxscope::gui
