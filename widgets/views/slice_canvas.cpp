#include "widgets/views/slice_canvas.h"

#include <vtkCamera.h>
#include <vtkRenderer.h>

#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <deque>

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
  std::array<vtkNew<vtkRenderer>, side_count> renderers;
  std::array<std::deque<PictureActor>, side_count> actors;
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
  for (const Pane& pane : panes) {
    wanted.push_back({pane.area, pane.visible_mm(), session.frame().planes[view]});
    for (const ShownLayer& shown : session.frame().layers) {
      wanted.back().layers.push_back(
          {session.is_drawn(shown, pane.side) ? shown.sides[pane.side].pictures[view] : nullptr,
           session.frame().pair ? 1 : shown.layer().display.opacity});
    }
  }
  if (wanted == parts_->drawn) return;

  for (std::size_t i = 0; i < side_count; ++i) {
    vtkRenderer* renderer = parts_->renderers[i];
    renderer->SetDraw(i < wanted.size() && !wanted[i].area.isEmpty() ? 1 : 0);
    if (renderer->GetDraw() == 0) continue;
    const DrawnPane& pane = wanted[i];
    const double width = widget()->width();
    renderer->SetViewport(pane.area.left() / width, 0, i + 1 == wanted.size() ? 1 : pane.area.right() / width,
                          1);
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
