#include "widgets/views/slice_canvas.h"

#include <vtkCamera.h>
#include <vtkRenderer.h>

#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <deque>

#include "widgets/session/edited_box.h"
#include "widgets/views/picture_actor.h"
#include "widgets/views/surface.h"

namespace voxscope {
namespace {

struct DrawnLayer {
  PicturePtr picture;
  double opacity;

  bool operator==(const DrawnLayer&) const = default;
};

struct DrawnPane {
  QRectF area;
  QRectF visible_mm;
  ViewPlane plane;
  std::vector<DrawnLayer> layers;

  bool operator==(const DrawnPane&) const = default;
};

// The scene is flat: the plane's millimetres from the middle of the pane, with each layer a step nearer.
Geometry flattened(const Geometry& slice, const DrawnPane& pane, double depth) {
  const auto flat = [&](const Vec3& v) { return Vec3{dot(v, pane.plane.right), dot(v, pane.plane.up), 0}; };
  const QPointF centre = pane.visible_mm.center();
  return {.axes = {flat(slice.axes[0]), flat(slice.axes[1]), {0, 0, 1}},
          .origin = flat(slice.origin) + Vec3{-centre.x(), -centre.y(), depth}};
}

DrawnPane drawn_pane(const Session& session, ViewIndex view, const Pane& pane) {
  const Scene& scene = session.scene();
  DrawnPane drawn{pane.area, pane.visible_mm(), scene.planes[view]};
  // What a box leaves out stays in sight while the box can be dragged.
  const ShownLayer* cropped =
      pane.side == after_side && edited_box(session) ? session.shown_selection() : nullptr;
  for (const ShownLayer& shown : scene.layers) {
    const bool visible = session.is_drawn(shown, pane.side);
    const double opacity = scene.opacity_of(shown);
    if (&shown == cropped)
      drawn.layers.push_back({visible ? shown.sides[before_side].pictures[view] : nullptr, 0.4 * opacity});
    drawn.layers.push_back({visible ? shown.on(pane.side).pictures[view] : nullptr, opacity});
  }
  return drawn;
}

}  // namespace

bool has_opengl() {
  QOpenGLContext context;
  context.setFormat(QVTKOpenGLNativeWidget::defaultFormat());
  QOffscreenSurface surface;
  surface.setFormat(context.format());
  surface.create();
  return QGuiApplication::platformName() != "offscreen" && context.create() &&
         context.makeCurrent(&surface) && !context.isOpenGLES() &&
         context.format().version() >= std::pair(3, 2);
}

struct SliceCanvas::Parts {
  Surface* surface = nullptr;
  std::array<vtkNew<vtkRenderer>, most_panes> renderers;
  std::array<std::deque<PictureActor>, most_panes> actors;
  std::vector<DrawnPane> drawn;
};

SliceCanvas::SliceCanvas(QWidget* parent) : parts_(std::make_unique<Parts>()) {
  parts_->surface = new Surface(parent);
  vtkRenderWindow* window = parts_->surface->renderWindow();
  for (const auto& renderer : parts_->renderers) {
    renderer->SetBackgroundAlpha(1);
    vtkCamera* camera = renderer->GetActiveCamera();
    camera->ParallelProjectionOn();
    camera->SetPosition(0, 0, 2 * max_layers);
    camera->SetClippingRange(1, 3 * max_layers);
    window->AddRenderer(renderer);
  }
}

SliceCanvas::~SliceCanvas() {
  // Its textures go while it still has its context.
  delete parts_->surface;
}

QWidget* SliceCanvas::widget() const {
  return parts_->surface;
}

void SliceCanvas::show(const Session& session, ViewIndex view, const std::vector<Pane>& panes) {
  std::vector<DrawnPane> wanted;
  for (const Pane& pane : panes) wanted.push_back(drawn_pane(session, view, pane));
  if (wanted == parts_->drawn) return;

  for (std::size_t i = 0; i < most_panes; ++i) {
    vtkRenderer* renderer = parts_->renderers[i];
    renderer->SetDraw(i < wanted.size() && !wanted[i].area.isEmpty() ? 1 : 0);
    if (renderer->GetDraw() == 0) continue;
    const DrawnPane& pane = wanted[i];
    const double width = widget()->width();
    const double height = widget()->height();
    renderer->SetViewport(pane.area.left() / width, 1 - pane.area.bottom() / height,
                          pane.area.right() / width, 1 - pane.area.top() / height);
    renderer->GetActiveCamera()->SetParallelScale(pane.visible_mm.height() / 2);
    std::deque<PictureActor>& actors = parts_->actors[i];
    while (actors.size() < pane.layers.size()) actors.emplace_back(renderer);
    for (std::size_t layer = 0; layer < actors.size(); ++layer) {
      const auto [picture, opacity] = layer < pane.layers.size() ? pane.layers[layer] : DrawnLayer{};
      actors[layer].show(picture, picture ? flattened(picture->slice.geometry, pane, layer) : Geometry{},
                         opacity);
    }
  }
  parts_->drawn = std::move(wanted);
  parts_->surface->invalidate();
}

}  // namespace voxscope
