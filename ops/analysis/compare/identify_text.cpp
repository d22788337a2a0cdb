#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/base/text.h"
#include "ops/analysis/compare/identify.h"

namespace voxscope {

std::string verdict_of(const Identification& identification) {
  const ConventionFit& best = identification.fits.front();
  if (!identification.convention) {
    return "No convention matches." +
           (std::isnan(best.rmse)
                ? ""
                : text(" The nearest is {}, with an RMSE of {:.3g}.", title(best.convention), best.rmse));
  }
  if (identification.all_tie())
    return "Every convention matches: these sizes and values cannot tell them apart.";
  std::string verdict = "Matches " + title(best.convention);
  if (best.scale)
    verdict += text(", placed by the scale factors {} instead of the sizes", join(*best.scale, ", "));
  if (best.rounding != Rounding::none) verdict += ", " + title(best.rounding);
  std::vector<std::string> ties;
  for (const Convention tie : identification.ties) ties.push_back(title(tie));
  return verdict +
         (ties.empty() ? "." : text(". These sizes and values cannot tell it from {}.", either(ties)));
}

Table fits_table(const Identification& identification) {
  Table table{.columns = {"convention", "matches", "max_abs", "rmse"}};
  for (const ConventionFit& fit : identification.fits) {
    const bool found = fit.convention == identification.convention ||
                       std::ranges::contains(identification.ties, fit.convention);
    table.rows.push_back({name(fit.convention),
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
  Json json{{"convention", found ? Json(name(best.convention)) : Json()},
            {"verdict", verdict_of(identification)},
            {"libraries", found ? libraries_using(best.convention) : std::vector<std::string>()},
            {"rounding", best.rounding != Rounding::none ? Json(name(best.rounding)) : Json()},
            {"scale", best.scale ? Json(std::array<double, 3>(*best.scale)) : Json()},
            {"max_abs", found ? Json(best.max_abs) : Json()},
            {"rmse", found ? Json(best.rmse) : Json()},
            {"ties", Json::array()},
            {"runners_up", Json::array()}};
  for (const Convention tie : identification.ties) json["ties"].push_back(name(tie));
  for (const ConventionFit& fit : identification.fits | std::views::drop(found ? 1 : 0))
    json["runners_up"].push_back(
        {{"convention", name(fit.convention)}, {"max_abs", fit.max_abs}, {"rmse", fit.rmse}});
  return json;
}

}  // namespace voxscope
