#include "widgets/session/edits.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/data/axis_order.h"
#include "core/pipeline/pipeline_json.h"
#include "ops/filters/filters.h"

namespace voxscope {
namespace {

bool holds_labels(const Layer& layer) {
  return layer.source->info().kind == Kind::labels;
}

// A label map drawn on a scan's voxels should stay on them. An array stays as it is, and anything else
// starts with a resample that changes nothing.
void prepare(Layer& layer, const Layers& beneath) {
  const ImageInfo& info = layer.source->info();
  if (info.inverted) layer.display.colour_map = ColourMap::inverted;
  if (!beneath.empty()) layer.display.opacity = 0.5;
  if (!beneath.empty() && !holds_labels(layer)) layer.display.colour_map = ColourMap::heat;
  if (!layer.steps.empty()) return;
  const auto scan = std::ranges::find_if(beneath, [&](const Layer& other) {
    return !holds_labels(other) && other.source->info().has_spacing == info.has_spacing &&
           order_onto(info, other.source->info());
  });
  if (holds_labels(layer) && scan != beneath.end()) {
    layer.follows = scan->id;
  } else if (!layer.is_array) {
    layer.steps = starting_steps(info);
  }
}

}  // namespace

void add_layers(Session& session, Layers opened) {
  if (opened.empty()) return;
  const bool only_phantom = session.layers().size() == 1 && session.layers()[0].origin.path.empty();
  const bool afresh = session.layers().empty() || (only_phantom && !session.document().has_unsaved_work());
  Layers all = afresh ? Layers{} : session.layers();
  if (all.size() + opened.size() > max_layers) {
    Q_EMIT session.failed(QString("At most %1 layers can be open; close some first.").arg(max_layers));
    return;
  }
  std::ranges::stable_partition(opened, std::not_fn(holds_labels));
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
    // With nothing beneath, it is no overlay any more.
    if (!layers.empty() && layers[0].id != session.layers()[0].id) {
      layers[0].display.opacity = 1;
      if (layers[0].display.colour_map == ColourMap::heat) layers[0].display.colour_map = ColourMap::grey;
    }
  });
}

void add_step(Session& session, const FilterSpec& filter) {
  const Layer* selected = session.selected();
  if (selected == nullptr || selected->steps.size() >= max_steps) return;
  const ShownLayer* shown = session.shown_selection();
  const SourcePtr input =
      shown != nullptr
          ? shown->result.input_of(std::min(selected->steps.size(), shown->result.outcomes.size()))
          : selected->source;
  session.edit_layer(selected->id, "Add " + filter.title, [&](Layer& layer) {
    layer.steps.push_back({&filter, suggested_settings(filter, input->info())});
    if (!filter.keeps_quantity && filter.role != FilterRole::measure) layer.display.window.reset();
  });
}

const ShownLayer* contrast_target(const Session& session) {
  if (session.frame().pair) return session.frame().compared();
  const auto has_intensities = [](const ShownLayer& shown) { return !shown.sides[after_side].paint.labels; };
  if (const ShownLayer* selected = session.shown_selection();
      selected != nullptr && has_intensities(*selected))
    return selected;
  const auto& layers = session.frame().layers;
  const auto found = std::ranges::find_if(layers, has_intensities);
  return found == layers.end() ? nullptr : &*found;
}

void set_window(Session& session, const std::optional<Window>& window, Document::Edit kind) {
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
    return std::pair(layer.id != reference, layer.source->info().shape() == wanted.shape());
  };
  const LayerId result = session.selected()->id != reference
                             ? session.selected()->id
                             : std::ranges::max_element(layers | std::views::reverse, {}, fitness)->id;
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
