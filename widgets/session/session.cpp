#include "widgets/session/session.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include "core/data/field_of_view.h"

namespace voxscope {
namespace {

bool same_results(const Scene& a, const Scene& b) {
  return std::ranges::equal(a.layers, b.layers, [](const ShownLayer& x, const ShownLayer& y) {
    return x.layer().id == y.layer().id && x.layer().steps == y.layer().steps &&
           x.result.error == y.result.error && x.sides[after_side].source == y.sides[after_side].source;
  });
}

bool in_some_layer(const Scene& scene, Side side, const Vec3& world) {
  return std::ranges::any_of(scene.layers, [&](const ShownLayer& shown) {
    const ImageInfo& info = shown.sides[side].info();
    return scene.holds(shown.layer()) && contains(info, nearest_voxel(info.geometry, world));
  });
}

Vec3 clamped_to(const ImageInfo& info, const Vec3& world) {
  Vec3 index = info.geometry.to_index(world);
  for (int axis = 0; axis < 3; ++axis) index[axis] = std::clamp(index[axis], 0.0, info.size[axis] - 1.0);
  return info.geometry.to_world(index);
}

// Along the axes on which it lies outside. The nearest edge would show little but background.
Vec3 centred_in(const ImageInfo& info, const Vec3& world) {
  Vec3 index = info.geometry.to_index(world);
  for (int axis = 0; axis < 3; ++axis) {
    if (!bounds_of(info.size[axis]).holds(index[axis])) index[axis] = std::floor(info.size[axis] / 2.0);
  }
  return info.geometry.to_world(index);
}

}  // namespace

Session::Session(const Limits& limits)
    : resources_(make_resources(limits)),
      evaluator_(make_evaluator({.resources = resources_})),
      previewer_(std::make_shared<Previewer>(*evaluator_)),
      preview_worker_(error_handler(), resources_) {}

std::function<void(const std::string&)> Session::error_handler() {
  return [this](const std::string& message) { Q_EMIT failed(QString::fromStdString(message)); };
}

void Session::edit(const std::string& title, const std::function<void(Layers&)>& change,
                   Document::Edit kind) {
  if (document_.edit(title, change, kind)) after_edit();
}

void Session::edit_layer(LayerId id, const std::string& title, const std::function<void(Layer&)>& change,
                         Document::Edit kind) {
  edit(
      title,
      [&](Layers& layers) {
        const auto found = std::ranges::find(layers, id, &Layer::id);
        if (found != layers.end()) change(*found);
      },
      kind);
}

void Session::undo() {
  document_.undo();
  after_edit();
}

void Session::redo() {
  document_.redo();
  after_edit();
}

void Session::reset(Layers layers, const Vec3& cursor) {
  document_.reset(std::move(layers));
  cursor_ = cursor;
  view_.line = {};
  view_.drawing_box = false;
  view_.picking = Picking::nothing;
  view_.picked.clear();
  after_edit();
}

void Session::reload(const Layer& fresh) {
  document_.reload(fresh);
  after_edit();
}

void Session::mark_saved(const Layer& layer) {
  document_.mark_saved(layer);
  Q_EMIT layers_changed();
}

const Layer* Session::selected() const {
  const Layer* chosen = find_layer(layers(), selected_);
  return chosen != nullptr || layers().empty() ? chosen : &layers().front();
}

void Session::select(LayerId id) {
  if (std::exchange(selected_, id) == id) return;
  if (pairing_ || question_ || view_.arrangement == Arrangement::methods) request_scene();
  Q_EMIT layers_changed();
}

void Session::move_cursor(const Vec3& world) {
  const ShownLayer* shown = shown_selection();
  const bool strays = shown != nullptr && !in_some_layer(*scene_, view_.side(), world);
  place_cursor(strays ? clamped_to(shown->sides[view_.side()].info(), world) : world);
}

void Session::place_cursor(const Vec3& world) {
  cursor_ = world;
  request_scene();
}

ProbePoint Session::probe_point() const {
  if (!hovered_)
    return {scene_->methods_view.value_or(only_view().value_or(axial_view)), view_.side(), scene_->cursor};
  // The slice may have changed under a resting pointer.
  const ViewPlane& plane = scene_->planes[hovered_->view];
  const bool split = view_.arrangement == Arrangement::side_by_side ||
                     view_.arrangement == Arrangement::wipe || scene_->methods_view;
  return {hovered_->view, split ? hovered_->side : view_.side(),
          plane.unproject(plane.project(hovered_->world), scene_->cursor)};
}

void Session::hover(const std::optional<ProbePoint>& point) {
  hovered_ = point;
  Q_EMIT probe_moved();
}

void Session::change_view(const std::function<void(ViewSettings&)>& change) {
  const auto computed = [this] {
    return std::tuple(view_.patient_planes, view_.neurological, view_.scored,
                      view_.arrangement == Arrangement::methods, view_.methods_view);
  };
  const auto before = computed();
  change(view_);
  if (view_.arrangement == Arrangement::methods) {
    pairing_.reset();
    question_.reset();
  }
  if (computed() != before) request_scene();
  Q_EMIT view_changed();
}

void Session::set_method_scores(std::map<std::string, MethodScore> scores) {
  method_scores_ = std::move(scores);
  Q_EMIT view_changed();
}

void Session::set_viewport(ViewIndex view, const Viewport& viewport) {
  if (std::exchange(viewports_[view], viewport) != viewport && (scene_->follows_viewports || !is_current()))
    request_scene();
}

void Session::choose_device(Device device) {
  device_ = device;
  request_scene();
}

void Session::set_pairing(const std::optional<Pairing>& pairing) {
  const bool was_plain = !pairing_ && !question_;
  pairing_ = pairing;
  if (pairing) question_.reset();
  change_mode(was_plain);
}

void Session::suggest_error_limit(double limit) {
  if (std::exchange(suggested_error_limit_, limit) != limit) request_scene();
}

std::string Session::side_title(Side side) const {
  if (!pairing_) return side == before_side ? "Before" : "After";
  if (side == error_side) return error_titles().at(std::to_underlying(pairing_->error_kind));
  return side == before_side ? "Reference" : "Result";
}

void Session::set_question(const std::optional<VoxelQuestion>& question) {
  const bool was_plain = !pairing_ && !question_;
  question_ = question;
  if (question) pairing_.reset();
  change_mode(was_plain);
}

// Both modes are about two images at once.
void Session::change_mode(bool was_plain) {
  const bool plain = !pairing_ && !question_;
  if (plain != was_plain || (!pairing_ && view_.arrangement == Arrangement::error))
    view_.arrangement = plain ? Arrangement::after : Arrangement::side_by_side;
  request_scene();
  Q_EMIT view_changed();
}

std::optional<ViewIndex> Session::only_view() const {
  return view_.arrangement == Arrangement::after ? scene_->only_result_view : scene_->only_view;
}

QRectF Session::bounds(ViewIndex view) const {
  const QRectF& before = scene_->bounds[view];
  const QRectF& after = scene_->moved_bounds[view];
  if (view_.arrangement == Arrangement::after || view_.arrangement == Arrangement::methods) return after;
  const bool is_near = QLineF(before.center(), after.center()).length() < 0.3 * before.width();
  return is_near || view_.arrangement == Arrangement::before ? before : before | after;
}

const ShownLayer* Session::shown_selection() const {
  return selected() != nullptr ? scene_->find(selected()->id) : nullptr;
}

bool Session::is_drawn(const ShownLayer& shown, Side side) const {
  return scene_->shows(shown.layer()) &&
         (view_.labels || scene_->compared_layer != no_layer || !shown.on(side).paint.labels);
}

void Session::after_edit() {
  const LayerId* reference = pairing_ ? std::get_if<LayerId>(&pairing_->against) : nullptr;
  if (pairing_ && (layers().empty() || (reference != nullptr && find_layer(layers(), *reference) == nullptr)))
    set_pairing(std::nullopt);
  if (view_.scored &&
      std::ranges::any_of(*view_.scored, [&](LayerId id) { return find_layer(layers(), id) == nullptr; }))
    change_view([](ViewSettings& view) { view.scored.reset(); });
  request_scene();
  Q_EMIT layers_changed();
}

PreviewRequest Session::request() const {
  PreviewRequest next{layers(),   cursor_,  view_.patient_planes,
                      viewports_, device_,  selected() != nullptr ? selected()->id : no_layer,
                      pairing_,   question_};
  next.neurological = view_.neurological;
  next.scored = view_.scored;
  if (view_.arrangement == Arrangement::methods) next.methods_view = view_.methods_view;
  if (pairing_) next.pairing->error_limit = pairing_->error_limit.value_or(suggested_error_limit_);
  return next;
}

void Session::request_scene() {
  constexpr int patience_ms = 250;
  preview_worker_.replace(
      "Updating the views",
      [this, request = request(), previewer = previewer_](const Context& context) {
        return [this, scene = std::make_shared<const Scene>(previewer->make(request, context))] {
          accept(scene);
        };
      },
      patience_ms);
}

void Session::accept(std::shared_ptr<const Scene> scene) {
  const bool new_results = !same_results(*scene_, *scene);
  const std::shared_ptr<const Scene> old = std::exchange(scene_, std::move(scene));
  Q_EMIT scene_changed();
  if (!new_results) return;
  Q_EMIT results_changed();
  const ShownLayer* shown = shown_selection();
  if (shown == nullptr) return;
  const ShownImage& start = shown->sides[before_side];
  const ShownLayer* was = old->find(shown->layer().id);
  const bool generated = start.source != shown->layer().source;
  if (generated && was != nullptr && !on_one_grid(was->sides[before_side].info(), start.info()))
    return move_cursor(middle_voxel(start.info()));
  // A crop or a closed layer can leave the crosshair where there is nothing to see.
  if (!in_some_layer(*scene_, view_.side(), cursor_))
    move_cursor(centred_in(shown->sides[view_.side()].info(), cursor_));
}

Vec3 middle_voxel(const ImageInfo& info) {
  return info.geometry.to_world(to_vec3({info.size[0] / 2, info.size[1] / 2, info.size[2] / 2}));
}

}  // namespace voxscope
