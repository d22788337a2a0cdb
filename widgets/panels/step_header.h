#pragma once

#include <QAbstractButton>

#include "core/pipeline/pipeline.h"

namespace voxscope {

/// A step's name, and while its card is collapsed, what it does. Checked while the card is open.
class StepHeader : public QAbstractButton {
 public:
  StepHeader();

  /// `outcome` is null if the step has none.
  void show_step(const Step& step, const ImageInfo& input, const Outcome* outcome);
  const QString& title() const { return title_; }
  QSize sizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QString title_;
  QString summary_;
};

}  // namespace voxscope
