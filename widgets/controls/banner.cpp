#include "widgets/controls/banner.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QStyle>

#include "widgets/controls/controls.h"
#include "widgets/words.h"

namespace voxscope {

Banner::Banner() : message_(make_label("banner")), buttons_(make_row({new QWidget})) {
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(12, 5, 6, 5);
  layout->addWidget(message_, 1);
  layout->addWidget(buttons_);
  layout->addWidget(make_button("close", "Dismiss", [this] { hide(); }));
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  hide();
}

void Banner::show_message(const QString& words, Tone tone, const QList<QAction*>& actions) {
  constexpr int most_letters = 700;
  const QString spelt = message_text(words.toStdString());
  message_->setText(spelt.size() > most_letters ? spelt.left(most_letters) + "…" : spelt);
  for (QPushButton* old : buttons_->findChildren<QPushButton*>()) {
    old->hide();
    old->deleteLater();
  }
  for (QAction* action : actions) {
    auto* button = new QPushButton(action->iconText());
    button->setAccessibleName(action->iconText());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    buttons_->layout()->addWidget(button);
  }
  setProperty("role", tone == Tone::notice ? "notice" : "problem");
  style()->polish(this);
  show();
}

QString Banner::problem() const {
  return !isHidden() && property("role") == "problem" ? message_->text() : QString();
}

}  // namespace voxscope
