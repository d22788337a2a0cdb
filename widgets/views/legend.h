#pragma once

#include <QWidget>

#include "widgets/session/session.h"

namespace voxscope {

/// The colours of a paint from one end of its window to the other, with what it lets through left clear.
QImage colour_ramp(const Paint& paint, int width);

/// A colour bar for each image on show, beneath the views so that it covers none of them.
class Legend : public QWidget {
 public:
  explicit Legend(Session& session);

  QRectF bar_of(std::size_t entry) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Entry {
    QString title;
    Paint paint;
  };

  void refresh();
  void add_entries(const ShownLayer& shown);
  int columns() const;
  QRectF cell_of(std::size_t entry) const;

  Session& session_;
  std::vector<Entry> entries_;
};

}  // namespace voxscope
