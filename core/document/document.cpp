#include "core/document/document.h"

#include <algorithm>
#include <atomic>

namespace voxscope {

bool Document::edit(const std::string& title, const std::function<void(Layers&)>& change, Edit kind) {
  constexpr std::size_t max_undo_steps = 200;
  Layers changed = layers();
  change(changed);
  if (changed == layers()) return false;
  const bool continues = in_gesture_ && kind == Edit::gesture && history_[position_].title == title;
  history_.resize(continues ? position_ : position_ + 1);
  history_.push_back({title, std::move(changed)});
  if (history_.size() > max_undo_steps + 1) history_.erase(history_.begin());
  position_ = history_.size() - 1;
  in_gesture_ = kind == Edit::gesture;
  return true;
}

void Document::reset(Layers layers) {
  *this = {};
  for (const Layer& layer : layers) mark_saved(layer);
  history_.front().layers = std::move(layers);
}

void Document::reload(const Layer& fresh) {
  for (State& state : history_) {
    for (Layer& layer : state.layers) {
      if (layer.id != fresh.id || layer.origin.read.axes != fresh.origin.read.axes) continue;
      layer.source = fresh.source;
      layer.as_kind = fresh.as_kind;
      layer.is_array = fresh.is_array;
      layer.notices = fresh.notices;
      if (layer.origin.read.kind) override_kind(layer, *layer.origin.read.kind);
    }
  }
}

std::string Document::undo_title() const {
  return position_ > 0 ? history_[position_].title : "";
}

std::string Document::redo_title() const {
  return position_ + 1 < history_.size() ? history_[position_ + 1].title : "";
}

void Document::undo() {
  end_gesture();
  if (position_ > 0) --position_;
}

void Document::redo() {
  end_gesture();
  if (position_ + 1 < history_.size()) ++position_;
}

void Document::mark_saved(const Layer& layer) {
  saved_[layer.id] = {layer.steps, layer.follows};
}

bool Document::has_unsaved_work() const {
  return std::ranges::any_of(layers(), [&](const Layer& layer) {
    const auto saved = saved_.find(layer.id);
    return saved == saved_.end() || saved->second != std::tuple(layer.steps, layer.follows);
  });
}

LayerId new_layer_id() {
  static std::atomic<LayerId> next = 0;
  return next++;
}

}  // namespace voxscope
