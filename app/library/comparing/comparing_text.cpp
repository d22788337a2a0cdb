#include <nlohmann/json.hpp>

#include "app/library/comparing/comparing.h"
#include "core/base/text.h"
#include "ops/compare/wording.h"

namespace voxscope {
namespace {

constexpr std::size_t most_rows = 20;

std::string line(std::string_view label, const std::string& value) {
  return text("{:<7}{}\n", label, value);
}

std::string one_sided(const std::vector<std::string>& names, std::string_view side) {
  if (names.empty()) return "";
  return text("\nOnly in the {}:\n  {}\n{}", side, join(names | std::views::take(most_rows), "\n  "),
              names.size() > most_rows ? text("  and {} more\n", names.size() - most_rows) : "");
}

std::vector<std::string> advice_for(const ComparisonResult& found) {
  return advice_for(found.comparison, found.causes, found.computed.has_value());
}

Json tensor_json(const TensorComparison& tensor) {
  Json json{{"name", tensor.name},       {"match", tensor.match},
            {"verdict", tensor.verdict}, {"causes", Json::array()},
            {"evidence", Json::array()}, {"advice", tensor.advice},
            {"shape", tensor.shape},     {"mismatches", tensor.mismatches},
            {"max_abs", tensor.max_abs}, {"relative_error", tensor.relative_error},
            {"cosine", tensor.cosine}};
  for (const Cause& cause : tensor.causes) {
    json["causes"].push_back(cause.id);
    json["evidence"].push_back(cause.evidence);
  }
  return json;
}

}  // namespace

std::string to_text(const ComparisonResult& found) {
  const Comparison& comparison = found.comparison;
  std::string lines = verdict_of(comparison) + '\n';
  if (found.computed) lines += line("input", verdict_of(*found.computed));
  if (!found.causes.empty() || !found.computed || !found.computed->tells_them_apart()) {
    for (const std::string& sentence : explanation_of(comparison, found.causes))
      lines += line("cause", sentence);
  }
  for (const std::string& sentence : advice_for(found)) lines += line("try", sentence);
  if (!comparison.same_shape) return lines;
  lines += line("rule", comparison.tolerance.rule);
  if (!comparison.worst.empty()) {
    const VoxelError& worst = comparison.worst.front();
    lines += line("worst", text("{}: {} against {}", describe_place(worst, comparison.result),
                                describe_value(worst.result, comparison.result.dtype),
                                describe_value(worst.reference, comparison.reference.dtype)));
    lines += '\n' + to_text(metrics_table(comparison));
  }
  Table dice = dice_table(comparison);
  if (dice.rows.empty() || comparison.mismatches == 0) return lines;
  dice.rows.resize(std::min(dice.rows.size(), most_rows));
  lines += '\n' + to_text(dice);
  if (comparison.labels.size() > most_rows)
    lines += text("These are the lowest of {} labels; {} lists them all.\n", comparison.labels.size(),
                  option("json"));
  return lines;
}

Json to_json(const ComparisonResult& found) {
  Json json = to_json(found.comparison, found.causes);
  json["advice"] = advice_for(found);
  if (found.computed) json["computed"] = to_json(*found.computed);
  return json;
}

std::string verdict_of(const DumpComparison& comparison) {
  const std::size_t pairs = comparison.tensors.size();
  const std::size_t unpaired = comparison.only_in_result.size() + comparison.only_in_reference.size();
  if (pairs == 0) return "Mismatch: no tensor has the same name on both sides, so nothing was compared.";
  const std::string all =
      pairs == 1 ? "the one pair of tensors matches" : text("all {} pairs of tensors match", pairs);
  if (comparison.match()) return text("Match: {}.", all);
  const TensorComparison* first = comparison.first_mismatch();
  if (first == nullptr)
    return text("Mismatch: {} on one side only, although {}.",
                unpaired == 1 ? "one tensor is" : text("{} tensors are", unpaired), all);
  const auto wrong = std::ranges::count(comparison.tensors, false, &TensorComparison::match);
  return text("Mismatch: {} of {} tensors {}. The first{} is {}.", wrong, pairs,
              wrong == 1 ? "differs" : "differ", comparison.in_execution_order ? " to be computed" : "",
              first->name);
}

std::string to_text(const DumpComparison& comparison) {
  std::string lines = verdict_of(comparison) + '\n';
  if (const TensorComparison* first = comparison.first_mismatch()) {
    lines += line("first", first->verdict);
    for (std::string said; const Cause& cause : first->causes) {
      if (std::exchange(said, cause.evidence) != cause.evidence) lines += line("cause", cause.evidence);
    }
    for (const std::string& sentence : first->advice) lines += line("try", sentence);
    if (!comparison.in_execution_order)
      lines += line("order", "Neither side records the order of execution.");
    Table table{.columns = {"tensor", "mismatches", "relative_error", "causes"}};
    for (const TensorComparison& tensor : comparison.tensors) {
      if (tensor.match) continue;
      table.rows.push_back({tensor.name, tensor.mismatches,
                            std::isnan(tensor.relative_error) ? Cell{} : Cell{tensor.relative_error},
                            tensor.unreadable
                                ? "not compared"
                                : join(tensor.causes | std::views::transform(&Cause::id), ", ")});
    }
    const std::size_t wrong = table.rows.size();
    table.rows.resize(std::min(wrong, most_rows));
    lines += '\n' + to_text(table);
    if (wrong > most_rows)
      lines += text("These are the first of {}; {} lists them all.\n", wrong, option("json"));
  }
  return lines + one_sided(comparison.only_in_result, "result") +
         one_sided(comparison.only_in_reference, "reference");
}

Json to_json(const DumpComparison& comparison) {
  const TensorComparison* first = comparison.first_mismatch();
  Json json{{"match", comparison.match()},
            {"verdict", verdict_of(comparison)},
            {"first_mismatch", first != nullptr ? Json(first->name) : Json()},
            {"in_execution_order", comparison.in_execution_order},
            {"only_in_result", comparison.only_in_result},
            {"only_in_reference", comparison.only_in_reference},
            {"tensors", Json::array()}};
  for (const TensorComparison& tensor : comparison.tensors) json["tensors"].push_back(tensor_json(tensor));
  return json;
}

}  // namespace voxscope
