#include "core/document/workspace.h"

#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/document/document.h"
#include "core/pipeline/pipeline_json.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

constexpr auto format_name = "voxscope-workspace";
constexpr int format_version = 1;
constexpr double max_index = 0x1p53;

Json text_or_null(const std::string& words) {
  return words.empty() ? Json() : Json(words);
}

Json origin_json(const Origin& origin, const fs::path& folder) {
  const ReadOptions& read = origin.read;
  return {{"path", origin.path.empty() ? Json() : Json(stored_path(origin.path, folder))},
          {"kind", kind_choice(origin.read.kind)},
          {"axes", text_or_null(read.axes)},
          {"series", text_or_null(read.member)},
          {"raw_shape", read.raw_shape},
          {"raw_dtype", read.raw_dtype ? Json(name(*read.raw_dtype)) : Json()}};
}

Origin origin_from(const JsonPlace& place, const fs::path& folder) {
  place.allow_only({"path", "kind", "axes", "series", "raw_shape", "raw_dtype"});
  Origin origin{.read = {.kind = kind_from(place["kind"])}};
  if (place.has("path")) origin.path = normal_path(folder / place["path"].string());
  if (place.has("axes")) origin.read.axes = place["axes"].string();
  if (place.has("series")) origin.read.member = place["series"].string();
  for (const JsonPlace& extent : place["raw_shape"].items(image_rank)) {
    origin.read.raw_shape.push_back(static_cast<Index>(extent.number(1, max_index)));
  }
  if (place.has("raw_dtype")) {
    origin.read.raw_dtype = dtype_named(place["raw_dtype"].string());
    if (!origin.read.raw_dtype) place["raw_dtype"].refuse_type("a dtype");
  }
  return origin;
}

Json display_json(const Display& display) {
  return {{"visible", display.visible},
          {"opacity", display.opacity},
          {"colour_map", colour_map_names().at(std::to_underlying(display.colour_map))},
          {"window",
           display.window ? Json{{"low", display.window->low}, {"high", display.window->high}} : Json()},
          {"outline", display.outline},
          {"frame", display.frame},
          {"channel", display.channel}};
}

Display display_from(const JsonPlace& place) {
  place.allow_only({"visible", "opacity", "colour_map", "window", "outline", "frame", "channel"});
  Display display{.visible = place["visible"].flag(),
                  .opacity = place["opacity"].number(0, 1),
                  .colour_map = static_cast<ColourMap>(place["colour_map"].one_of(colour_map_names())),
                  .outline = place["outline"].flag(),
                  .frame = static_cast<Index>(place["frame"].number(0, max_index)),
                  .channel = static_cast<Index>(place["channel"].number(0, max_index))};
  if (place.has("window")) {
    display.window = {place["window"]["low"].number(), place["window"]["high"].number()};
    if (display.window->high <= display.window->low) place["window"].refuse("high must be above low");
  }
  return display;
}

}  // namespace

Json to_json(const Workspace& workspace, const fs::path& folder) {
  Json layers = Json::array();
  for (const Layer& layer : workspace.layers) {
    const Layer* leader = leader_of(workspace.layers, layer);
    layers.push_back({{"input", origin_json(layer.origin, folder)},
                      {"steps", within(layer.name(), [&] { return to_json(layer.steps, folder); })},
                      {"follows", leader != nullptr ? Json(leader - workspace.layers.data()) : Json()},
                      {"display", display_json(layer.display)}});
  }
  return {{"format", format_name},
          {"version", format_version},
          {"cursor", std::array<double, 3>(workspace.cursor)},
          {"layers", layers}};
}

Workspace workspace_from(const JsonPlace& document, const std::vector<FilterSpec>& filters,
                         const fs::path& folder) {
  document.expect_format(format_name, format_version);
  document.allow_only({"format", "version", "cursor", "layers"});
  Workspace workspace;
  for (int axis = 0; const JsonPlace& coordinate : document["cursor"].items(3))
    workspace.cursor[axis++] = coordinate.number(-1e12, 1e12);
  const std::vector<JsonPlace> places = document["layers"].items(max_layers);
  for (const JsonPlace& place : places) {
    place.allow_only({"input", "steps", "follows", "display"});
    workspace.layers.push_back({.id = new_layer_id(),
                                .origin = origin_from(place["input"], folder),
                                .steps = steps_from(place["steps"], filters, folder),
                                .display = display_from(place["display"])});
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!places[i].has("follows")) continue;
    const auto leader = static_cast<std::size_t>(places[i]["follows"].number(0, places.size() - 1));
    workspace.layers[i].follows = workspace.layers[leader].id;
  }
  return workspace;
}

}  // namespace voxscope
