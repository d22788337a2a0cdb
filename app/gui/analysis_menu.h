#pragma once

#include "app/gui/actions.h"
#include "app/gui/menus.h"

namespace voxscope::gui {

/// Comparing, explaining a voxel, and the way to the lessons.
void add_analysis_menu(MainWindow& window, QMenu& menu, QToolBar& tools, SharedActions& shared);

}  // namespace voxscope::gui
