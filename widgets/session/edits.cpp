#include "widgets/session/edits.h"

#include <algorithm>
#include <cmath>

#include "app/library/scene.h"
#include "app/library/text_files.h"
#include "core/base/text.h"
#include "core/data/field_of_view.h"
#include "ops/filters/filters.h"

namespace voxscope {
namespace {

bool holds_labels(const Layer& layer) {
  return layer.source->info().kind == Kind::labels;
}

void refuse_more_layers(Session& session) {
  Q_EMIT session.failed(QString("At most %1 layers can be open; close some first.").arg(max_layers));
}

bool is_untouched(const Layer& layer) {
  return layer.steps == starting_steps(layer.source->info());
}

// Thick slices become cubes of half the finest spacing. Anything else is enlarged three times.
Step enlargement(const ImageInfo& input) {
  Step step = starting_steps(input).front();
  const Vec3 spacing = input.geometry.spacing();
  const bool thick = input.size[2] > 1 && std::ranges::max(spacing) > 2 * std::ranges::min(spacing);
  step.settings.values["spacing"] = step.settings.values["size"] = Value{};
  step.settings.values[thick ? "spacing" : "scale"] =
      Numbers{thick ? *parse_number(text("{:.2g}", std::ranges::min(spacing) / 2)) : 3};
  return step;
}

// A label map drawn on a scan's voxels should stay on them. An array stays as it is, and anything else
// starts with a resample that changes nothing.
void prepare(Layer& layer, const Layers& beneath) {
  const ImageInfo& info = layer.source->info();
  if (info.inverted) layer.display.colour_map = ColourMap::inverted;
  if (!beneath.empty()) layer.display.opacity = 0.5;
  if (!beneath.empty() && !holds_labels(layer)) layer.display.colour_map = ColourMap::heat;
  if (!beneath.empty() && layer.is_signed)
    layer.display = {.opacity = 0.9, .colour_map = ColourMap::blue_red};
  if (holds_labels(layer))
    layer.display.colour_shift = static_cast<int>(std::ranges::count_if(beneath, holds_labels));
  if (outlines_layers(info) || layer.source->drawn_on(info.grid())) layer.display.outline = true;
  if (!layer.steps.empty()) return;
  const auto scan = std::ranges::find_if(beneath, [&](const Layer& other) {
    return other.follows == no_layer && is_drawn_on(info, other.source->info());
  });
  if (holds_labels(layer) && scan != beneath.end()) {
    layer.follows = scan->id;
  } else if (!layer.is_array) {
    layer.steps = starting_steps(info);
  }
}

// With nothing beneath it a layer is no overlay any more, and the scan that was lowest must not cover it.
void change_lowest(Layers& layers, LayerId former) {
  if (layers.empty() || layers[0].id == former) return;
  const Display overlay = layers[0].display;
  layers[0].display.opacity = 1;
  if (overlay.colour_map != ColourMap::heat) return;
  layers[0].display.colour_map = ColourMap::grey;
  for (Layer& layer : layers) {
    if (layer.id != former || layer.display.colour_map != ColourMap::grey) continue;
    layer.display.colour_map = ColourMap::heat;
    layer.display.opacity = overlay.opacity;
  }
}

}  // namespace

void add_layers(Session& session, Layers opened) {
  if (opened.empty()) return;
  const bool only_phantom = session.layers().size() == 1 && session.layers()[0].origin.path.empty();
  const bool afresh = session.layers().empty() || (only_phantom && !session.document().has_unsaved_work());
  Layers all = afresh ? Layers{} : session.layers();
  if (all.size() + opened.size() > max_layers) return refuse_more_layers(session);
  std::ranges::stable_sort(
      opened, {}, [](const Layer& layer) { return std::pair(holds_labels(layer), layer.is_signed); });
  for (Layer& layer : opened) {
    prepare(layer, all);
    session.mark_saved(layer);
    all.push_back(layer);
  }
  const Layer& first = opened.front();
  if (afresh) {
    session.reset(all, middle_voxel(first.source->info()));
  } else {
    session.edit("Open " + first.name(), [&](Layers& layers) { layers = all; });
  }
  if (first.follows == no_layer) session.select(first.id);
}

void replace_layers(Session& session, const std::vector<LayerId>& old, Layers opened) {
  const auto is_old = [&](const Layer& layer) {
    return std::ranges::contains(old, layer.id) || layer.origin.path.empty();
  };
  const Vec3 middle = middle_voxel(opened.front().source->info());
  if (std::ranges::all_of(session.layers(), is_old) && !session.document().has_unsaved_work())
    return session.reset(std::move(opened), middle);
  for (const Layer& layer : opened) session.mark_saved(layer);
  session.edit("Open " + opened.front().name(), [&](Layers& layers) {
    std::erase_if(layers, [&](const Layer& layer) { return std::ranges::contains(old, layer.id); });
    layers.append_range(opened);
  });
  session.move_cursor(middle);
}

void close_layer(Session& session, LayerId id) {
  session.edit("Close layer", [&](Layers& layers) {
    std::erase_if(layers, [&](const Layer& layer) { return layer.id == id; });
    for (Layer& layer : layers) {
      if (layer.follows == id) layer.follows = no_layer;
    }
    change_lowest(layers, session.layers()[0].id);
  });
}

void duplicate_layer(Session& session, LayerId id) {
  if (session.layers().size() >= max_layers) return refuse_more_layers(session);
  Layer copy = *find_layer(session.layers(), id);
  copy.id = new_layer_id();
  copy.title = copy.name() + " copy";
  session.edit("Duplicate layer",
               [&](Layers& layers) { layers.insert(std::ranges::find(layers, id, &Layer::id) + 1, copy); });
  session.select(copy.id);
}

void move_layer(Session& session, LayerId id, int upwards) {
  const Index from = find_layer(session.layers(), id) - session.layers().data();
  session.select(id);
  session.edit("Move layer", [&](Layers& layers) {
    std::swap(layers[from], layers[std::clamp<Index>(from + upwards, 0, std::ssize(layers) - 1)]);
    change_lowest(layers, session.layers()[0].id);
  });
}

void put_on_grid_of(Session& session, LayerId id, const Layer& other) {
  const Step step{&filter_named("resample"),
                  {{{"like", ImageArgument{other.origin.path, other.source, other.origin.read}}}}};
  session.edit_layer(id, "Match grid", [&](Layer& layer) {
    if (is_untouched(layer)) layer.steps.clear();
    if (layer.steps.size() < max_steps) layer.steps.push_back(step);
    layer.follows = no_layer;
  });
  collapse_steps(session, id, find_layer(session.layers(), id)->steps.size() - 1);
}

void add_step(Session& session, const FilterSpec& filter, const Use* use) {
  const Layer* selected = session.selected();
  if (selected == nullptr || selected->steps.size() >= max_steps) return;
  const LayerId id = selected->id;
  const std::size_t position = is_untouched(*selected) ? 0 : selected->steps.size();
  const ShownLayer* shown = session.shown_selection();
  const SourcePtr input =
      shown != nullptr && position == selected->steps.size() ? shown->result.image() : selected->source;
  Step step{&filter, suggested_settings(filter, input->info())};
  for (const auto& [name, value] : (use != nullptr ? use->settings : Settings{}).values)
    step.settings.values[name] = value;
  session.edit_layer(id, "Add " + filter.title, [&](Layer& layer) {
    layer.steps.resize(position);
    layer.steps.push_back(step);
    if (!filter.keeps_quantity && filter.role != FilterRole::measure) layer.display.window.reset();
  });
  collapse_steps(session, id, position);
  session.change_view([&](ViewSettings& view) { view.drawing_box = filter.keeps_box; });
}

void collapse_steps(Session& session, LayerId id, std::optional<std::size_t> open) {
  const std::size_t count = find_layer(session.layers(), id)->steps.size();
  session.change_view([&](ViewSettings& view) {
    std::erase_if(view.collapsed, [&](const StepPlace& place) { return place.layer == id; });
    for (std::size_t position = 0; position < count; ++position) {
      if (position != open) view.collapsed.insert({id, position});
    }
  });
}

void compare_methods(Session& session) {
  const ShownLayer* shown = session.shown_selection();
  if (shown == nullptr) return;
  const LayerId id = shown->layer().id;
  const std::optional<std::size_t> step = resampling_step(shown->result.steps);
  const bool moves =
      step &&
      (*step >= shown->result.outcomes.size() || shown->result.outcomes[*step].motion ||
       !on_one_grid(shown->result.input_of(*step)->info(), shown->result.outcomes[*step].image->info()));
  if (!moves && shown->layer().follows == no_layer && shown->layer().steps.size() < max_steps) {
    const Step larger = enlargement(shown->sides[after_side].info());
    session.edit_layer(id, "Enlarge", [&](Layer& layer) {
      if (is_untouched(layer)) layer.steps.clear();
      layer.steps.push_back(larger);
    });
    collapse_steps(session, id, find_layer(session.layers(), id)->steps.size() - 1);
  }
  session.change_view([](ViewSettings& view) { view.arrangement = Arrangement::methods; });
}

void pick_method(Session& session, const std::string& method) {
  const ShownLayer* shown = session.scene().compared();
  if (shown == nullptr || find_layer(session.layers(), shown->layer().id) == nullptr) return;
  const Kind kind = shown->result.input_of(*resampling_step(shown->result.steps))->info().kind;
  session.edit("Change method", [&](Layers& layers) { set_method(layers, shown->layer().id, method, kind); });
}

void go_to_label(Session& session, const LabelPlace& place) {
  if (place.voxels == 0)
    session.change_view([](ViewSettings& view) { view.arrangement = Arrangement::before; });
  session.hover(std::nullopt);
  session.move_cursor(place.world);
}

const ShownLayer* contrast_target(const Session& session) {
  if (const ShownLayer* compared = session.scene().compared()) return compared;
  const auto has_intensities = [](const ShownLayer& shown) { return !shown.sides[after_side].paint.labels; };
  if (const ShownLayer* selected = session.shown_selection();
      selected != nullptr && has_intensities(*selected))
    return selected;
  const auto& layers = session.scene().layers;
  const auto found = std::ranges::find_if(layers, has_intensities);
  return found == layers.end() ? nullptr : &*found;
}

void set_window(Session& session, const std::optional<ValueRange>& window, Document::Edit kind) {
  const ShownLayer* target = contrast_target(session);
  if (target == nullptr ||
      (window && !(window->high > window->low && std::isfinite(window->high - window->low))))
    return;
  session.edit_layer(
      target->layer().id, "Change contrast", [&](Layer& layer) { layer.display.window = window; }, kind);
}

void change_label_opacity(Session& session, double change) {
  session.edit("Change opacity", [&](Layers& layers) {
    for (Layer& layer : layers) {
      if (holds_labels(layer)) layer.display.opacity = std::clamp(layer.display.opacity + change, 0.0, 1.0);
    }
  });
}

void compare_with(Session& session, LayerId reference) {
  const Layers& layers = session.layers();
  const ImageInfo& wanted = find_layer(layers, reference)->source->info();
  const auto fitness = [&](const Layer& layer) {
    return std::tuple(layer.id != reference, layer.source->info().kind == wanted.kind,
                      layer.source->info().shape() == wanted.shape());
  };
  const LayerId result = session.selected()->id != reference
                             ? session.selected()->id
                             : std::ranges::max_element(layers | std::views::reverse, {}, fitness)->id;
  const auto is_label_map = [&](LayerId id) {
    return holds_labels(*find_layer(layers, id)) && !find_layer(layers, id)->is_array;
  };
  // Two segmentations are never equal, so they get scores and no verdict. An operator's integers must be.
  if (is_label_map(result) && is_label_map(reference)) {
    session.set_pairing(std::nullopt);
    session.select(result);
    return session.change_view([&](ViewSettings& view) { view.scored = {result, reference}; });
  }
  Pairing pairing{reference};
  for (const Layer& layer : layers) {
    const ImageInfo& info = layer.source->info();
    const bool resized =
        info.size != wanted.size && info.frames == wanted.frames && info.channels == wanted.channels;
    const bool reduced = layer.is_array && voxel_count(info.region()) > voxel_count(wanted.region());
    if (layer.id != result && (resized || reduced)) pairing.input = layer.id;
  }
  session.select(result);
  session.set_pairing(pairing);
  // The first layer is often the input, whose middle is elsewhere.
  if (session.cursor() == middle_voxel(layers.front().source->info()))
    session.move_cursor(middle_voxel(wanted));
}

void change_pairing(Session& session, const std::function<void(Pairing&)>& change) {
  std::optional<Pairing> pairing = session.pairing();
  if (!pairing) return;
  change(*pairing);
  session.set_pairing(pairing);
}

void select_neighbour(Session& session, int direction) {
  const Layers& layers = session.layers();
  if (layers.empty()) return;
  session.select(
      layers[(session.selected() - layers.data() + std::ssize(layers) + direction) % std::ssize(layers)].id);
}

}  // namespace voxscope
