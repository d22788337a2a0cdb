#include "widgets/views/view_grid.h"

#include <QVTKOpenGLNativeWidget.h>

#include <QGridLayout>
#include <QLabel>

#include "widgets/views/legend.h"
#include "widgets/views/slice_view.h"
#include "widgets/views/volume_view.h"

namespace voxscope {

ViewGrid::ViewGrid(Session& session) : session_(session) {
  setAccessibleName("Views");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  auto* grid = new QGridLayout;
  column->addLayout(grid, 1);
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
  place_views();
  column->addWidget(new Legend(session));
  for (const auto signal : {&Session::scene_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { arrange(); });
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

void ViewGrid::close_up() {
  const ShownLayer* shown = session_.shown_selection();
  if (shown == nullptr) return;
  layout()->activate();
  const ImageInfo& before = shown->sides[before_side].info();
  const ImageInfo& after = shown->sides[after_side].info();
  for (int view = 0; view < std::ssize(slices_); ++view) {
    const ViewPlane& plane = session_.scene().planes[view];
    const auto voxel_size = [&](const ImageInfo& info) {
      return std::max(length(voxel_step(info.geometry, plane.right)),
                      length(voxel_step(info.geometry, plane.up)));
    };
    const auto [fine, coarse] = std::minmax({voxel_size(before), voxel_size(after)});
    constexpr double voxel_pixels = 56;
    const double pane_pixels =
        std::min(slices_[view]->panes().back().area.width(), 1.0 * slices_[view]->height());
    slices_[view]->close_up(std::max(2.4 * coarse, fine * pane_pixels / voxel_pixels));
  }
}

void ViewGrid::fit_all() {
  for (SliceView* view : slices_) view->fit();
}

void ViewGrid::toggle_maximised() {
  const auto aimed = std::ranges::find_if(views_, [&](const QWidget* view) { return is_aimed_at(view); });
  if (aimed != views_.end()) maximise(*aimed);
}

ViewIndex ViewGrid::aimed_view() const {
  const auto aimed = std::ranges::find_if(slices_, [&](const QWidget* view) { return is_aimed_at(view); });
  return aimed == slices_.end() ? axial_view : static_cast<ViewIndex>(aimed - slices_.begin());
}

bool ViewGrid::busy() const {
  return volume_ != nullptr && volume_->busy();
}

void ViewGrid::maximise(QWidget* view) {
  maximised_ = maximised_ != nullptr || session_.only_view() ? nullptr : view;
  arrange();
}

void ViewGrid::place_views() {
  auto& grid = static_cast<QGridLayout&>(*layout()->itemAt(0)->layout());
  for (QWidget* view : views_) grid.removeWidget(view);
  for (int place = 0; place < 4; ++place) {
    if (!in_rows_) grid.addWidget(views_[place], place / 2, place % 2);
    if (in_rows_ && place < slice_view_count) grid.addWidget(slices_[place], place, 0, 1, 2);
  }
}

void ViewGrid::arrange() {
  // Three panes need a view's whole width, and two with weights in them do too.
  const bool in_rows =
      (session_.pairing() || session_.question()) && session_.view().arrangement == Arrangement::side_by_side;
  if (std::exchange(in_rows_, in_rows) != in_rows) place_views();
  if (in_rows && maximised_ == volume_) maximised_ = nullptr;
  const std::optional<ViewIndex> only =
      session_.scene().methods_view ? session_.scene().methods_view : session_.only_view();
  const QWidget* alone = only ? slices_[*only] : maximised_;
  // Hiding comes first, so that no view is laid out at a size that it will not keep.
  for (const bool visible : {false, true}) {
    for (QWidget* view : views_) {
      if ((alone != nullptr ? view == alone : view != volume_ || !in_rows) == visible)
        view->setVisible(visible);
    }
  }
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
