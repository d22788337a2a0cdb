#pragma once

#include <QAction>
#include <QMainWindow>
#include <QMenu>
#include <QToolBar>
#include <functional>

#include "widgets/theme.h"

// Menu items and tool buttons, made the same way in every window.
namespace voxscope::gui {

/// Belongs to `window`, under its title without & and …. `keys` are separated by "; ".
QAction* add_action(QWidget& window, QMenu& menu, const QString& title, const QString& keys,
                    const std::function<void()>& act);

QToolBar* add_tool_bar(QMainWindow& window);
/// Shows only the icon if there is no `short_title`.
void add_tool(QToolBar& tools, QAction* action, const QString& icon_name, const QString& short_title = {});
void add_menu_tool(QToolBar& tools, QMenu& menu, const QString& icon_name, const QString& title);

/// Switches every window, and is remembered.
QAction* add_theme_action(QWidget& window, QMenu& menu);
Theme remembered_theme();

}  // namespace voxscope::gui
