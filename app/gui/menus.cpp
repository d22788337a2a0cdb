#include "app/gui/menus.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>

#include "app/gui/analysis_menu.h"
#include "app/gui/main_window.h"
#include "ops/filters/filters.h"
#include "widgets/files/dialogs.h"
#include "widgets/panels/display_panel.h"
#include "widgets/panels/filter_panel.h"
#include "widgets/session/edited_turn.h"
#include "widgets/session/edits.h"

namespace voxscope::gui {
namespace {

class MenuBuilder {
 public:
  explicit MenuBuilder(MainWindow& window)
      : window_(window), session_(window.session()), tools_(add_tool_bar(window)) {}

  SharedActions build() {
    add_file_menu(*window_.menuBar()->addMenu("&File"));
    add_edit_menu(*window_.menuBar()->addMenu("&Edit"));
    add_layer_menu(*window_.menuBar()->addMenu("&Layer"));
    add_view_menu(*window_.menuBar()->addMenu("&View"));
    add_analysis_menu(window_, *window_.menuBar()->addMenu("&Analyse"), *tools_, shared_);
    QMenu& help = *window_.menuBar()->addMenu("&Help");
    add(help, "&Shortcuts", "F1",
        [&window = window_] { show_shortcuts(&window, window.findChildren<QAction*>()); });
    add(help, "&About Voxscope", "", [&window = window_] { show_about(&window); });
    add_device_chooser();
    return shared_;
  }

 private:
  QAction* add(QMenu& menu, const QString& title, const QString& keys, const std::function<void()>& act) {
    return add_action(window_, menu, title, keys, act);
  }

  QAction* add_for_layer(QMenu& menu, const QString& title, const QString& keys,
                         const std::function<void()>& act) {
    QAction* action = add(menu, title, keys, act);
    follow(action, &Session::layers_changed,
           [action, &session = session_] { action->setEnabled(session.selected() != nullptr); });
    return action;
  }

  /// Checked while the view setting has `value`. Triggering sets it, or flips it if it is a flag.
  template <class T>
  QAction* add_setting(QMenu& menu, const QString& title, const QString& keys, T ViewSettings::* setting,
                       T value) {
    QAction* action = add(menu, title, keys, [=, &session = session_] {
      session.change_view([&](ViewSettings& view) {
        view.*setting = std::is_same_v<T, bool> && view.*setting == value ? T{} : value;
      });
    });
    action->setCheckable(true);
    follow(action, &Session::view_changed,
           [=, &session = session_] { action->setChecked(session.view().*setting == value); });
    return action;
  }

  void follow(QAction* action, void (Session::*signal)(), const std::function<void()>& update) {
    QObject::connect(&session_, signal, action, update);
    update();
  }

  /// Hides an action while it means nothing for what is open.
  void show_if(QAction* action, bool (*suits)(const Scene&)) {
    follow(action, &Session::scene_changed, [=, &session = session_] {
      action->setVisible(!session.scene().layers.empty() && suits(session.scene()));
    });
  }

  // In the order of Device. One that is not there says why under each step.
  void add_device_chooser() {
    QComboBox* chooser = make_choice(
        "Device", {"Automatic", "CPU", "Ascend NPU", "CANN emulator"},
        [&session = session_](int device) { session.choose_device(static_cast<Device>(device)); });
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    set_plain_tooltip(chooser,
                      "Where the filters run. Automatic prefers an Ascend NPU, whose back end is tested on "
                      "the emulator, not on hardware.");
    auto* title = new QLabel("Device ");
    title->setProperty("role", "quiet");
    title->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    title->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    tools_->addWidget(title);
    tools_->addWidget(chooser);
  }

