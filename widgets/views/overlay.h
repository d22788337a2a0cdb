#pragma once

#include <QPainter>
#include <QWidget>
#include <functional>

namespace voxscope {

/// What is painted over VTK's picture. Its parent takes the input.
class Overlay : public QWidget {
 public:
  Overlay(QWidget* parent, std::function<void(QPainter&)> draw) : QWidget(parent), draw_(std::move(draw)) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setObjectName("annotations");
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    draw_(painter);
  }

 private:
  std::function<void(QPainter&)> draw_;
};

}  // namespace voxscope
