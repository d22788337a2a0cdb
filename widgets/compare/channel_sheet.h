#pragma once

#include <QImage>
#include <QWidget>

#include "widgets/session/inspector.h"

namespace voxscope {

/// A small picture of each channel's largest errors. A click shows that channel in the views.
class ChannelSheet : public QWidget {
 public:
  ChannelSheet(Session& session, Inspector& inspector);

  QRect area_of(Index channel) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  void refresh();
  int columns() const;

  Session& session_;
  Inspector& inspector_;
  std::vector<QImage> pictures_;
};

}  // namespace voxscope