  void add_file_menu(QMenu& menu) {
    MainWindow& window = window_;
    const auto open_chosen = [&window](const QString& title, const QStringList& filters) {
      return [=, &window] { window.opener().open(ask_files_to_open(&window, title, filters)); };
    };
    shared_.open = add(menu, "&Open…", "Ctrl+O", open_chosen("Open images", image_filters(false)));
    shared_.open_folder = add(menu, "Open &DICOM folder…", "Ctrl+Shift+O", [&window] {
      if (const QString folder = ask_folder(&window, "Open a DICOM folder"); !folder.isEmpty())
        window.opener().open({folder});
    });
    add_recent_menu(*menu.addMenu("Open &recent"));
    shared_.phantom = add(menu, "Open the p&hantom", "", [&window] { window.opener().open_phantom(); });
    menu.addSeparator();
    shared_.save =
        add_for_layer(menu, "&Save result…", "Ctrl+S", [&window] { window.exporter().save_result(); });
    add_for_layer(menu, "Save &every layer…", "", [&window] { window.exporter().save_all(); });
    QAction* transform = add(menu, "Save trans&form…", "", [&window] { window.exporter().save_transform(); });
    for (const auto signal : {&Session::results_changed, &Session::layers_changed}) {
      follow(transform, signal, [transform, &session = session_] {
        const ShownLayer* shown = session.shown_selection();
        transform->setVisible(shown != nullptr && motion_of(shown->result) != Geometry{});
      });
    }
    add_for_layer(menu, "Save as DICO&M…", "", [&window] { window.exporter().save_dicom(); });
    add_for_layer(menu, "Save p&icture…", "",
                  [&window] { window.exporter().save_picture(window.picture()); });
    add_for_layer(menu, "Save &table…", "", [&window] { window.exporter().save_table(window.table()); });
    shared_.copy_command = add_for_layer(menu, "&Copy as command", "Ctrl+Shift+C",
                                         [&window] { window.exporter().copy_command(); });
    shared_.run_cases = add_for_layer(menu, "R&un on cases…", "", [&window] { window.show_cases(); });
    menu.addSeparator();
    add_for_layer(menu, "Open pipe&line…", "", open_chosen("Open a pipeline", {"Pipelines (*.json)"}));
    add_for_layer(menu, "Save &pipeline…", "", [&window] { window.exporter().save_pipeline(); });
    add(menu, "Open wor&kspace…", "",
        open_chosen("Open a workspace", {QString("Workspaces (*%1)").arg(workspace_extension)}));
    add_for_layer(menu, "Save &workspace…", "Ctrl+Shift+S", [&window] { window.save_workspace(); });
    menu.addSeparator();
    add(menu, "&Quit", "Ctrl+Q", [&window] { window.close(); });
    add_tool(*tools_, shared_.open, "open", "Open");
    add_tool(*tools_, shared_.open_folder, "folder", "DICOM");
    tools_->addSeparator();
  }

  void add_recent_menu(QMenu& menu) {
    QObject::connect(&menu, &QMenu::aboutToShow, [&menu, &window = window_] {
      menu.clear();
      for (const QString& path : recent_files()) {
        menu.addAction(path.simplified().replace("&", "&&"),
                       [&window, path] { window.opener().open({path}); });
      }
      menu.addSeparator();
      menu.addAction("Forget these", [] { QSettings().remove("recent"); })
          ->setEnabled(!recent_files().empty());
    });
  }

  void add_edit_menu(QMenu& menu) {
    Session& session = session_;
    const auto add_history = [&](const QString& verb, const QString& keys, void (Session::*act)(),
                                 std::string (Document::*title)() const) {
      QAction* action = add(menu, verb, keys, [&session, act] { (session.*act)(); });
      add_tool(*tools_, action, verb.toLower());
      follow(action, &Session::layers_changed, [=, &session] {
        const QString next = qt((session.document().*title)()).replace("&", "&&");
        action->setEnabled(!next.isEmpty());
        action->setText('&' + verb + ' ' + next.left(1).toLower() + next.mid(1));
      });
    };
    add_history("Undo", "Ctrl+Z", &Session::undo, &Document::undo_title);
    add_history("Redo", "Ctrl+Shift+Z; Ctrl+Y", &Session::redo, &Document::redo_title);
    tools_->addSeparator();
    menu.addSeparator();
    add_for_layer(menu, "F&ind a filter…", "Ctrl+K", [&window = window_] { window.filters().find_filter(); });
    add_for_layer(menu, "Go to the step's &values", "Ctrl+E",
                  [&window = window_] { window.filters().focus_values(); });
    QMenu& filters = *menu.addMenu("Add &filter");
    for (const FilterSpec& filter : all_filters())
      add_for_layer(filters, qt(filter.title), "", [&] { add_step(session, filter); });
  }

