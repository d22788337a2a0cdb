#include "ops/compare/wording.h"

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/measure/report.h"

namespace voxscope {
namespace {

struct MetricName {
  const char* key;
  const char* title;
  double Metrics::* value;
};

constexpr std::array<MetricName, 12> metric_names{{
    {"max_abs", "largest absolute error", &Metrics::max_abs},
    {"mean_abs", "mean absolute error", &Metrics::mean_abs},
    {"bias", "mean signed error", &Metrics::bias},
    {"rmse", "RMSE", &Metrics::rmse},
    {"euclidean", "Euclidean distance", &Metrics::euclidean},
    {"cosine", "cosine similarity", &Metrics::cosine},
    {"max_rel", "largest relative error", &Metrics::max_relative},
    {"share_rel_under_0_001", "share with relative error < 0.001", &Metrics::within_thousandth},
    {"share_rel_under_0_005", "share with relative error < 0.005", &Metrics::within_five_thousandths},
    {"max_ulp", "largest error in ULP", &Metrics::max_ulp},
    {"mean_ulp", "mean error in ULP", &Metrics::mean_ulp},
    {"histogram_kl", "KL divergence of the histograms", &Metrics::histogram_kl},
}};

// JSON has no NaN or infinity, and null would not say which it was.
Json value_json(const ExactNumber& value, DType dtype) {
  if (!std::isfinite(value.to_double())) return describe_value(value, dtype);
  if (is_floating(dtype)) return value.to_double();
  return value < 0 ? Json(static_cast<std::int64_t>(value.to_integer()))
                   : Json(static_cast<std::uint64_t>(value.to_integer()));
}

Json part_json(const PartError& part) {
  return {{"voxels", part.voxels},
          {"mismatches", part.mismatches},
          {"max_abs", part.max_abs},
          {"mean_abs", part.mean_abs()}};
}

Json slices_json(const Comparison& comparison) {
  Json axes = Json::object();
  for (int axis = 0; axis < image_rank; ++axis) {
    std::vector<Index> mismatches;
    std::vector<double> max_abs;
    std::vector<double> mean_abs;
    for (const PartError& slice : comparison.slices[axis]) {
      mismatches.push_back(slice.mismatches);
      max_abs.push_back(slice.max_abs);
      mean_abs.push_back(slice.mean_abs());
    }
    axes[axis_name(tensor_axis(axis))] = {
        {"mismatches", mismatches}, {"max_abs", max_abs}, {"mean_abs", mean_abs}};
  }
  return axes;
}

Json channels_json(const Comparison& comparison) {
  Json list = Json::array();
  for (const PartError& channel : comparison.slices[x_axis - channel_axis])
    list.push_back(part_json(channel));
  return list;
}

Json worst_json(const Comparison& comparison) {
  Json list = Json::array();
  for (const VoxelError& voxel : comparison.worst) {
    list.push_back({{"voxel", voxel.voxel},
                    {"frame", voxel.frame},
                    {"channel", voxel.channel},
                    {"result", value_json(voxel.result, comparison.result.dtype)},
                    {"reference", value_json(voxel.reference, comparison.reference.dtype)},
                    {"error", voxel.error},
                    {"mismatch", voxel.mismatch}});
  }
  return list;
}

std::string agreement_of(const Comparison& comparison) {
  if (comparison.non_finite_matches == comparison.voxels)
    return "both are infinite in the same places, and no number was compared";
  const std::string special = comparison.non_finite_matches > 0 ? text(", {} of them NaN or infinite in both",
                                                                       comparison.non_finite_matches)
                                                                : "";
  const std::string state = comparison.worst.empty() ? "equal" : "within tolerance";
  if (comparison.voxels == 1) return "the one voxel is " + state;
  return text("all {} voxels are {}{}", comparison.voxels, state, special);
}

}  // namespace

std::string verdict_of(const Comparison& comparison) {
  if (!comparison.same_shape) return "Mismatch: the shapes differ, so no voxels were compared.";
  if (comparison.match()) return text("Match: {}.", agreement_of(comparison));
  if (comparison.hidden_fault) {
    const std::string& id = comparison.hidden_fault->id;
    if (id == "non-finite") return "Mismatch: every voxel of both is NaN, so no number was compared.";
    return text("Mismatch: {}, although each voxel is within tolerance.",
                id == "bias" ? "the errors have one sign" : "small values were flushed to zero");
  }
  if (comparison.mismatches == 0)
    return text("Mismatch: the grids differ, although {}.", agreement_of(comparison));
  const double percent =
      100 * static_cast<double>(comparison.mismatches) / static_cast<double>(comparison.voxels);
  return text("Mismatch: {} of {} voxels {} ({:.3g}%){}.", comparison.mismatches, comparison.voxels,
              comparison.mismatches == 1 ? "differs" : "differ", percent,
              comparison.grid_difference.empty() ? "" : ", and so do the grids");
}

std::vector<std::string> explanation_of(const Comparison& comparison, const std::vector<Cause>& causes) {
  std::vector<std::string> sentences;
  for (const Cause& cause : causes) {
    if (!std::ranges::contains(sentences, cause.evidence)) sentences.push_back(cause.evidence);
  }
  if (sentences.empty() && !comparison.match()) {
    sentences.emplace_back(
        "No known cause explains it: not a flip, shift, layout, gain, clamp, rounding, border or slice.");
  }
  return sentences;
}

std::vector<std::string> advice_for(const Comparison& comparison, const std::vector<Cause>& causes,
                                    bool has_input) {
  std::vector<std::string> sentences;
  if (comparison.held_precision) {
    const std::string type = name(*comparison.held_precision);
    sentences.push_back(text("One side holds only {} values. If it was computed in that type, use {}.", type,
                             option("precision", type)));
  }
  if (causes.empty() && !comparison.match() && !has_input)
    sentences.push_back(
        text("Give the operator's input with {}, to learn what each side computed.", option("input")));
  for (const CauseKind& kind : cause_kinds()) {
    if (!causes.empty() && !kind.advice.empty() && std::ranges::contains(kind.ids, causes.front().id))
      sentences.push_back(kind.advice);
  }
  return sentences;
}

std::string describe_place(const VoxelError& voxel, const ImageInfo& info) {
  if (is_network_tensor(info))
    return array_index(info, {voxel.frame, voxel.channel, voxel.voxel[2], voxel.voxel[1], voxel.voxel[0]});
  return text("x={}, y={}", voxel.voxel[0], voxel.voxel[1]) +
         (info.size[2] > 1 ? text(", z={}", voxel.voxel[2]) : "") +
         (info.frames > 1 ? text(", frame {}", voxel.frame) : "") +
         (info.channels > 1 ? text(", channel {}", voxel.channel) : "");
}

std::string describe_value(const ExactNumber& value, DType dtype) {
  if (std::isnan(value.to_double())) return "NaN";
  if (!is_floating(dtype)) return value.digits();
  return dtype == DType::float64 ? text("{}", value.to_double())
                                 : text("{}", static_cast<float>(value.to_double()));
}

Table metrics_table(const Comparison& comparison) {
  Table table{.columns = {"metric", "value"}};
  if (!comparison.same_shape) return table;
  for (const MetricName& metric : metric_names) {
    const double value = comparison.metrics.*metric.value;
    table.rows.push_back({metric.title, std::isnan(value) ? Cell{"undefined"} : Cell{value}});
  }
  if (comparison.border.voxels > 0) {
    table.rows.push_back({"largest error at the border", comparison.border.max_abs});
    table.rows.push_back({"largest error in the interior", comparison.interior.max_abs});
    table.rows.push_back({"mismatches at the border", comparison.border.mismatches});
    table.rows.push_back({"mismatches in the interior", comparison.interior.mismatches});
  }
  table.rows.push_back({"mismatches with NaN or infinity", comparison.non_finite_mismatches});
  return table;
}

Table dice_table(const Comparison& comparison) {
  Table table{.columns = {"label", "dice", "result_voxels", "reference_voxels"}};
  for (const LabelOverlap& label : comparison.labels)
    table.rows.push_back({label_cell(label.label), label.dice(), label.in_result, label.in_reference});
  return table;
}

Json to_json(const Comparison& comparison, const std::vector<Cause>& causes) {
  const auto if_compared = [&](const Json& value) { return comparison.same_shape ? value : Json(); };
  const std::vector<double>& atols = comparison.tolerance.atols;
  Json json{{"match", comparison.match()},
            {"verdict", verdict_of(comparison)},
            {"rule", comparison.tolerance.rule},
            {"precision", name(comparison.tolerance.precision)},
            {"rtol", comparison.tolerance.rtol},
            {"atol", std::ranges::max(atols)},
            {"causes", Json::array()},
            {"evidence", Json::array()},
            {"advice", Json::array()},
            {"voxels", if_compared(comparison.voxels)},
            {"mismatches", if_compared(comparison.mismatches)},
            {"non_finite_mismatches", if_compared(comparison.non_finite_mismatches)},
            {"non_finite_matches", if_compared(comparison.non_finite_matches)},
            {"equal", if_compared(comparison.equal)},
            {"worst_voxel", comparison.worst.empty() ? Json() : Json(comparison.worst.front().voxel)}};
  for (const Cause& cause : causes) {
    json["causes"].push_back(cause.id);
    json["evidence"].push_back(cause.evidence);
  }
  json["advice"] = advice_for(comparison, causes);
  for (const MetricName& metric : metric_names) json[metric.key] = comparison.metrics.*metric.value;
  Json histogram = Json::array();
  for (const ErrorBin& bin : comparison.histogram)
    histogram.push_back({{"low", bin.low}, {"high", bin.high}, {"voxels", bin.voxels}});
  json.update({{"border", if_compared(part_json(comparison.border))},
               {"interior", if_compared(part_json(comparison.interior))},
               {"result", grid_json(comparison.result)},
               {"reference", grid_json(comparison.reference)},
               {"labels", to_json(dice_table(comparison))},
               {"error_histogram", histogram},
               {"worst", worst_json(comparison)},
               {"channels", channels_json(comparison)},
               {"slices", if_compared(slices_json(comparison))}});
  return json;
}

}  // namespace voxscope
