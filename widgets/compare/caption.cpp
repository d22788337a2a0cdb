#include "widgets/compare/caption.h"

#include <QGridLayout>

#include "widgets/controls/controls.h"

namespace voxscope {

QPixmap with_caption(const QPixmap& picture, const QString& title, const QString& words,
                     const QPixmap& inset) {
  const auto showing = [](const QPixmap& pixels) {
    auto* label = new QLabel;
    label->setPixmap(pixels);
    return label;
  };
  QLabel* heading = make_label("caption title", "heading");
  QLabel* sentences = make_label("caption");
  heading->setText(title);
  sentences->setText(words);
  QWidget sheet;
  auto* grid = new QGridLayout(&sheet);
  grid->addWidget(heading, 0, 0);
  grid->addWidget(sentences, 1, 0, Qt::AlignTop);
  grid->addWidget(showing(inset), 0, 1, 2, 1);
  grid->addWidget(showing(picture), 2, 0, 1, 2);
  grid->setColumnStretch(0, 1);
  const int width = grid->minimumSize().width();
  sheet.resize(width, grid->totalHeightForWidth(width));
  return sheet.grab();
}

}  // namespace voxscope
