#pragma once

#include <QWidget>

#include "widgets/session/session.h"

namespace voxscope {

/// The position under the pointer, or else at the crosshair, and every layer's voxel and value there.
class ProbePanel : public QWidget {
 public:
  explicit ProbePanel(Session& session);

  QSize sizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  /// Painted as two columns, since labels would lay out the whole dock again at every move of the mouse.
  struct Line {
    QString left;
    QString right;
    bool quiet = false;
    bool small = false;
    QColor swatch;
  };

  void refresh();
  void add_layer(const ShownLayer& shown, const ProbePoint& point);
  /// With every digit, and the bits.
  void add_pair(const ShownLayer& shown, const ProbePoint& point);

  Session& session_;
  std::vector<Line> lines_;
};

}  // namespace voxscope