  void add_layer_menu(QMenu& menu) {
    Session& session = session_;
    add_for_layer(menu, "&Next layer", "]", [&] { select_neighbour(session, 1); });
    add_for_layer(menu, "&Previous layer", "[", [&] { select_neighbour(session, -1); });
    add_for_layer(menu, "&Duplicate layer", "Ctrl+D",
                  [&] { duplicate_layer(session, session.selected()->id); });
    add_for_layer(menu, "Show the &header…", "H", [&session, &window = window_] {
      show_table(&window, "Header", header_table(*session.selected()));
    });
    add_for_layer(menu, "Close la&yer", "Ctrl+W", [&] { close_layer(session, session.selected()->id); });
    menu.addSeparator();
    for (QAction* action : {add_setting(menu, "&Show labels", "S", &ViewSettings::labels, true),
                            add(menu, "&Fainter labels", "A", [&] { change_label_opacity(session, -0.1); }),
                            add(menu, "S&tronger labels", "D", [&] { change_label_opacity(session, 0.1); })})
      show_if(action,
              [](const Scene& scene) { return std::ranges::any_of(scene.layers, &ShownLayer::has_labels); });
    menu.addSeparator();
    add_for_layer(menu, "&Automatic contrast", "Ctrl+J", [&] { set_window(session, std::nullopt); });
    menu.addMenu(make_contrast_menu(session, &menu));
  }

  void add_view_menu(QMenu& menu) {
    Session& session = session_;
    ViewGrid& views = window_.views();
    constexpr auto arrangement = &ViewSettings::arrangement;
    for (const auto& [title, key, shown, side] :
         {std::tuple{"&Before", "1", Arrangement::before, before_side},
          {"&After", "2", Arrangement::after, after_side}}) {
      QAction* action = add_setting(menu, title, key, arrangement, shown);
      add_tool(*tools_, action, action->objectName().toLower(), action->objectName());
      follow(action, &Session::view_changed, [=, &session] {
        action->setIconText(qt(session.side_title(side)));
        action->setText(session.pairing() ? action->iconText() : title);
      });
    }
    add_tool(*tools_, add_setting(menu, "&Side by side", "3", arrangement, Arrangement::side_by_side),
             "side-by-side", "Side by side");
    add_tool(*tools_, add_setting(menu, "&Wipe", "4", arrangement, Arrangement::wipe), "wipe", "Wipe");
    QAction* methods = add_for_layer(menu, "Every met&hod", "6", [&] {
      if (session.view().arrangement == Arrangement::methods)
        return session.change_view([](ViewSettings& view) { view.arrangement = Arrangement::after; });
      session.change_view([&](ViewSettings& view) { view.methods_view = views.aimed_view(); });
      compare_methods(session);
    });
    methods->setCheckable(true);
    follow(methods, &Session::view_changed, [=, &session] {
      methods->setChecked(session.view().arrangement == Arrangement::methods);
      methods->setVisible(!session.pairing());
    });
    add_tool(*tools_, methods, "methods", "Methods");
    QAction* error = add_setting(menu, "E&rror map", "5", arrangement, Arrangement::error);
    add_tool(*tools_, error, "difference", "Error");
    follow(error, &Session::view_changed,
           [=, &session] { error->setVisible(session.pairing().has_value()); });
    add(menu, "Fli&p before and after", "B", [&] {
      session.change_view([](ViewSettings& view) {
        view.arrangement = view.side() == before_side ? Arrangement::after : Arrangement::before;
      });
    });
    menu.addSeparator();
    tools_->addSeparator();
    add_tool(*tools_, add(menu, "&Fit", "R; Ctrl+F", [&] { views.fit(); }), "fit");
    add(menu, "&Zoom to the voxels", "Z", [&] { views.close_up(); });
    add(menu, "Zoom &in", "+; =", [&] { views.zoom(1.25); });
    add(menu, "Zoom &out", "-", [&] { views.zoom(0.8); });
    add(menu, "&Maximise the view", "M", [&] { views.toggle_maximised(); });
    add_tool(*tools_, add_setting(menu, "Draw a profile &line", "L", &ViewSettings::drawing_line, true),
             "line");
    add_for_layer(menu, "Measure an a&ngle", "Shift+L", [&] { start_picking(session, Picking::angle); });
    add_for_layer(menu, "&Go to a position…", "Ctrl+G", [&session, &window = window_] {
      const ShownLayer* shown = session.shown_selection();
      if (const auto position = shown != nullptr
                                    ? ask_position(&window, shown->on(session.view().side()).info())
                                    : std::nullopt) {
        session.hover(std::nullopt);
        session.move_cursor(*position);
      }
    });
    show_if(add_setting(menu, "Patient's left on the lef&t", "", &ViewSettings::neurological, true),
            [](const Scene& scene) { return scene.base().sides[after_side].info().oriented; });
    add_setting(menu, "&Crosshair", "X", &ViewSettings::crosshair, true);
    show_if(add_setting(menu, "Tr&ue patient planes", "P", &ViewSettings::patient_planes, true),
            [](const Scene& scene) {
              return !scene.only_view && scene.base().sides[after_side].info().oriented;
            });
    add_volume_menu(*menu.addMenu("&3D"));
    menu.addSeparator();
    add_theme_action(window_, menu);
    add(menu, "R&eset the layout", "", [&window = window_] { window.reset_layout(); });
  }

