#pragma once

#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

namespace voxscope {

/// What marks a fault.
QColor alarm_colour(const QPalette& palette);

/// Bars side by side. Where they outnumber the pixels, a column shows its tallest, so that no spike is lost.
class BarChart : public QWidget {
 public:
  struct Bar {
    /// From 0 to 1.
    double height = 0;
    /// Drawn in the colour of a fault, and never too short to see.
    bool alarming = false;
    /// Up to here, it is grey.
    double base = 0;
  };

  struct Content {
    std::vector<Bar> bars;
    /// Beside the top of the scale, and under the two ends.
    QString top;
    QString first;
    QString last;
    /// The bar that is pointed out when the pointer is elsewhere.
    std::optional<std::size_t> current;
    /// A line about one bar.
    std::function<QString(std::size_t)> describe;
    /// Stands in for the bars if there are none.
    QString note;
  };

  /// `on_pick` may be null.
  BarChart(const QString& name, std::function<void(std::size_t)> on_pick);

  void show_content(Content content);
  QRectF area_of(std::size_t bar) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QRectF plot() const;
  std::optional<std::size_t> bar_at(double x) const;

  Content content_;
  std::function<void(std::size_t)> on_pick_;
  std::optional<std::size_t> hovered_;
};

}  // namespace voxscope
