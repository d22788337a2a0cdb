#include "widgets/controls/reading_order.h"

#include <algorithm>

namespace voxscope {

QList<QWidget*> reading_order(const QWidget& window) {
  QList<QWidget*> children = window.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
  children.removeIf(
      [](const QWidget* child) { return child->isWindow() || !child->isVisible() || !child->isEnabled(); });
  std::ranges::stable_sort(children, {}, &QWidget::y);
  // All that lies beside a tall part is on its line, so a column of panels is finished before the next.
  for (auto first = children.begin(); first != children.end();) {
    auto last = first;
    for (int bottom = (*first)->y(); last != children.end() && (*last)->y() <= bottom; ++last)
      bottom = std::max(bottom, (*last)->geometry().bottom());
    std::ranges::stable_sort(first, last, {}, &QWidget::x);
    first = last;
  }
  QList<QWidget*> stops;
  for (QWidget* child : children) {
    if ((child->focusPolicy() & Qt::TabFocus) != 0 && child->focusProxy() == nullptr) stops << child;
    stops << reading_order(*child);
  }
  return stops;
}

}  // namespace voxscope
