#pragma once

#include <QWidget>

#include "core/base/table.h"

namespace voxscope {

/// Curves of a table's second and third columns, whose rows are evenly spaced.
struct LineChart {
  Table table;
  /// One for each curve. The last is drawn in the accent colour.
  QStringList names;
  /// Under the right end.
  QString end;
  std::optional<std::size_t> marked_row;
  /// Stands in for the curves if there are none.
  QString note;

  /// Returns the area of the curves.
  QRectF paint(QWidget& widget) const;
};

}  // namespace voxscope
