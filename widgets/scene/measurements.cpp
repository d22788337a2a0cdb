#include "widgets/scene/measurements.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/base/text.h"
#include "ops/analysis/report_meter.h"
#include "ops/filters/filters.h"
#include "ops/filters/following.h"

namespace voxscope {

std::vector<double> estimate_costs(const LayerResult& result, const Context& context) {
  std::vector<double> costs;
  double earlier = 0;
  for (const Outcome& outcome : result.outcomes) {
    const Region all = outcome.image->info().region();
    const std::vector<Region> boxes = slabs(all, Index{1} << 21);
    const Region& middle = boxes[boxes.size() / 2];
    const auto start = std::chrono::steady_clock::now();
    outcome.image->read(middle, context.silent());
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    // Reading a step runs those before it too.
    const double so_far = std::max(earlier, took.count() * voxel_count(all) / voxel_count(middle));
    costs.push_back(so_far - earlier + outcome.device_seconds);
    earlier = so_far;
  }
  return costs;
}

std::optional<Report> report_of(const LayerResult& result, const Context& context) {
  const bool has_labels =
      result.image()->info().kind == Kind::labels && result.image() != result.layer.source;
  if (!result.error.empty() || !(has_labels || resamples(result.steps))) return std::nullopt;
  return measure_report(result.steps, result.outcomes, result.layer.source, context);
}

Table statistics_of(const LayerResult& result, const LayerResult* labels, Evaluator& evaluator,
                    const Context& context) {
  for (std::size_t i = result.outcomes.size(); i-- > 0;) {
    const Step& step = result.steps[i];
    if (step.enabled && step.filter->role == FilterRole::measure)
      return *evaluator.apply(step, result.input_of(i), context).table;
  }
  Step statistics{.filter = &filter_named("stats"), .device = Device::cpu};
  if (labels == nullptr) return *evaluator.apply(statistics, result.image(), context).table;
  Step match = step_onto(result.image());
  match.device = Device::cpu;
  statistics.settings.values["labels"] =
      ImageArgument{labels->layer.name(), evaluator.apply(match, labels->image(), context).image};
  return with_label_names(*evaluator.apply(statistics, result.image(), context).table, labels->layer);
}

Table with_label_names(Table table, const Layer& layer) {
  const bool has_names = layer.label_names || !layer.source->info().meaning.segments.empty();
  if (!has_names || table.columns.front() != "label" || std::ranges::contains(table.columns, "name"))
    return table;
  table.columns.insert(table.columns.begin() + 1, "name");
  for (std::vector<Cell>& row : table.rows) {
    row.insert(row.begin() + 1, layer.label_name(parse_number(describe(row.front())).value_or(NAN)));
  }
  return table;
}

}  // namespace voxscope
