#pragma once

#include <QAction>

namespace voxscope::gui {

class MainWindow;

/// The actions that also appear outside the menus and the tool bar.
struct SharedActions {
  QAction* open = nullptr;
  QAction* open_folder = nullptr;
  QAction* phantom = nullptr;
  QAction* lessons = nullptr;
  QAction* worst = nullptr;
  QAction* next_worst = nullptr;
  QAction* save = nullptr;
  QAction* run_cases = nullptr;
  QAction* copy_command = nullptr;
};

/// Adds the menus, the tool bar and the shortcuts.
SharedActions add_menus(MainWindow& window);

}  // namespace voxscope::gui
