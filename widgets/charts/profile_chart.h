#pragma once

#include <QWidget>

#include "core/base/table.h"
#include "widgets/session/session.h"

namespace voxscope {

/// The selected layer's values along the line drawn in a view, before and after its filters.
class ProfileChart : public QWidget {
 public:
  explicit ProfileChart(Session& session);

  /// distance_mm, before and after, with no rows if there is no line. Colour gives its first channel.
  Table table() const;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Session& session_;
};

}  // namespace voxscope
