#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/base/text.h"
#include "ops/compare/identify/identify.h"

namespace voxscope {
namespace {

std::string title_of(const ConventionFit& fit) {
  return fit.operation.title +
         (fit.scale ? text(", placed by the scale factors {} instead of the sizes", join(*fit.scale, ", "))
                    : "");
}

std::string computed_by(const Identification& side) {
  if (!side.convention) return "no known operation";
  return title_of(side.fits[0]) +
         (side.ties.empty() ? "" : text(" (or {}, which is the same here)", side.fits[1].operation.title));
}

// That of the reference, if nothing else tells the two apart.
std::optional<Index> other_correction(const BothIdentified& both) {
  for (const Identification* side : {&both.result, &both.reference}) {
    if (!side->convention || !side->ties.empty()) return std::nullopt;
  }
  const Operation& ours = both.result.fits[0].operation;
  const Operation& theirs = both.reference.fits[0].operation;
  if (ours.id != theirs.id || ours.dim != theirs.dim) return std::nullopt;
  for (const auto& [key, value] : theirs.parameters) {
    if (key == "correction") return value;
  }
  return std::nullopt;
}

Json parameters_json(const Operation& operation) {
  Json json = Json::object();
  if (!operation.dim.empty()) json["dim"] = operation.dim;
  for (const auto& [key, value] : operation.parameters) json[key] = value;
  return json;
}

Json attributes_of(const OnnxResize& resize) {
  const Settings attributes = to_onnx(resize.how);
  Json json;
  for (const Parameter& parameter : onnx_parameters()) {
    std::string key = parameter.name;
    std::ranges::replace(key, '-', '_');
    const Value& value = attributes.value(parameter.name);
    if (value == Value{true}) json[key] = 1;
    if (const auto* number = std::get_if<double>(&value)) json[key] = *number;
    if (const auto* word = std::get_if<std::string>(&value)) json[key] = *word;
  }
  return json;
}

}  // namespace

std::string describe(const OnnxResize& resize) {
  Words parts;
  for (const auto& attribute : attributes_of(resize).items())
    parts.push_back(attribute.key() + '=' + attribute.value().dump());
  return join(parts, ", ") +
         (resize.scale ? text(", with the scales {} for x, y and z", join(*resize.scale, ", ")) : "");
}

std::string verdict_of(const Identification& identification) {
  const ConventionFit& best = identification.fits.front();
  if (!identification.convention) {
    return "No convention matches." +
           (std::isnan(best.rmse)
                ? ""
                : text(" The nearest is {}, with an RMSE of {:.3g}.", best.operation.title, best.rmse));
  }
  if (identification.all_tie())
    return "Every convention matches: these sizes and values cannot tell them apart.";
  std::string verdict = "Matches " + title_of(best);
  if (best.rounding != Rounding::none) verdict += ", " + title(best.rounding);
  std::vector<std::string> ties;
  for (std::size_t i = 1; i <= identification.ties.size(); ++i)
    ties.push_back(identification.fits[i].operation.title);
  return verdict +
         (ties.empty() ? "." : text(". These sizes and values cannot tell it from {}.", either(ties)));
}

Table fits_table(const Identification& identification) {
  Table table{.columns = {"convention", "matches", "max_abs", "rmse"}};
  for (const ConventionFit& fit : identification.fits) {
    const bool found = fit.operation.id == identification.convention ||
                       std::ranges::contains(identification.ties, fit.operation.id);
    table.rows.push_back({fit.operation.id,
                          found         ? "yes"
                          : fit.matches ? "less well"
                                        : "no",
                          fit.max_abs, fit.rmse});
  }
  return table;
}

Json to_json(const Identification& identification) {
  const ConventionFit& best = identification.fits.front();
  const bool found = identification.convention.has_value();
  const std::optional<Vec3> scale =
      best.scale || !identification.onnx ? best.scale : identification.onnx->scale;
  Json json{{"convention", found ? Json(best.operation.id) : Json()},
            {"verdict", verdict_of(identification)},
            {"libraries", found ? best.operation.libraries : std::vector<std::string>()},
            {"parameters", found ? parameters_json(best.operation) : Json()},
            {"onnx", identification.onnx ? attributes_of(*identification.onnx) : Json()},
            {"rounding", best.rounding != Rounding::none ? Json(name(best.rounding)) : Json()},
            {"scale", scale ? Json(std::array<double, 3>(*scale)) : Json()},
            {"max_abs", found ? Json(best.max_abs) : Json()},
            {"rmse", found ? Json(best.rmse) : Json()},
            {"ties", identification.ties},
            {"runners_up", Json::array()}};
  for (const ConventionFit& fit : identification.fits | std::views::drop(found ? 1 : 0))
    json["runners_up"].push_back(
        {{"convention", fit.operation.id}, {"max_abs", fit.max_abs}, {"rmse", fit.rmse}});
  return json;
}

bool BothIdentified::tells_them_apart() const {
  return result.convention && reference.convention && computed_by(result) != computed_by(reference);
}

std::string verdict_of(const BothIdentified& both) {
  const std::string ours = computed_by(both.result);
  std::string theirs = computed_by(both.reference);
  if (ours == theirs)
    return both.result.convention ? text("Both are {}.", ours) : "No known operation gives either.";
  if (const auto correction = other_correction(both)) theirs = text("with {}", *correction);
  return text("The result is {}, and the reference {}.", ours, theirs);
}

Json to_json(const BothIdentified& both) {
  const auto side_json = [](const Identification& side) {
    return side.fits.empty() ? Json{{"convention", nullptr}} : to_json(side);
  };
  return {{"verdict", verdict_of(both)},
          {"result", side_json(both.result)},
          {"reference", side_json(both.reference)}};
}

}  // namespace voxscope