  void add_volume_menu(QMenu& menu) {
    using enum VolumeStyle;
    auto* styles = new QActionGroup(&menu);
    for (const auto& [title, style] : {std::pair{"&Automatic", automatic},
                                       {"&Skin", skin},
                                       {"Soft &tissue", soft},
                                       {"&Bone or bright tissue", bone},
                                       {"&Maximum intensity", brightest},
                                       {"&No volume", hidden}}) {
      styles->addAction(add_setting(menu, title, "", &ViewSettings::volume_style, style));
    }
    menu.addSeparator();
    add_setting(menu, "Slice &planes", "", &ViewSettings::planes_in_3d, true);
    add_setting(menu, "&Cut at the crosshair", "K", &ViewSettings::cut_in_3d, true);
    add_caster_menu(*menu.addMenu("&Draw with"));
    add_menu_tool(*tools_, menu, "cube", "3D");
    show_if(menu.menuAction(), [](const Scene& scene) { return !scene.only_view; });
  }

  // A matter of the machine, so it is remembered there and not in a workspace.
  void add_caster_menu(QMenu& menu) {
    const QStringList names{"auto", "gpu", "cpu"};
    const auto remembered = static_cast<RayCaster>(
        std::max<qsizetype>(0, names.indexOf(QSettings().value("volume_rendering").toString())));
    session_.change_view([&](ViewSettings& view) { view.ray_caster = remembered; });
    auto* casters = new QActionGroup(&menu);
    for (int i = 0; const char* title : {"&Whichever suits", "The &graphics card", "The &CPU"}) {
      QAction* action = casters->addAction(
          add_setting(menu, title, "", &ViewSettings::ray_caster, static_cast<RayCaster>(i)));
      QObject::connect(action, &QAction::triggered,
                       [name = names[i++]] { QSettings().setValue("volume_rendering", name); });
    }
  }

  MainWindow& window_;
  Session& session_;
  QToolBar* tools_;
  SharedActions shared_;
};

}  // namespace

SharedActions add_menus(MainWindow& window) {
  return MenuBuilder(window).build();
}

}  // namespace voxscope::gui
