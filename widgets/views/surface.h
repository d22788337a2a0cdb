#pragma once

#include <QVTKOpenGLNativeWidget.h>
#include <vtkGenericOpenGLRenderWindow.h>

#include <utility>

namespace voxscope {

/// Where VTK draws, during Qt's paint, so that several changes cost one drawing. Its parent takes the input.
class Surface : public QVTKOpenGLNativeWidget {
 public:
  explicit Surface(QWidget* parent) : QVTKOpenGLNativeWidget(parent) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setFocusPolicy(Qt::NoFocus);
    renderWindow()->SetMultiSamples(0);
  }

  void invalidate() {
    stale_ = true;
    update();
  }

 protected:
  void paintGL() override {
    if (std::exchange(stale_, false)) renderWindow()->Render();
    makeCurrent();
    QVTKOpenGLNativeWidget::paintGL();
  }

 private:
  bool stale_ = false;
};

}  // namespace voxscope
