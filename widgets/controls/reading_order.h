#pragma once

#include <QWidget>

namespace voxscope {

/// The controls of a window that Tab stops at, as the eye meets them: panel by panel, and line by line.
QList<QWidget*> reading_order(const QWidget& window);

}  // namespace voxscope
