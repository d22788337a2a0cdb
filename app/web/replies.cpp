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

Json pen_reply(const ink::Pen& pen) {
  std::vector<double> dashes;
  for (const double dash : pen.dashes) dashes.push_back(coarse(dash * pen.width));
  return {{"colour", css(pen.colour)}, {"width", coarse(pen.width)}, {"dashes", dashes}};
}

Json mark_reply(const ink::Path& path) {
  std::vector<double> points;
  for (const auto& [x, y] : path.points) points.insert(points.end(), {coarse(x), coarse(y)});
  return {{"kind", path.fill ? "polygon" : "polyline"},
          {"points", points},
          {"fill", css(path.fill)},
          {"pen", pen_reply(path.pen)}};
}

Json mark_reply(const ink::Box& box) {
  return {{"kind", "rect"},
          {"area", reply_of(box.area)},
          {"radius", coarse(box.radius)},
          {"fill", css(box.fill)},
          {"pen", box.pen ? pen_reply(*box.pen) : Json()}};
}

Json mark_reply(const ink::Label& label) {
  return {{"kind", "text"},
          {"x", coarse(label.at.x)},
          {"y", coarse(label.at.y)},
          {"words", label.words},
          {"fill", css(label.colour)},
          {"size", label.size},
          {"bold", label.bold},
          {"anchor", std::array{"start", "middle", "end"}.at(std::to_underlying(label.align))}};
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
  return {{"paper", css(drawing.paper)}, {"rasters", std::move(rasters)}, {"marks", std::move(marks)}};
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
