#include "widgets/scene/preview.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "app/library/scene.h"
#include "core/base/text.h"
#include "core/data/field_of_view.h"

namespace voxscope {
namespace {

bool keeps_quantity(const Step& step) {
  return !step.enabled || step.filter->role == FilterRole::measure ||
         (step.filter->keeps_quantity && step.output.empty());
}

// Whether one window suits both, in which case sharing it keeps a flip between them honest.
bool alike(const ValueRange& a, const ValueRange& b) {
  return std::min(a.high, b.high) - std::max(a.low, b.low) >
         0.85 * (std::max(a.high, b.high) - std::min(a.low, b.low));
}

// A generated image has no input, so it stands in for one.
SourcePtr starting_image(const LayerResult& result) {
  SourcePtr start = result.layer.source;
  for (std::size_t i = 0; i < result.outcomes.size(); ++i) {
    if (result.steps[i].enabled && result.steps[i].filter->role == FilterRole::generate)
      start = result.outcomes[i].image;
  }
  return start;
}

// The view in which every layer is one slice thick on these sides.
std::optional<ViewIndex> flat_view(const Scene& scene, std::initializer_list<Side> sides) {
  for (const ViewIndex view : {axial_view, coronal_view, sagittal_view}) {
    const auto flat = [&](const ShownLayer& shown) {
      return !scene.holds(shown.layer()) || std::ranges::all_of(sides, [&](Side side) {
        const ImageInfo& info = shown.sides[side].info();
        return info.size[axis_across(info.geometry, scene.planes[view].normal)] == 1;
      });
    };
    if (std::ranges::all_of(scene.layers, flat)) return view;
  }
  return std::nullopt;
}

std::set<Index> inputs_of(const Layers& layers) {
  std::set<Index> ids;
  for (const Layer& layer : layers) {
    ids.insert(layer.source->id());
    for (const Step& step : layer.steps) {
      for (const auto& [name, value] : step.settings.values) {
        for (const SourcePtr& source : sources_in(value)) ids.insert(source->id());
      }
    }
  }
  return ids;
}

// Zero is in the middle of these colours, whatever the window's ends.
ValueRange about_zero(const ValueRange& window) {
  const double reach = std::max(-window.low, window.high);
  return window.low < 0 && window.high > 0 ? window : ValueRange{-reach, reach};
}

// A signed map starts without its weakest values, which would otherwise cover the whole head.
ValueRange clear_values(const Display& display, const ValueRange& window, const Contrast& contrast) {
  if (!is_centred(display.colour_map))
    return {-INFINITY, display.thresholds ? display.thresholds->high : window.low};
  const double weak = *parse_number(text("{:.2g}", 0.35 * contrast.centred.high));
  return display.thresholds.value_or(ValueRange{-weak, weak});
}

void outline_if_scored(const ScoredPair& scored, ShownLayer& shown) {
  const auto side = std::ranges::find(scored, shown.layer().id);
  if (side == scored.end()) return;
  for (ShownImage& image : shown.sides) {
    image.paint.outline = true;
    std::ranges::fill(image.paint.palette | std::views::drop(1), scored_colours.at(side - scored.begin()));
  }
}

struct PictureOrder {
  const ShownImage* image;
  SlicePlan plan;
  std::vector<PicturePtr*> places;
  Slice slice;
};

}  // namespace

const ShownLayer* Scene::find(LayerId id) const {
  const auto found = std::ranges::find(layers, id, [](const ShownLayer& shown) { return shown.layer().id; });
  return found == layers.end() ? nullptr : &*found;
}

bool Scene::is_overlay(const Layer& layer) const {
  const auto lowest = std::ranges::find_if(layers, [&](const ShownLayer& shown) {
    return shown.layer().id == layer.id || shown.layer().display.visible;
  });
  return compared_layer == no_layer && lowest != layers.end() && lowest->layer().id != layer.id;
}

const ShownLayer* Scene::topmost(bool labels, LayerId preferred) const {
  if (const ShownLayer* wanted = find(preferred); wanted != nullptr && wanted->has_labels() == labels)
    return wanted;
  for (const ShownLayer& shown : std::views::reverse(layers)) {
    if (shown.has_labels() == labels && shows(shown.layer())) return &shown;
  }
  return nullptr;
}

double Scene::opacity_of(const ShownLayer& shown) const {
  return compared_layer != no_layer || (scored && std::ranges::contains(*scored, shown.layer().id)) ||
                 shown.sides[after_side].paint.square_mm > 0
             ? 1
             : shown.layer().display.opacity;
}

Scene Previewer::make(const PreviewRequest& request, const Context& context) {
  Scene scene{.cursor = request.cursor, .scored = request.scored};
  std::erase_if(last_results_,
                [&](const auto& entry) { return find_layer(request.layers, entry.first) == nullptr; });
  evaluator_.keep_only(inputs_of(request.layers));
  const Layer* lowest = nullptr;
  const std::vector<LayerResult> results = set_up_layers(request.layers, request.device, evaluator_, context);
  for (const LayerResult& result : results) {
    const bool selected = result.layer.id == request.selected;
    ShownLayer& shown =
        scene.layers.emplace_back(show(result, selected && request.methods_view ? nullptr : lowest, context));
    if (lowest == nullptr && result.layer.display.visible) lowest = &result.layer;
    if (request.scored) outline_if_scored(*request.scored, shown);
    if (!selected) continue;
    if (request.methods_view) show_methods(scene, shown, request, context);
    if (request.question) scene.explained = explain_at(result, *request.question, request.cursor, context);
    if (!request.pairing) continue;
    scene.pair = pairs_.pair(results, result, *request.pairing, context);
    show_pair(scene, shown, *request.pairing, context);
  }
  if (!scene.pair) pairs_.forget();
  if (scene.layers.empty()) return scene;

  const auto& [before, after, error] = scene.base().sides;
  const bool flat = std::ranges::contains(before.info().size, 1);
  const LayerResult& base = scene.base().result;
  const bool is_turned =
      std::ranges::any_of(base.steps, [](const Step& step) { return step.enabled && step.filter->motion; });
  const Vec3 middle = centre_of(before.info());
  const Vec3 travel = is_turned ? motion_of(base).to_world(middle) - middle : Vec3{};
  for (const ViewIndex view : {axial_view, coronal_view, sagittal_view}) {
    // The image's own planes would turn with a new header, and hide the turn.
    const ViewPlane& plane = scene.planes[view] =
        view_plane(view, after.info(), (request.patient_planes || is_turned) && !flat, request.neurological);
    scene.bounds[view] = plane.bounds_of(before.info());
    scene.moved_bounds[view] = scene.bounds[view].translated(plane.project(travel));
  }
  scene.only_view = flat_view(scene, {before_side, after_side});
  scene.only_result_view = flat_view(scene, {after_side});
  if (!scene.methods.empty()) scene.methods_view = scene.only_view.value_or(*request.methods_view);
  draw(scene, request, context);
  return scene;
}

ShownLayer Previewer::show(LayerResult result, const Layer* beneath, const Context& context) {
  ShownLayer shown{.result = std::move(result)};
  const Display& display = shown.layer().display;
  auto& [before, after, error] = shown.sides;
  SourcePtr& last = last_results_[shown.layer().id];
  if (shown.result.error.empty() || !last) last = shown.result.image();
  after.source = last;
  before.source = starting_image(shown.result);

  before.contrast = contrast_of(*before.source, display, context);
  const bool same_quantity =
      shown.result.error.empty() && std::ranges::all_of(shown.result.steps, keeps_quantity);
  // Labels need no window, and sampling the rows of a result can cost far more than drawing it.
  const bool are_labels = before.info().kind == Kind::labels && after.info().kind == Kind::labels;
  after.contrast =
      same_quantity || are_labels ? before.contrast : contrast_of(*after.source, display, context);
  const bool shared = alike(before.contrast->automatic, after.contrast->automatic);
  for (ShownImage& image : std::span(shown.sides).first(error_side)) {
    const Contrast& contrast = *(shared ? before : image).contrast;
    const bool centred = is_centred(display.colour_map);
    Paint& paint = image.paint;
    paint = {.labels = image.info().kind == Kind::labels,
             .outline = display.outline,
             .colour_map = display.colour_map,
             .window = centred ? contrast.centred : contrast.automatic,
             .palette = label_colours(image.info(), display),
             .shown_labels = display.labels};
    for (Index layer = 0; outlines_layers(image.info()) && layer < image.info().channels; ++layer) {
      paint.layer_palettes.emplace_back();
      if (layer != display.channel)
        paint.layer_palettes.back() =
            label_colours(image.info().meaning, layer, display.colour_shift + layer + 1);
    }
    if (display.window && (shared || &image == &after))
      paint.window = centred ? about_zero(*display.window) : *display.window;
    if (beneath != nullptr && display.checkerboard) {
      paint.square_mm = std::ranges::max(extent_of(beneath->source->info())) / 7;
    } else if (beneath != nullptr || display.colour_map == ColourMap::blue_red) {
      paint.clear = clear_values(display, paint.window, contrast);
    }
  }
  error = after;
  return shown;
}

void Previewer::show_methods(Scene& scene, ShownLayer& shown, const PreviewRequest& request,
                             const Context& context) {
  const std::optional<std::size_t> step = resampling_step(shown.result.steps);
  if (!step || !shown.result.error.empty()) return;
  const std::size_t place = scene.layers.size() - 1;
  Layers layers = request.layers;
  const Kind kind = shown.result.input_of(*step)->info().kind;
  for (const std::string& method : methods_for(kind)) {
    set_method(layers, shown.layer().id, method, kind);
    const LayerResult result = set_up_layers(layers, Device::cpu, evaluator_, context)[place];
    if (!result.error.empty()) continue;
    scene.methods.push_back(method);
    scene.compared_layer = shown.layer().id;
    shown.by_method.push_back(
        {result.image(), shown.sides[after_side].contrast, shown.sides[after_side].paint});
  }
}

void Previewer::show_pair(Scene& scene, ShownLayer& shown, const Pairing& pairing, const Context& context) {
  const Display& display = shown.layer().display;
  const std::array<SourcePtr, side_count> sources = pairs_.shown(pairing.error_kind);
  scene.compared_layer = shown.layer().id;
  scene.has_error = sources[error_side] != nullptr;
  // One contrast for both, or a gain would not show.
  const auto contrast = contrast_of(*sources[before_side], display, context);
  const Paint values{.labels = sources[before_side]->info().kind == Kind::labels &&
                               sources[after_side]->info().kind == Kind::labels,
                     .outline = display.outline,
                     .window = display.window.value_or(contrast->automatic),
                     .marks_non_finite = true};
  const double limit = pairing.error_limit.value_or(1);
  const bool has_sign = pairing.error_kind == ErrorKind::signed_error;
  const Paint errors{.colour_map = has_sign ? ColourMap::diverging : ColourMap::heat,
                     .window = {has_sign ? -limit : 0, limit},
                     .marks_non_finite = true};
  shown.sides = {{{sources[before_side], contrast, values},
                  {sources[after_side], contrast, values},
                  {sources[scene.has_error ? error_side : after_side], contrast, errors}}};
}

// Frames that are alike share a window, so that a change between them shows. A b0 gets its own.
std::shared_ptr<const Contrast> Previewer::contrast_of(const Source& source, Display display,
                                                       const Context& context) {
  const auto of_frame = [&](Index frame) {
    display.frame = std::min(frame, source.info().frames - 1);
    return contrasts_.get(text("{} {} {}", source.id(), display.channel, display.frame), 1, [&] {
      return std::make_shared<const Contrast>(measure_contrast(source, display, context));
    });
  };
  const auto own = of_frame(display.frame);
  const auto usual = of_frame(source.info().frames / 2);
  const double ratio =
      (own->automatic.high - own->automatic.low) / (usual->automatic.high - usual->automatic.low);
  return ratio < 1.3 && ratio > 0.25 ? usual : own;
}

void Previewer::draw(Scene& scene, const PreviewRequest& request, const Context& context) {
  std::map<std::string, PicturePtr> pictures;
  std::map<std::string, PictureOrder> missing;
  const auto order = [&](ShownImage& image, const Display& display, int view) {
    const auto plan =
        plan_slice(image.info(), display, scene.planes[view], scene.cursor, request.viewports[view]);
    // Only a slanted or huge image is missed by a viewport, but asking again costs nothing.
    scene.follows_viewports |= !plan || plan->pixel_grid;
    if (!plan) return;
    const std::string key = text("{} {} {}", image.source->id(), plan->key, image.paint.key());
    if (pictures_.contains(key)) {
      image.pictures[view] = pictures[key] = pictures_[key];
    } else {
      missing.try_emplace(key, &image, *plan).first->second.places.push_back(&image.pictures[view]);
    }
  };
  const std::optional<ViewIndex> only = scene.methods_view ? scene.methods_view : scene.only_view;
  for (ShownLayer& shown : scene.layers) {
    for (int view = 0; view < slice_view_count && scene.shows(shown.layer()); ++view) {
      if (only.value_or(ViewIndex{view}) != view) continue;
      for (ShownImage& image : std::span(shown.sides).first(scene.has_error ? side_count : error_side))
        order(image, shown.layer().display, view);
      for (ShownImage& image : shown.by_method) order(image, shown.layer().display, view);
    }
  }

  const auto start = std::chrono::steady_clock::now();
  parallel_for(std::ssize(missing), context, [&](Index i) {
    PictureOrder& wanted = std::next(missing.begin(), i)->second;
    wanted.slice = read_slice(wanted.image->source, wanted.plan, evaluator_, context.silent());
  });
  scene.compute_time = std::chrono::steady_clock::now() - start;
  for (auto& [key, wanted] : missing) {
    pictures[key] =
        std::make_shared<const Picture>(paint_slice(std::move(wanted.slice), wanted.image->paint, context));
    for (PicturePtr* place : wanted.places) *place = pictures[key];
  }
  pictures_ = std::move(pictures);
}

}  // namespace voxscope
