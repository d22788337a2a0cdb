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

std::string listed(const std::vector<std::string>& names, std::string_view title) {
  if (names.empty()) return "";
  return text("\n{}:\n  {}\n{}", title, join(names | std::views::take(most_rows), "\n  "),
              names.size() > most_rows ? text("  and {} more\n", names.size() - most_rows) : "");
}

std::vector<std::string> advice_for(const ComparisonResult& found) {
  return advice_for(found.comparison, found.causes, found.computed.has_value());
}

Json tensor_json(const TensorComparison& tensor) {
  Json json{{"name", tensor.name},
            {"match", tensor.match},
            {"verdict", tensor.verdict},
            {"causes", Json::array()},
            {"evidence", Json::array()},
            {"advice", tensor.advice},
            {"shape", tensor.shape},
            {"mismatches", tensor.mismatches},
            {"max_abs", tensor.max_abs},
            {"relative_error", tensor.relative_error},
            {"cosine", tensor.cosine},
            {"at_fault", tensor.at_fault},
            {"inherited_error", tensor.inherited_error},
            {"allowed_error", tensor.allowed_error}};
  if (tensor.computed) json["computed"] = to_json(*tensor.computed);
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
  const std::string skipped =
      comparison.skipped.empty()
          ? ""
          : text(" {} skipped.",
                 comparison.skipped.size() == 1 ? "One was" : text("{} were", comparison.skipped.size()));
  if (pairs == 0) return text("Mismatch: no tensor is on both sides, so nothing was compared.{}", skipped);
  const std::string all =
      pairs == 1 ? "the one pair of tensors matches" : text("all {} pairs of tensors match", pairs);
  if (comparison.match()) return text("Match: {}.{}", all, skipped);
  const auto wrong = std::ranges::count(comparison.tensors, false, &TensorComparison::match);
  if (wrong == 0) {
    return text("Mismatch: {} on one side only, although {}.{}",
                unpaired == 1 ? "one tensor is" : text("{} tensors are", unpaired), all, skipped);
  }
  const TensorComparison* first = comparison.first_mismatch();
  const std::string blamed =
      first == nullptr
          ? ""
          : text(" The first{} is {}.", comparison.order == TensorOrder::recorded ? " to be computed" : "",
                 first->name);
  return text("Mismatch: {} of {} tensors {}.{}{}", wrong, pairs, wrong == 1 ? "differs" : "differ", blamed,
              skipped);
}

std::string reservation_of(const DumpComparison& comparison) {
  const TensorComparison* first = comparison.first_mismatch();
  if (first == nullptr && !std::ranges::all_of(comparison.tensors, &TensorComparison::match))
    return "Neither the names nor the files' times give the order of execution, so none is blamed. Number "
           "the names.";
  if (first != nullptr && comparison.order == TensorOrder::times)
    return "The order is that of the files' times.";
  double allowed = 0;
  for (const TensorComparison& tensor : comparison.tensors) {
    if (&tensor == first) break;
    if (tensor.relative_error > 0) allowed = std::max(allowed, tensor.noise);
  }
  if (allowed == 0 || comparison.is_isolated) return "";
  return text("Rounding could hide {} fault of up to {:.2g}%. voxscope.torch.check sees smaller ones.",
              first == nullptr ? "a" : "an earlier", 100 * allowed);
}

std::string to_text(const DumpComparison& comparison) {
  std::string lines = verdict_of(comparison) + '\n';
  if (const TensorComparison* first = comparison.first_mismatch()) {
    lines += line("first", first->verdict);
    if (first->computed) lines += line("input", verdict_of(*first->computed));
    for (std::string said; const Cause& cause : first->causes) {
      if (std::exchange(said, cause.evidence) != cause.evidence) lines += line("cause", cause.evidence);
    }
    for (const std::string& sentence : first->advice) lines += line("try", sentence);
  }
  if (const std::string reservation = reservation_of(comparison); !reservation.empty())
    lines += line("note", reservation);
  Table table{.columns = {"tensor", "relative_error", "causes"}};
  for (const TensorComparison& tensor : comparison.tensors) {
    if (!tensor.at_fault && (tensor.match || comparison.order != TensorOrder::unknown)) continue;
    table.rows.push_back(
        {tensor.name, std::isnan(tensor.relative_error) ? Cell{} : Cell{tensor.relative_error},
         tensor.unreadable ? "not compared" : join(tensor.causes | std::views::transform(&Cause::id), ", ")});
  }
  const std::size_t wrong = table.rows.size();
  table.rows.resize(std::min(wrong, most_rows));
  if (wrong > 1) lines += '\n' + to_text(table);
  if (wrong > most_rows)
    lines += text("These are the first of {}; {} lists them all.\n", wrong, option("json"));
  Words skipped;
  for (const auto& [name, reason] : comparison.skipped) skipped.push_back(text("{}: {}", name, reason));
  return lines + listed(comparison.only_in_result, "Only in the result") +
         listed(comparison.only_in_reference, "Only in the reference") + listed(skipped, "Skipped");
}

Json to_json(const DumpComparison& comparison) {
  const TensorComparison* first = comparison.first_mismatch();
  Json json{{"match", comparison.match()},
            {"verdict", verdict_of(comparison)},
            {"first_mismatch", first != nullptr ? Json(first->name) : Json()},
            {"in_execution_order", comparison.order == TensorOrder::recorded},
            {"order", std::array{"recorded", "archive", "numbers", "times", "unknown"}.at(
                          std::to_underlying(comparison.order))},
            {"reservation", reservation_of(comparison)},
            {"skipped", Json::object()},
            {"only_in_result", comparison.only_in_result},
            {"only_in_reference", comparison.only_in_reference},
            {"tensors", Json::array()}};
  for (const auto& [name, reason] : comparison.skipped) json["skipped"][name] = reason;
  for (const TensorComparison& tensor : comparison.tensors) json["tensors"].push_back(tensor_json(tensor));
  return json;
}

}  // namespace voxscope
