#include "widgets/views/view_grid.h"

#include <QVTKOpenGLNativeWidget.h>

#include <QGridLayout>
#include <QLabel>

#include "widgets/views/slice_view.h"
#include "widgets/views/volume_view.h"

namespace voxscope {

ViewGrid::ViewGrid(Session& session) : session_(session) {
  setAccessibleName("Views");
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->setSpacing(2);
  if (!has_opengl()) {
    auto* message = new QLabel(
        "Images cannot be drawn, because this display has no OpenGL 3.2.\n\n"
        "Install a graphics driver, or Mesa (libgl1-mesa-dri on Debian).\nFilters and saving still work.");
    message->setAlignment(Qt::AlignCenter);
    message->setAccessibleName("No OpenGL");
    grid->addWidget(message);
    return;
  }
  for (const ViewIndex view : {axial_view, coronal_view, sagittal_view}) {
    slices_.push_back(new SliceView(session, view, [this, view] { maximise(slices_[view]); }));
  }
  volume_ = new VolumeView(session, [this] { maximise(volume_); });
  views_ = {slices_[axial_view], volume_, slices_[coronal_view], slices_[sagittal_view]};
  for (int place = 0; place < 4; ++place) grid->addWidget(views_[place], place / 2, place % 2);
  connect(&session, &Session::frame_changed, this, [this] { arrange(); });
}

void ViewGrid::fit() {
  for (SliceView* view : slices_) {
    if (is_aimed_at(view)) view->fit();
  }
  if (is_aimed_at(volume_)) volume_->fit();
}

void ViewGrid::zoom(double factor) {
  for (SliceView* view : slices_) {
    if (is_aimed_at(view)) view->zoom(factor);
  }
  if (is_aimed_at(volume_)) volume_->zoom(factor);
}

void ViewGrid::toggle_maximised() {
  const auto aimed = std::ranges::find_if(views_, [&](const QWidget* view) { return is_aimed_at(view); });
  if (aimed != views_.end()) maximise(*aimed);
}

bool ViewGrid::busy() const {
  return volume_ != nullptr && volume_->busy();
}

void ViewGrid::maximise(QWidget* view) {
  maximised_ = maximised_ != nullptr || session_.frame().only_view ? nullptr : view;
  arrange();
}

void ViewGrid::arrange() {
  const std::optional<ViewIndex> only = session_.frame().only_view;
  const QWidget* alone = only ? slices_[*only] : maximised_;
  for (QWidget* view : views_) view->setVisible(alone == nullptr || view == alone);
}

bool ViewGrid::is_aimed_at(const QWidget* view) const {
  const QWidget* focused = window()->focusWidget();
  return view != nullptr && (view == focused || !std::ranges::contains(views_, focused));
}

void request_opengl() {
  QSurfaceFormat format = QVTKOpenGLNativeWidget::defaultFormat();
  format.setAlphaBufferSize(0);  // With one, a compositor would let the desktop show through.
  QSurfaceFormat::setDefaultFormat(format);
}

}  // namespace voxscope
