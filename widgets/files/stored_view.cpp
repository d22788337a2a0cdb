#include "widgets/files/stored_view.h"

#include <ranges>

#include <nlohmann/json.hpp>

#include "app/library/scene.h"
#include "app/library/text_files.h"

namespace voxscope {
namespace {

using Names = std::vector<std::string>;

// Each in the order of its enum.
const Names arrangements{"after", "before", "side-by-side", "wipe", "error", "methods"};
const Names volume_styles{"auto", "soft", "bone", "skin", "maximum", "none"};
const Names views{"axial", "coronal", "sagittal"};
const Names error_kinds{"difference", "absolute", "relative", "ulp"};
const Names devices{"auto", "cpu", "ascend", "emulator"};

const std::map<std::string, bool ViewSettings::*> flags{
    {"patient_planes", &ViewSettings::patient_planes}, {"labels", &ViewSettings::labels},
    {"crosshair", &ViewSettings::crosshair},           {"planes_in_3d", &ViewSettings::planes_in_3d},
    {"cut_in_3d", &ViewSettings::cut_in_3d},           {"neurological", &ViewSettings::neurological}};
const std::map<std::string, std::optional<double> Pairing::*> limits{
    {"rtol", &Pairing::rtol}, {"atol", &Pairing::atol}, {"error_limit", &Pairing::error_limit}};

template <class Enum>
const std::string& name_in(const Names& names, Enum value) {
  return names.at(std::to_underlying(value));
}

template <class Enum>
void read_choice(const JsonPlace& place, const Names& names, Enum& value) {
  value = static_cast<Enum>(place.one_of(names));
}

Json place_of(LayerId id, const Layers& layers) {
  const Layer* layer = find_layer(layers, id);
  return layer != nullptr ? Json(layer - layers.data()) : Json();
}

LayerId layer_at(const JsonPlace& place, const std::string& key, const Layers& layers) {
  return place.has(key) ? layers[static_cast<std::size_t>(place[key].number(0, layers.size() - 1.0))].id
                        : no_layer;
}

Names dtype_names() {
  return {"float16", "bfloat16", "float32"};
}

DType dtype_from(const JsonPlace& place) {
  return *dtype_named(dtype_names()[place.one_of(dtype_names())]);
}

Json pairing_json(const Pairing& pairing, const Layers& layers) {
  Json json{{"input", place_of(pairing.input, layers)},
            {"error", name_in(error_kinds, pairing.error_kind)},
            {"axes", pairing.axes}};
  if (const auto* layer = std::get_if<LayerId>(&pairing.against))
    json["reference"] = place_of(*layer, layers);
  if (const auto* device = std::get_if<Device>(&pairing.against))
    json["on_device"] = name_in(devices, *device);
  if (const auto* dtype = std::get_if<DType>(&pairing.against)) json["in_dtype"] = name(*dtype);
  if (pairing.precision) json["precision"] = name(*pairing.precision);
  for (const auto& [key, limit] : limits) {
    if (pairing.*limit) json[key] = *(pairing.*limit);
  }
  return json;
}

Pairing pairing_from(const JsonPlace& place, const Layers& layers) {
  place.allow_only({"reference", "on_device", "in_dtype", "input", "error", "axes", "precision", "rtol",
                    "atol", "error_limit"});
  Pairing pairing{.against = layer_at(place, "reference", layers), .input = layer_at(place, "input", layers)};
  if (place.has("on_device")) pairing.against = static_cast<Device>(place["on_device"].one_of(devices));
  if (place.has("in_dtype")) pairing.against = dtype_from(place["in_dtype"]);
  if (place.has("precision")) pairing.precision = dtype_from(place["precision"]);
  const Names orders{"", "zyx", "cyx", "yxc", "tcyx", "tyxc", "tzyx", "czyx", "tczyx", "tzyxc"};
  pairing.axes = orders[place["axes"].one_of(orders)];
  read_choice(place["error"], error_kinds, pairing.error_kind);
  for (const auto& [key, limit] : limits) {
    if (place.has(key)) pairing.*limit = place[key].number(0, std::numeric_limits<double>::max());
  }
  return pairing;
}

ViewSettings settings_from(const JsonPlace& place, const Layers& layers) {
  ViewSettings view{.wipe = place["wipe"].number(0, 1)};
  read_choice(place["arrangement"], arrangements, view.arrangement);
  read_choice(place["volume_style"], volume_styles, view.volume_style);
  read_choice(place["methods_view"], views, view.methods_view);
  read_choice(place["line_view"], views, view.line_view);
  for (const auto& [key, flag] : flags) {
    if (place.has(key)) view.*flag = place[key].flag();
  }
  std::array<double, 4> ends{};
  for (int i = 0; const JsonPlace& end : place["line"].items(ends.size()))
    ends[i++] = end.number(-1e12, 1e12);
  view.line = {ends[0], ends[1], ends[2], ends[3]};
  for (const JsonPlace& card : place["collapsed"].items(max_layers * max_steps)) {
    card.allow_only({"layer", "step"});
    view.collapsed.insert(
        {layer_at(card, "layer", layers), static_cast<std::size_t>(card["step"].number(0, max_steps))});
  }
  return view;
}

}  // namespace

Json to_json(const StoredView& stored, const Layers& layers, const std::filesystem::path& folder) {
  const ViewSettings& view = stored.view;
  Json json{{"selected", place_of(stored.selected, layers)},
            {"arrangement", name_in(arrangements, view.arrangement)},
            {"wipe", view.wipe},
            {"volume_style", name_in(volume_styles, view.volume_style)},
            {"methods_view", name_in(views, view.methods_view)},
            {"line_view", name_in(views, view.line_view)},
            {"line", {view.line.x1(), view.line.y1(), view.line.x2(), view.line.y2()}},
            {"collapsed", Json::array()}};
  for (const auto& [key, flag] : flags) json[key] = view.*flag;
  for (const auto& [layer, step] : view.collapsed) {
    if (find_layer(layers, layer) != nullptr)
      json["collapsed"].push_back({{"layer", place_of(layer, layers)}, {"step", step}});
  }
  if (view.scored)
    json["scored"] = {{"prediction", place_of((*view.scored)[0], layers)},
                      {"truth", place_of((*view.scored)[1], layers)}};
  if (stored.pairing) json["comparison"] = pairing_json(*stored.pairing, layers);
  if (stored.question)
    json["explanation"] = {{"backward", stored.question->backward},
                           {"step", stored.question->step ? Json(*stored.question->step) : Json()}};
  if (stored.dumps) {
    json["dumps"] = {{"result", to_json(stored.dumps->result, folder)},
                     {"reference", to_json(stored.dumps->reference, folder)},
                     {"row", stored.dumps->row}};
  }
  return json;
}

StoredView view_from(const JsonPlace& place, const Layers& layers, const std::filesystem::path& folder) {
  Names keys{"selected", "arrangement", "wipe",       "volume_style", "methods_view", "line_view",
             "line",     "collapsed",   "comparison", "explanation",  "dumps",        "scored"};
  keys.append_range(flags | std::views::keys);
  place.allow_only(keys);
  StoredView stored{settings_from(place, layers), layer_at(place, "selected", layers)};
  if (place.has("scored")) {
    place["scored"].allow_only({"prediction", "truth"});
    stored.view.scored = {layer_at(place["scored"], "prediction", layers),
                          layer_at(place["scored"], "truth", layers)};
  }
  if (place.has("comparison")) stored.pairing = pairing_from(place["comparison"], layers);
  if (place.has("explanation")) {
    const JsonPlace asked = place["explanation"];
    asked.allow_only({"backward", "step"});
    stored.question = {asked["backward"].flag()};
    if (asked.has("step"))
      stored.question->step = static_cast<std::size_t>(asked["step"].number(0, max_steps));
  }
  if (place.has("dumps")) {
    const JsonPlace dumps = place["dumps"];
    dumps.allow_only({"result", "reference", "row"});
    stored.dumps = {origin_from(dumps["result"], folder), origin_from(dumps["reference"], folder),
                    static_cast<std::size_t>(dumps["row"].number(0, 1e9))};
  }
  return stored;
}

}  // namespace voxscope
