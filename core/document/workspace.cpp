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
constexpr int format_version = 3;
constexpr double max_index = 0x1p53;

Json text_or_null(const std::string& words) {
  return words.empty() ? Json() : Json(words);
}

Json dtype_json(std::optional<DType> dtype) {
  return dtype ? Json(name(*dtype)) : Json();
}

std::optional<DType> dtype_in(const JsonPlace& place, const std::string& key) {
  if (!place.has(key)) return std::nullopt;
  const std::optional<DType> dtype = dtype_named(place[key].string());
  if (!dtype) place[key].refuse_type("a dtype");
  return dtype;
}

Shape shape_in(const JsonPlace& place, const std::string& key) {
  constexpr std::size_t most_axes = 8;
  Shape shape;
  for (const JsonPlace& extent : place.has(key) ? place[key].items(most_axes) : std::vector<JsonPlace>{})
    shape.push_back(static_cast<Index>(extent.number(1, max_index)));
  return shape;
}

Json window_json(const std::optional<ValueRange>& window) {
  return window ? Json{{"low", window->low}, {"high", window->high}} : Json();
}

LabelChoice labels_from(const JsonPlace& place) {
  place.allow_only({"only", "listed"});
  LabelChoice choice{.only = place["only"].flag()};
  for (const JsonPlace& label : place["listed"].items(max_json_bytes)) choice.listed.insert(label.number());
  return choice;
}

Json display_json(const Display& display) {
  return {{"visible", display.visible},
          {"opacity", display.opacity},
          {"colour_map", colour_map_names().at(std::to_underlying(display.colour_map))},
          {"window", window_json(display.window)},
          {"outline", display.outline},
          {"frame", display.frame},
          {"channel", display.channel},
          {"thresholds", window_json(display.thresholds)},
          {"checkerboard", display.checkerboard},
          {"colour_shift", display.colour_shift},
          {"colours", display.colours},
          {"labels", {{"only", display.labels.only}, {"listed", display.labels.listed}}}};
}

Display display_from(const JsonPlace& place) {
  place.allow_only({"visible", "opacity", "colour_map", "window", "outline", "frame", "channel", "thresholds",
                    "checkerboard", "labels", "colour_shift", "colours"});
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
  if (place.has("thresholds")) {
    constexpr double most = std::numeric_limits<double>::max();
    display.thresholds = {place["thresholds"]["low"].number(-most, 0), place["thresholds"]["high"].number()};
  }
  display.checkerboard = place.has("checkerboard") && place["checkerboard"].flag();
  if (place.has("colour_shift"))
    display.colour_shift = static_cast<int>(place["colour_shift"].number(0, 255));
  for (const JsonPlace& entry :
       place.has("colours") ? place["colours"].items(100'000) : std::vector<JsonPlace>{}) {
    const std::vector<JsonPlace> pair = entry.items(2);
    if (pair.size() != 2) entry.refuse("use a label and its colour");
    for (int part = 0; const JsonPlace& level : pair[1].items(4))
      display.colours[pair[0].number()][part++] = static_cast<std::uint8_t>(level.number(0, 255));
  }
  if (place.has("labels")) display.labels = labels_from(place["labels"]);
  return display;
}

}  // namespace

Json to_json(const Origin& origin, const fs::path& folder) {
  const ReadOptions& read = origin.read;
  return {{"path", origin.path.empty() ? Json() : Json(stored_path(origin.path, folder))},
          {"kind", kind_choice(origin.read.kind)},
          {"axes", text_or_null(read.axes)},
          {"series", text_or_null(read.member)},
          {"raw_shape", read.raw_shape},
          {"raw_dtype", dtype_json(read.raw_dtype)},
          {"bits_of", dtype_json(read.bits_of)},
          {"stored_layout", text_or_null(read.stored_layout)},
          {"true_shape", read.true_shape},
          {"suv", read.suv}};
}

Origin origin_from(const JsonPlace& place, const fs::path& folder) {
  place.allow_only({"path", "kind", "axes", "series", "raw_shape", "raw_dtype", "bits_of", "stored_layout",
                    "true_shape", "suv"});
  const auto words = [&](const std::string& key) { return place.has(key) ? place[key].string() : ""; };
  return {place.has("path") ? normal_path(folder / words("path")).string() : "",
          {.axes = words("axes"),
           .member = words("series"),
           .raw_shape = shape_in(place, "raw_shape"),
           .raw_dtype = dtype_in(place, "raw_dtype"),
           .kind = kind_from(place["kind"]),
           .bits_of = dtype_in(place, "bits_of"),
           .stored_layout = words("stored_layout"),
           .true_shape = shape_in(place, "true_shape"),
           .suv = place.has("suv") && place["suv"].flag()}};
}

Json to_json(const Workspace& workspace, const fs::path& folder) {
  Json layers = Json::array();
  std::map<std::string, std::string> places;
  for (const Layer& layer : workspace.layers) places.emplace(layer.role(), std::to_string(places.size()));
  for (Layer layer : workspace.layers) {
    rename_roles(layer.steps, places);
    const Layer* leader = leader_of(workspace.layers, layer);
    layers.push_back(
        {{"input", to_json(layer.origin, folder)},
         {"title", text_or_null(layer.title)},
         {"steps", within(layer.name(), [&] { return to_json(layer.steps, folder, Unfinished::keep); })},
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
  document.allow_only({"format", "version", "cursor", "layers", "view"});
  Workspace workspace;
  for (int axis = 0; const JsonPlace& coordinate : document["cursor"].items(3))
    workspace.cursor[axis++] = coordinate.number(-1e12, 1e12);
  const std::vector<JsonPlace> places = document["layers"].items(max_layers);
  std::map<std::string, std::string> roles;
  for (const JsonPlace& place : places) {
    place.allow_only({"input", "title", "steps", "follows", "follow_method", "display"});
    workspace.layers.push_back({.id = new_layer_id(),
                                .origin = origin_from(place["input"], folder),
                                .steps = steps_from(place["steps"], filters, folder, Unfinished::keep),
                                .display = display_from(place["display"])});
    Layer& layer = workspace.layers.back();
    layer.origin.read.for_comparing = document["version"].number() < 3 && layer.origin.read.axes.empty();
    if (place.has("title")) layer.title = place["title"].string();
    if (place.has("follow_method") && place.has("follows")) {
      layer.steps.append_range(steps_for_method(place["follow_method"], filters));
      // Its own steps came before the move to its leader's grid, which a resample now stands for.
      if (!layer.steps.empty() && !(layer.steps.back().enabled && layer.steps.back().filter->resamples)) {
        const FilterSpec& resample = *std::ranges::find_if(filters, &FilterSpec::resamples);
        layer.steps.push_back({&resample, complete(resample, {{{"scale", Numbers{1}}}})});
      }
    }
    roles.emplace(std::to_string(roles.size()), layer.role());
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    rename_roles(workspace.layers[i].steps, roles);
    if (!places[i].has("follows")) continue;
    const auto leader = static_cast<std::size_t>(places[i]["follows"].number(0, places.size() - 1));
    workspace.layers[i].follows = workspace.layers[leader].id;
    // Before version 3, a follower took no step on values.
    for (Step& step : workspace.layers[leader].steps) {
      if (document["version"].number() < 3 && effect_of(*step.filter, step.settings) == Effect::values)
        step.roles = {workspace.layers[leader].role()};
    }
  }
  return workspace;
}

}  // namespace voxscope
