#include "app/gui/analysis_menu.h"

#include <QClipboard>
#include <QGuiApplication>
#include <nlohmann/json.hpp>

#include "app/gui/main_window.h"
#include "widgets/files/dialogs.h"
#include "widgets/session/edits.h"

namespace voxscope::gui {
namespace {

void follow(Session& session, QAction* action, const std::function<void()>& update) {
  for (const auto signal : {&Session::layers_changed, &Session::view_changed})
    QObject::connect(&session, signal, action, update);
  update();
}

void add_comparisons(MainWindow& window, QMenu& menu) {
  Session& session = window.session();
  QAction* mark = add_action(window, menu, "Use the selected layer as the &reference", "C",
                             [&session] { compare_with(session, session.selected()->id); });
  follow(session, mark, [=, &session] { mark->setEnabled(session.layers().size() > 1); });
  add_action(window, menu, "Two &dump folders…", "", [&window] {
    const QString result = ask_folder(&window, "Open the dump to check");
    const QString reference = result.isEmpty() ? "" : ask_folder(&window, "Open the reference dump");
    if (!reference.isEmpty()) window.opener().open({result, reference});
  });
  menu.addSection("The last filter, in two ways");
  for (const auto& [title, against] :
       {std::pair<const char*, Counterpart>{"Ascend &NPU against the CPU", Device::ascend},
        {"CANN &emulator against the CPU", Device::emulator},
        {"&float16 against float32", DType::float16},
        {"&bfloat16 against float32", DType::bfloat16}}) {
    QAction* action =
        add_action(window, menu, title, "", [=, &session] { session.set_pairing(Pairing{against}); });
    follow(session, action, [=, &session] { action->setEnabled(session.selected() != nullptr); });
  }
  menu.addSeparator();
  QAction* stop = add_action(window, menu, "&Stop comparing", "Shift+C", [&session] {
    session.set_pairing(std::nullopt);
    session.change_view([](ViewSettings& view) { view.scored.reset(); });
  });
  follow(session, stop, [=, &session] { stop->setEnabled(session.pairing() || session.view().scored); });
}

void toggle_explaining(MainWindow& window) {
  Session& session = window.session();
  const ShownLayer* shown = session.shown_selection();
  if (session.question() || shown == nullptr) {
    session.set_question(std::nullopt);
    return window.views().fit_all();
  }
  const Geometry& grid = shown->sides[after_side].info().geometry;
  session.move_cursor(grid.to_world(to_vec3(nearest_voxel(grid, session.cursor()))));
  session.set_question(VoxelQuestion{});
  window.views().close_up();
}

}  // namespace

void add_analysis_menu(MainWindow& window, QMenu& menu, QToolBar& tools, SharedActions& shared) {
  Session& session = window.session();
  Inspector& inspector = window.inspector();
  tools.addSeparator();
  QMenu& comparisons = *menu.addMenu("&Compare");
  add_comparisons(window, comparisons);
  add_menu_tool(tools, comparisons, "compare", "Compare");

  shared.worst = add_action(window, menu, "&Worst voxel", "W", [&] { inspector.show_worst(0); });
  shared.next_worst = add_action(window, menu, "&Next worst voxel", "N", [&] { inspector.show_worst(1); });
  QAction* previous =
      add_action(window, menu, "&Previous worst voxel", "Shift+N", [&] { inspector.show_worst(-1); });
  QAction* copy = add_action(window, menu, "Copy the crosshair's &index", "Ctrl+I", [&] {
    QGuiApplication::clipboard()->setText(qt(inspector.index_at_crosshair()));
  });
  follow(session, copy, [=, &session] { copy->setEnabled(session.pairing().has_value()); });
  QAction* save = add_action(window, menu, "&Save the comparison…", "",
                             [&] { window.exporter().save_comparison(inspector.report()); });
  const auto enable = [&inspector, save, jumps = std::array{shared.worst, shared.next_worst, previous}] {
    const Findings& findings = inspector.findings();
    for (QAction* jump : jumps) jump->setEnabled(findings.comparison && !findings.comparison->worst.empty());
    save->setEnabled(findings.causes.has_value());
  };
  inspector.on_change(enable);
  enable();

  menu.addSeparator();
  QAction* explain =
      add_action(window, menu, "&Explain this voxel", "E", [&window] { toggle_explaining(window); });
  explain->setCheckable(true);
  follow(session, explain, [=, &session] { explain->setChecked(session.question().has_value()); });
  add_tool(tools, explain, "explain", "Explain");
  shared.lessons = add_action(window, menu, "&Lessons", "Ctrl+L", [&window] { window.show_lessons(); });
  add_tool(tools, shared.lessons, "lesson", "Lessons");
}

}  // namespace voxscope::gui
