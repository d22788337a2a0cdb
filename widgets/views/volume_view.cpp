#include "widgets/views/volume_view.h"

#include <QMouseEvent>
#include <algorithm>
#include <climits>
#include <cmath>

#include "core/data/field_of_view.h"
#include "widgets/views/annotations.h"
#include "widgets/views/slice_view.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

bool same_content(const VolumeRequest& a, const VolumeRequest& b) {
  return a.intensities.key() == b.intensities.key() &&
         std::ranges::equal(a.regions, b.regions, {}, &VolumeInput::key, &VolumeInput::key) &&
         a.planes == b.planes && a.cut == b.cut && a.caster == b.caster && a.style == b.style &&
         a.centre == b.centre;
}

// A second scan over the first has no threshold of its own, and its surface would hide everything.
bool is_region(const ShownImage& image, const Display& display) {
  return image.paint.labels || (image.paint.clear && (is_centred(display.colour_map) || display.thresholds));
}

// Along the slice that faces the viewer most.
ViewIndex cut_view(const Scene& scene, const Orbit& orbit) {
  return std::ranges::max({axial_view, coronal_view, sagittal_view}, {}, [&](ViewIndex view) {
    return std::abs(dot(scene.planes[view].normal, orbit.towards_viewer()));
  });
}

void draw_orientation_marker(QPainter& painter, QPointF centre, const Orbit& orbit, bool oriented) {
  const std::array<QColor, 3> colours{QColor(240, 128, 112), QColor(132, 210, 140), QColor(120, 176, 255)};
  std::array ends{0, 1, 2, 3, 4, 5};
  const auto direction = [](int end) {
    Vec3 unit{};
    unit[end / 2] = end % 2 == 1 ? 1 : -1;
    return unit;
  };
  std::ranges::sort(ends, {}, [&](int end) { return dot(direction(end), orbit.towards_viewer()); });
  painter.setRenderHint(QPainter::Antialiasing);
  for (const int end : ends) {
    if (!oriented && end % 2 == 0) continue;
    const QPointF along(dot(direction(end), orbit.right()), -dot(direction(end), orbit.up()));
    const QColor colour =
        colours[end / 2].darker(dot(direction(end), orbit.towards_viewer()) < -0.01 ? 170 : 100);
    painter.setPen(QPen(colour, 1.5));
    painter.drawLine(centre, centre + 18 * along);
    const char letter = oriented ? patient_side(end / 2, end % 2 == 1) : "xyz"[end / 2];
    draw_caption(painter, QRectF(centre + 28 * along - QPointF(10, 10), QSizeF(20, 20)), Qt::AlignCenter,
                 QString(QChar(letter)), colour);
  }
}

}  // namespace

