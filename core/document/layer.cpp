#include "core/document/layer.h"

#include <algorithm>
#include <utility>

namespace voxscope {

std::vector<std::string> colour_map_names() {
  return {"grey", "inverted", "heat", "ocean", "diverging", "blue-red"};
}

void LabelChoice::show(double label, bool shown) {
  if (shown == only) {
    listed.insert(label);
  } else {
    listed.erase(label);
  }
}

std::string Layer::name() const {
  if (!title.empty()) return title;
  if (origin.path.empty()) return "Head phantom";
  const std::string file = std::filesystem::path(origin.path).filename().string();
  // A folder's name, such as "export", says nothing of one series among several.
  if (!facts.series.empty()) return origin.read.member.empty() ? file + ": " + facts.series : facts.series;
  return is_array && !origin.read.member.empty() ? file + ": " + origin.read.member : file;
}

std::string Layer::label_name(double label) const {
  const Segment* segment = source->info().meaning.segment(label, display.channel);
  return segment != nullptr ? segment->name : "";
}

void override_kind(Layer& layer, Kind kind) {
  layer.origin.read.kind = kind;
  layer.source = layer.as_kind.at(std::to_underlying(kind));
}

const Layer* find_layer(const Layers& layers, LayerId id) {
  const auto found = std::ranges::find(layers, id, &Layer::id);
  return found == layers.end() ? nullptr : &*found;
}

const Layer* leader_of(const Layers& layers, const Layer& layer) {
  const Layer* leader = find_layer(layers, layer.follows);
  return leader != nullptr && find_layer(layers, leader->follows) == nullptr ? leader : nullptr;
}

}  // namespace voxscope
