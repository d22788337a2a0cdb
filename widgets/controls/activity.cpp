#include "widgets/controls/activity.h"

#include <QBoxLayout>
#include <QPushButton>
#include <algorithm>

#include "widgets/controls/controls.h"

namespace voxscope {

Activity::Activity(std::vector<Worker*> workers, std::function<void(const std::string&)> on_cancel)
    : workers_(std::move(workers)), title_(make_label("activity")), bar_(new QProgressBar) {
  title_->setWordWrap(false);
  title_->setMinimumWidth(0);
  bar_->setAccessibleName("Progress");
  bar_->setTextVisible(false);
  bar_->setFixedWidth(140);
  auto* cancel = new QPushButton("Cancel");
  cancel->setAccessibleName("Cancel");
  cancel->setShortcut(Qt::Key_Escape);
  cancel->setStyleSheet("padding: 0 10px");
  connect(cancel, &QPushButton::clicked, [this, on_cancel = std::move(on_cancel)] {
    if (shown_ == nullptr || !shown_->busy()) return;
    shown_->cancel();
    on_cancel(shown_->title());
  });
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  for (QWidget* part : std::initializer_list<QWidget*>{title_, bar_, cancel}) layout->addWidget(part);
  poll_.callOnTimeout([this] { refresh(); });
  poll_.start(100);
  hide();
}

void Activity::refresh() {
  constexpr int moment_ms = 250;
  const auto slow =
      std::ranges::find_if(workers_, [](const Worker* worker) { return worker->running_ms() > moment_ms; });
  shown_ = slow == workers_.end() ? nullptr : *slow;
  setVisible(shown_ != nullptr);
  if (shown_ == nullptr) return;
  title_->setText(fontMetrics().elidedText(qt(shown_->title()), Qt::ElideMiddle, 300));
  bar_->setValue(qRound(100 * std::max(0.0, shown_->progress())));
}

}  // namespace voxscope