VolumeView::VolumeView(Session& session, std::function<void()> on_double_click)
    : session_(session),
      on_double_click_(std::move(on_double_click)),
      worker_(session.error_handler(), session.resources(), Worker::Priority::background) {
  setAccessibleName("3D view");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(140, 120);
  surface_.create();
  rest_.setSingleShot(true);
  rest_.setInterval(300);
  rest_.callOnTimeout(this, [this] { render(Quality::still); });
  long_rest_.setSingleShot(true);
  long_rest_.setInterval(700);
  long_rest_.callOnTimeout(this, [this] { render(Quality::refined); });
  for (const auto signal : {&Session::scene_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { follow_session(); });
}

VolumeView::~VolumeView() {
  worker_.wind_up([this] { scene_.reset(); });
}

void VolumeView::fit() {
  orbit_ = {};
  render(Quality::still);
}

void VolumeView::zoom(double factor) {
  orbit_.zoom = std::clamp(orbit_.zoom * factor, 0.3, 20.0);
  render(Quality::turning);
}

VolumeRequest VolumeView::current_request() const {
  const Scene& scene = session_.scene();
  const ViewSettings& view = session_.view();
  VolumeRequest request{.caster = view.ray_caster,
                        .style = view.volume_style,
                        .orbit = orbit_,
                        .pixels = size() * devicePixelRatio()};
  if (scene.layers.empty()) return request;
  const ImageInfo& base = scene.base().sides[before_side].info();
  request.centre = centre_of(base);
  request.radius = 0.5 * length(extent_of(base));
  const ViewIndex across = cut_view(scene, orbit_);
  const Vec3& normal = scene.planes[across].normal;
  if (view.cut_in_3d)
    request.cut = {scene.cursor, dot(normal, orbit_.towards_viewer()) < 0 ? -1 * normal : normal};
  for (const ShownLayer& shown : scene.layers) {
    if (!session_.is_drawn(shown, view.side())) continue;
    const VolumeInput input{shown.sides[view.side()], shown.layer().display};
    if (view.cut_in_3d) request.planes.push_back({input.image.pictures[across], scene.opacity_of(shown)});
    if (is_region(input.image, input.display)) {
      request.regions.push_back(input);
    } else if (!request.intensities.image.source) {
      request.intensities = input;
      // An array has no skin, and nor has what a microscope saw.
      if ((shown.layer().is_array || std::ranges::max(extent_of(input.image.info())) < 10 ||
           !input.image.info().oriented) &&
          view.volume_style == VolumeStyle::automatic)
        request.style = VolumeStyle::brightest;
      for (const PicturePtr& picture : input.image.pictures) {
        if (view.planes_in_3d && !view.cut_in_3d) request.planes.push_back({picture});
      }
    }
  }
  return request;
}

void VolumeView::follow_session() {
  VolumeRequest request = current_request();
  if (same_content(request, shown_)) return;
  shown_ = std::move(request);
  worker_.cancel();
  long_rest_.stop();
  rest_.start();
}

void VolumeView::render(Quality quality) {
  long_rest_.stop();
  if (!isVisible()) return;
  // Turning the view should not wait for the finer copy.
  const int patience_ms = shown_.quality == Quality::refined ? 0 : INT_MAX;
  shown_ = current_request();
  shown_.quality = quality;
  if (quality == Quality::turning) rest_.start();
  const std::string title = quality == Quality::refined ? "Refining the 3D view" : "Rendering in 3D";
  worker_.replace(
      title,
      [this, request = shown_](const Context& context) {
        if (!scene_) scene_ = std::make_unique<VolumeScene>(surface_);
        return [this, picture = scene_->render(request, context)] {
          picture_ = picture;
          setAccessibleDescription(
              picture.on_gpu ? "Drawn by the graphics card"
                             : qt("Drawn by the CPU" +
                                  (picture.fallback.empty() ? "" : ", because " + picture.fallback)));
          if (picture.can_refine && shown_.quality == Quality::still && !rest_.isActive()) long_rest_.start();
          update();
        };
      },
      patience_ms);
}

void VolumeView::turn(QPointF degrees) {
  orbit_.azimuth_degrees += degrees.x();
  orbit_.elevation_degrees = std::clamp(orbit_.elevation_degrees + degrees.y(), -90.0, 90.0);
  render(Quality::turning);
}

void VolumeView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  QLinearGradient backdrop(0, 0, 0, height());
  backdrop.setStops({{0, QColor(28, 33, 42)}, {1, QColor(8, 9, 12)}});
  painter.fillRect(rect(), backdrop);
  if (session_.scene().layers.empty()) return;
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  QRectF target({}, QSizeF(picture_.image.size()).scaled(size(), Qt::KeepAspectRatio));
  target.moveCenter(QRectF(rect()).center());
  painter.drawImage(target, picture_.image);
  draw_caption(painter, QRectF(rect()).adjusted(6, 3, 0, 0), Qt::AlignLeft | Qt::AlignTop | Qt::TextWordWrap,
               picture_.fallback.empty() ? "3D" : "3D\n" + accessibleDescription());
  draw_orientation_marker(painter, {42.0, height() - 42.0}, picture_.orbit,
                          session_.scene().base().sides[after_side].info().oriented);
}

void VolumeView::resizeEvent(QResizeEvent* /*event*/) {
  rest_.start();
}

void VolumeView::showEvent(QShowEvent* /*event*/) {
  rest_.start();
}

void VolumeView::mousePressEvent(QMouseEvent* event) {
  dragged_to_ = event->position();
}

void VolumeView::mouseMoveEvent(QMouseEvent* event) {
  take_focus_from_pointer(*this);
  const QPointF moved = event->position() - std::exchange(dragged_to_, event->position());
  if (event->buttons().testFlag(Qt::LeftButton)) turn(moved / 2);
  if (event->buttons().testFlag(Qt::RightButton)) zoom(std::exp(-moved.y() / 100));
}

void VolumeView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  on_double_click_();
}

void VolumeView::wheelEvent(QWheelEvent* event) {
  zoom(std::pow(1.15, event->angleDelta().y() / 120.0));
}

void VolumeView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Right || key == Qt::Key_Left) return turn({key == Qt::Key_Right ? 10.0 : -10.0, 0});
  if (key == Qt::Key_Down || key == Qt::Key_Up) return turn({0, key == Qt::Key_Down ? 10.0 : -10.0});
  QWidget::keyPressEvent(event);
}

}  // namespace voxscope
