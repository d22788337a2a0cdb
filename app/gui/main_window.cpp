#include "app/gui/main_window.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QMimeData>
#include <QScrollArea>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>

#include "app/gui/cases_window.h"
#include "app/gui/lesson_window.h"
#include "widgets/compare/caption.h"
#include "widgets/compare/channel_sheet.h"
#include "widgets/compare/error_charts.h"
#include "widgets/controls/activity.h"
#include "widgets/controls/reading_order.h"
#include "widgets/files/dialogs.h"
#include "widgets/panels/display_panel.h"
#include "widgets/panels/filter_panel.h"
#include "widgets/panels/label_list.h"
#include "widgets/panels/layer_list.h"
#include "widgets/panels/methods_panel.h"
#include "widgets/panels/probe_panel.h"
#include "widgets/session/edits.h"
#include "widgets/theme.h"

namespace voxscope::gui {
namespace {

QStringList local_files(const QMimeData& dropped) {
  QStringList paths;
  for (const QUrl& url : dropped.urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

}  // namespace

MainWindow::MainWindow(const Limits& limits)
    : session_(limits),
      measurer_(session_),
      inspector_(session_),
      banner_(new Banner),
      files_(session_.error_handler(), session_.resources()),
      opener_(this, session_, files_, *banner_, [this] { return may_discard(); }),
      dumps_(session_, opener_, files_, *banner_),
      reloader_(session_, opener_, *statusBar()),
      exporter_(this, session_, files_, *banner_),
      views_(new ViewGrid(session_)),
      results_(new ResultsPanel(session_, measurer_)),
      charts_(new ErrorCharts(session_, inspector_)),
      explanation_(new ExplainPanel(session_)),
      methods_(new MethodsPanel(session_)),
      cases_(new CasesWindow(this, session_)),
      convention_(make_label("convention", "quiet")) {
  setWindowIcon(icon("voxscope"));
  setAcceptDrops(true);
  auto* centre = new QWidget;
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(banner_);
  auto* beside = new QHBoxLayout;
  beside->addWidget(views_, 1);
  beside->addWidget(new ChannelSheet(session_, inspector_));
  layout->addLayout(beside, 1);
  layout->addWidget(charts_);
  setCentralWidget(centre);

  const SharedActions actions = add_menus(*this);
  invitations_ = {actions.open, actions.open_folder, actions.lessons, actions.phantom};
  add_docks(actions);
  add_status_bar();
  connect(&session_, &Session::failed, this,
          [this](const QString& message) { banner_->show_message(message, Banner::Tone::problem); });
  for (const auto signal : {&Session::layers_changed, &Session::scene_changed})
    connect(&session_, signal, this, [this] { show_state(); });
  connect(&session_, &Session::view_changed, this, [this] { show_mode(); });
  opener_.on_workspace([this](const StoredView& stored) { show_stored(stored); });
  settling_.setSingleShot(true);
  settling_.callOnTimeout([this] { share_room(); });
  show_state();
  charts_->hide();

  const QSettings settings;
  resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
  // On a small screen, the frame would push the status bar off the edge.
  if (height() + 40 > screen()->availableSize().height()) setWindowState(Qt::WindowMaximized);
  dumps_.dock()->hide();
  first_layout_ = saveState();
  restoreGeometry(settings.value("geometry").toByteArray());
  restoreState(settings.value("layout").toByteArray());
  dumps_.dock()->hide();
}

MainWindow::~MainWindow() {
  // The panels and views refer to the session, which as a member would otherwise go first.
  session_.disconnect();
  if (focusWidget() != nullptr) focusWidget()->blockSignals(true);
  delete cases_;
  qDeleteAll(findChildren<QDockWidget*>());
  delete statusBar();
  delete centralWidget();
}

void MainWindow::add_docks(const SharedActions& actions) {
  const auto dock = [this](const QString& title, QWidget* content, Qt::DockWidgetArea area) {
    auto* made = new QDockWidget(title);
    made->setObjectName(title);
    made->setWidget(content);
    made->setFeatures(QDockWidget::DockWidgetMovable);
    addDockWidget(area, made);
    return made;
  };
  auto* labels = new LabelList(session_, measurer_);
  QDockWidget* layers = dock(
      "Layers", scrolling_column({layer_list_ = new LayerList(session_), new DisplayPanel(session_), labels}),
      Qt::LeftDockWidgetArea);
  auto& column = static_cast<QBoxLayout&>(*labels->parentWidget()->layout());
  // The list takes the spare room, and the space after it does while it is hidden.
  column.setStretchFactor(labels, 1000);
  column.setStretch(column.count() - 1, 1);
  QDockWidget* probe =
      dock("Probe", scrolling_column({probe_ = new ProbePanel(session_)}), Qt::LeftDockWidgetArea);
  addDockWidget(Qt::LeftDockWidgetArea, dumps_.dock());
  // Only once it is shown, since Qt keeps a tab bar that is not in use as an unseen stop for the Tab key.
  connect(dumps_.dock()->toggleViewAction(), &QAction::toggled, this, [this, layers](bool shown) {
    if (!shown || tabifiedDockWidgets(layers).contains(dumps_.dock())) return;
    tabifyDockWidget(layers, dumps_.dock());
    for (QTabBar* bar : findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) bar->setAccessibleName("Panels");
  });
  setTabPosition(Qt::LeftDockWidgetArea, QTabWidget::North);
  QDockWidget* filters = dock(
      "Filters",
      filters_ = new FilterPanel(session_, measurer_, actions.save, actions.run_cases, actions.copy_command),
      Qt::RightDockWidgetArea);
  comparison_ = new ComparisonPanel(session_, inspector_, actions.worst, actions.next_worst);
  auto* pages = new QStackedWidget;
  for (QWidget* page : std::initializer_list<QWidget*>{results_, comparison_, explanation_, methods_})
    pages->addWidget(page);
  // Or the tallest page would hold the panel open, even while it is not shown.
  pages->setMinimumHeight(150);
  findings_ = dock("Results", pages, Qt::RightDockWidgetArea);
  resizeDocks({layers, filters}, {262, 330}, Qt::Horizontal);
  for (QDockWidget* fitted : {probe, filters})
    fitted->findChild<QScrollArea*>()->widget()->installEventFilter(this);
  installEventFilter(this);
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == (watched == this ? QEvent::Resize : QEvent::LayoutRequest)) settling_.start();
  return QMainWindow::eventFilter(watched, event);
}

// The filters and the probe get the height that they need, as long as the panel beside them stays of use.
void MainWindow::share_room() {
  const int mode = static_cast<QStackedWidget&>(*findings_->widget()).currentIndex();
  const int room = centralWidget()->height();
  const std::array heights{mode, room, filters_->full_height(), probe_->sizeHint().height()};
  if (std::exchange(shared_by_, heights) == heights) return;
  auto* filters = findChild<QDockWidget*>("Filters");
  // A large screen has room for tables, but a panel that was widened further stays so.
  auto* layers = findChild<QDockWidget*>("Layers");
  if (width() >= 1900)
    resizeDocks({layers, filters},
                {std::max(layers->width(), width() / 8), std::max(filters->width(), width() / 6)},
                Qt::Horizontal);
  const int title = filters->height() - filters_->height();
  const int findings =
      std::max(std::array{205, room * 72 / 100, room * 55 / 100, 255}.at(mode), room - heights[2] - title);
  const int probe = std::min(room / 3, heights[3] + title + 14);
  resizeDocks({filters, findings_, layers, findChild<QDockWidget*>("Probe")},
              {room - findings, findings, room - probe, probe}, Qt::Vertical);
}

bool MainWindow::focusNextPrevChild(bool next) {
  const QList<QWidget*> stops = reading_order(*this);
  if (stops.empty()) return false;
  const qsizetype at = stops.indexOf(focusWidget());
  stops[(at + (next ? 1 : stops.size() - (at < 0 ? 0 : 1))) % stops.size()]->setFocus(
      next ? Qt::TabFocusReason : Qt::BacktabFocusReason);
  return true;
}

void MainWindow::add_status_bar() {
  convention_->setWordWrap(false);
  convention_->setContentsMargins(8, 2, 0, 2);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addWidget(convention_, 1);
  statusBar()->addPermanentWidget(new Activity(
      {&files_, &session_.preview_worker(), &inspector_.worker(), &methods_->worker(), &cases_->worker(),
       &measurer_.worker()},
      [this](const std::string& title) {
        const bool behind = session_.preview_worker().busy() && !files_.busy();
        banner_->show_message(qt(title) + " was cancelled." +
                                  (behind ? " They show the earlier settings until the next change." : ""),
                              Banner::Tone::notice);
      }));
}

void MainWindow::start(const QStringList& files, const ReadOptions& reading) {
  if (!files.empty()) return opener_.open(files, reading);
  opener_.open_phantom([this] {
    session_.move_cursor({8, 0, 14});  // Off the midline, through the ventricles and the marker.
    invite();
  });
}

void MainWindow::compare_last() {
  files_.enqueue("Comparing", [this](const Context&) {
    return [this] {
      if (!problem().isEmpty() || dumps_.is_open()) return;
      if (session_.layers().size() < 2)
        return banner_->show_message("A comparison needs two files: the result, and then the reference.",
                                     Banner::Tone::problem);
      // Label maps are stacked above scans, but ids follow the order of opening.
      Layers latest = session_.layers();
      std::ranges::sort(latest, std::greater(), &Layer::id);
      session_.select(latest[1].id);
      compare_with(session_, latest[0].id);
      if (latest.size() > 2)
        change_pairing(session_, [&](Pairing& pairing) { pairing.input = latest[2].id; });
    };
  });
}

LessonWindow& MainWindow::show_lessons() {
  if (lessons_ == nullptr) lessons_ = new LessonWindow(this);
  lessons_->show();
  lessons_->raise();
  lessons_->activateWindow();
  return *lessons_;
}

void MainWindow::show_cases() {
  cases_->show();
  cases_->raise();
  cases_->activateWindow();
}

bool MainWindow::save_workspace() {
  return exporter_.save_workspace(
      {session_.view(), session_.selected()->id, session_.pairing(), session_.question(), dumps_.stored()});
}

void MainWindow::show_stored(const StoredView& stored) {
  dumps_.restore(std::nullopt);
  session_.select(stored.selected);
  session_.set_question(stored.question);
  session_.set_pairing(stored.pairing);
  session_.change_view([&](ViewSettings& view) {
    view.ray_caster = std::exchange(view, stored.view).ray_caster;
    if (view.arrangement == Arrangement::error && !stored.pairing) view.arrangement = Arrangement::after;
  });
  dumps_.restore(stored.dumps);
}

Table MainWindow::table() const {
  if (session_.view().arrangement == Arrangement::methods) return methods_->table();
  if (session_.pairing()) return comparison_->table();
  return session_.question() ? explanation_->table() : results_->table();
}

QPixmap MainWindow::picture() const {
  QPixmap views =
      centralWidget()->grab(views_->geometry() | (charts_->isVisible() ? charts_->geometry() : QRect()));
  if (!session_.pairing() || !inspector_.findings().comparison) return views;
  const std::shared_ptr<const TensorComparison>& tensor = session_.pairing()->in_network;
  return with_caption(views, qt(tensor ? tensor->name : session_.selected()->name()), comparison_->summary(),
                      dumps_.chart());
}

void MainWindow::show_mode() {
  auto& pages = static_cast<QStackedWidget&>(*findings_->widget());
  const int mode =
      session_.pairing()
          ? 1
          : (session_.question() ? 2 : (session_.view().arrangement == Arrangement::methods ? 3 : 0));
  if (mode == pages.currentIndex()) return;
  pages.setCurrentIndex(mode);
  findings_->setWindowTitle(std::array{"Results", "Comparison", "Explanation", "Methods"}.at(mode));
  charts_->setVisible(session_.pairing().has_value());
  settling_.start();
}

void MainWindow::invite() {
  const bool empty = session_.layers().empty();
  banner_->show_message(empty ? "Drop a scan here, or open one."
                              : "This head is a phantom to try things on. Drop your own scan here.",
                        Banner::Tone::notice, invitations_.first(empty ? 4 : 3));
}

void MainWindow::show_state() {
  const Layers& layers = session_.layers();
  setWindowTitle(layers.empty() ? "Voxscope[*]"
                                : qt(layers.front().name()).replace("[*]", "[*][*]") + "[*] – Voxscope");
  setWindowModified(session_.document().has_unsaved_work());
  const Scene& scene = session_.scene();
  if (layers.empty() && !scene.layers.empty()) invite();
  if (scene.layers.empty()) return convention_->clear();
  convention_->setText(scene.planes[axial_view].letters.empty()
                           ? "The file gives no orientation, so no side is named."
                       : scene.planes[axial_view].letters[0] == 'L'
                           ? "Neurological convention: the patient's left is on the left."
                           : "Radiological convention: the patient's left is on the right.");
}

bool MainWindow::is_idle() const {
  return !files_.busy() && session_.is_current() && !measurer_.busy() && !inspector_.busy() &&
         !reloader_.busy() && !views_->busy() && !results_->busy() && !methods_->busy() && !cases_->busy() &&
         !settling_.isActive();
}

QString MainWindow::problem() const {
  for (const ShownLayer& shown : session_.scene().layers) {
    if (!shown.result.error.empty()) return message_text(shown.result.error);
  }
  if (const auto& pair = session_.scene().pair; pair && !pair->refusal.empty())
    return message_text(pair->refusal);
  return banner_->problem();
}

void MainWindow::reset_layout() {
  restoreState(first_layout_);
  dumps_.dock()->setVisible(dumps_.is_open());
}

bool MainWindow::may_discard() {
  if (!session_.document().has_unsaved_work()) return true;
  const UnsavedChoice choice = ask_about_unsaved_work(this);
  return choice == UnsavedChoice::discard || (choice == UnsavedChoice::save && save_workspace());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  const bool saving = files_.is_writing();
  event->setAccepted((!saving || ask_to_stop(this, files_.title())) &&
                     (!cases_->busy() || ask_to_stop(this, cases_->worker().title())) && may_discard());
  if (!event->isAccepted()) return;
  files_.cancel();
  cases_->worker().cancel();
  cases_->close();
  if (lessons_ != nullptr) lessons_->close();
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  settings.setValue("layout", saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (local_files(*event->mimeData()).empty()) return;
  event->setDropAction(Qt::CopyAction);  // A move would have the file manager delete them.
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  layer_list_->select_at(mapToGlobal(event->position().toPoint()));
  // Later, since a question asked here would hold up the program that the files came from.
  QTimer::singleShot(0, this, [this, paths = local_files(*event->mimeData())] { opener_.open(paths); });
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

}  // namespace voxscope::gui
