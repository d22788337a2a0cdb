// Marks, phrases and controls as the page's script reads them.

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/web/bridge.h"

namespace voxscope {
namespace {

// No screen shows more, and each digit is written and read for every frame.
double coarse(double length) {
  return std::round(100 * length) / 100;
}

std::string css(const std::optional<ink::Colour>& colour) {
  return colour ? text("#{:06x}{:02x}", colour->rgb, std::lround(255 * colour->opacity)) : "none";
}

Json shape(const char* kind, Json attributes, const std::optional<ink::Colour>& fill,
           const std::optional<ink::Pen>& pen) {
  std::vector<double> dashes;
  for (const double dash : pen ? pen->dashes : std::vector<double>{})
    dashes.push_back(coarse(dash * pen->width));
  attributes.update({{"fill", css(fill)},
                     {"stroke", pen ? css(pen->colour) : "none"},
                     {"stroke-width", pen ? coarse(pen->width) : 0.0},
                     {"stroke-dasharray", dashes.empty() ? Json("none") : Json(dashes)},
                     {"stroke-linecap", dashes.empty() ? "round" : "butt"}});
  return {{"kind", kind}, {"attributes", std::move(attributes)}};
}

Json mark_reply(const ink::Path& path) {
  std::vector<double> points;
  for (const auto& [x, y] : path.points) points.insert(points.end(), {coarse(x), coarse(y)});
  return shape(path.fill ? "polygon" : "polyline", Json::object({{"points", points}}), path.fill, path.pen);
}

Json mark_reply(const ink::Box& box) {
  Json sides = reply_of(box.area);
  sides.update(
      {{"rx", coarse(box.radius)}, {"shape-rendering", box.pen || box.radius > 0 ? "auto" : "crispEdges"}});
  return shape("rect", std::move(sides), box.fill, box.pen);
}

Json mark_reply(const ink::Label& label) {
  return {{"kind", "text"},
          {"words", label.words},
          {"attributes",
           {{"x", coarse(label.at.x)},
            {"y", coarse(label.at.y)},
            {"fill", css(label.colour)},
            {"font-size", label.size},
            {"font-weight", label.bold ? 600 : 400},
            {"text-anchor", std::array{"start", "middle", "end"}.at(std::to_underlying(label.align))}}}};
}

}  // namespace

Json reply_of(const ink::Rect& area) {
  return {{"x", coarse(area.left)},
          {"y", coarse(area.top)},
          {"width", coarse(area.width)},
          {"height", coarse(area.height)}};
}

Json reply_of(const ink::Drawing& drawing) {
  Json rasters = Json::array();
  for (const auto& [area, pixels] : drawing.rasters) {
    rasters.push_back({{"area", reply_of(area)},
                       {"width", pixels->width},
                       {"height", pixels->height},
                       {"address", reinterpret_cast<std::uintptr_t>(pixels->bytes.data())}});
  }
  Json marks = Json::array();
  for (const ink::Mark& mark : drawing.marks)
    marks.push_back(std::visit([](const auto& any) { return mark_reply(any); }, mark));
  return {{"rasters", std::move(rasters)}, {"marks", std::move(marks)}};
}

Json reply_of(const Phrase& phrase) {
  constexpr std::array kinds{"plain", "bold", "formula", "variable", "subscript", "superscript", "fraction"};
  Json parts = Json::array();
  for (const Phrase& part : phrase.parts) parts.push_back(reply_of(part));
  return {{"kind", kinds.at(std::to_underlying(phrase.kind))},
          {"words", phrase.words},
          {"parts", std::move(parts)}};
}

Json reply_of(const Control& control) {
  return {{"kind", std::array{"choice", "field", "tick", "file"}.at(std::to_underlying(control.kind))},
          {"row", control.row},
          {"name", control.name},
          {"label", control.label},
          {"value", control.value},
          {"choices", control.choices},
          {"letters", control.letters},
          {"stepped", control.step != 0}};
}

}  // namespace voxscope
