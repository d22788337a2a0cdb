#include "app/gui/actions.h"

#include <QSettings>
#include <QToolButton>

namespace voxscope::gui {

QAction* add_action(QWidget& window, QMenu& menu, const QString& title, const QString& keys,
                    const std::function<void()>& act) {
  auto* action = new QAction(title, &window);
  const QString plain = QString(title).remove('&').remove("…");
  action->setObjectName(plain);
  if (!keys.isEmpty()) action->setShortcuts(QKeySequence::listFromString(keys));
  action->setToolTip(keys.isEmpty() ? plain : plain + '\n' + action->shortcut().toString());
  QObject::connect(action, &QAction::triggered, &window, act);
  menu.addAction(action);
  return action;
}

QToolBar* add_tool_bar(QMainWindow& window) {
  QToolBar* tools = window.addToolBar("Tools");
  tools->setObjectName("Tools");
  tools->setMovable(false);
  tools->setIconSize({18, 18});
  tools->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  window.setContextMenuPolicy(Qt::NoContextMenu);
  return tools;
}

void add_tool(QToolBar& tools, QAction* action, const QString& icon_name, const QString& short_title) {
  action->setIcon(icon(icon_name));
  action->setIconVisibleInMenu(false);
  action->setIconText(short_title.isEmpty() ? action->objectName() : short_title);
  tools.addAction(action);
  auto* button = static_cast<QToolButton*>(tools.widgetForAction(action));
  button->setAccessibleName(action->objectName());
  if (short_title.isEmpty()) button->setToolButtonStyle(Qt::ToolButtonIconOnly);
}

void add_menu_tool(QToolBar& tools, QMenu& menu, const QString& icon_name, const QString& title) {
  menu.menuAction()->setObjectName(title);
  add_tool(tools, menu.menuAction(), icon_name, title);
  static_cast<QToolButton*>(tools.widgetForAction(menu.menuAction()))
      ->setPopupMode(QToolButton::InstantPopup);
}

QAction* add_theme_action(QWidget& window, QMenu& menu) {
  QAction* light = add_action(window, menu, "Light &theme", "", [] {
    QSettings().setValue("theme", remembered_theme() == Theme::dark ? "light" : "dark");
    apply_theme(remembered_theme());
  });
  light->setCheckable(true);
  // Another window may have switched it.
  QObject::connect(&menu, &QMenu::aboutToShow, light,
                   [=] { light->setChecked(remembered_theme() == Theme::light); });
  return light;
}

Theme remembered_theme() {
  return QSettings().value("theme") == "light" ? Theme::light : Theme::dark;
}

}  // namespace voxscope::gui
