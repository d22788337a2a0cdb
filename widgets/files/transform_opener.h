#pragma once

#include "widgets/controls/banner.h"
#include "widgets/session/session.h"

namespace voxscope {

/// Reads transforms in the background, and gives them to a layer's step.
class TransformOpener {
 public:
  TransformOpener(QWidget* window, Session& session, Worker& worker, Banner& banner);

  /// To the last step of the selected layer that takes transforms, or else to a new resample.
  void add_to_selected(const QStringList& paths);

 private:
  void add(const StepPlace& place, const QStringList& paths);
  /// `combine` makes the step's new chain from the one that it has by then and those that were opened.
  void open(const StepPlace& place, const Transforms& transforms,
            const std::function<Transforms(Transforms current, const Transforms& opened)>& combine);

  QWidget* window_;
  Session& session_;
  Worker& worker_;
  Banner& banner_;
};

}  // namespace voxscope
