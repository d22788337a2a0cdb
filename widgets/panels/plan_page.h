#pragma once

#include <QLabel>

#include "widgets/session/measurer.h"

namespace voxscope {

/// What the selected layer's steps do to it and to the layers that follow it: headlines, a table of before
/// and after, and the rest behind a link. A lost label is a link to its place.
class PlanPage : public QLabel {
 public:
  PlanPage(Session& session, Measurer& measurer);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void refresh();
  void follow_link(const QString& link);

  Session& session_;
  Measurer& measurer_;
  bool detailed_ = false;
};

}  // namespace voxscope
