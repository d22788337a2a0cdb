#pragma once

#include <QWidget>

#include "core/base/table.h"

namespace voxscope {

/// Curves of a table's columns after the first, whose rows are evenly spaced.
struct LineChart {
  Table table;
  /// One for each curve. The last is drawn in the accent colour.
  QStringList names;
  /// Under the right end.
  QString end;
  std::optional<std::size_t> marked_row;
  /// Stands in for the curves if there are none.
  QString note;
  /// If there are any, one for each curve. A curve that is clear is left out.
  QList<QColor> colours;
  /// Under the left end.
  QString start = "0";

  /// Returns the area of the curves.
  QRectF paint(const QWidget& widget, QPainter& painter) const;
};

}  // namespace voxscope
