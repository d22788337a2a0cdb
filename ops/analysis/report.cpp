#include "ops/analysis/report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/data/field_of_view.h"
#include "core/data/text.h"
#include "ops/analysis/resample_meter.h"

namespace voxscope {
namespace {

using Triple = std::array<double, 3>;

std::optional<double> distance(const std::optional<Vec3>& from, const std::optional<Vec3>& to) {
  return from && to ? std::optional(length(*to - *from)) : std::nullopt;
}

ResampleReport report_of_grids(const Step& step, const ImageInfo& input, const Outcome& outcome) {
  ResampleReport report{.before = input, .after = outcome.image->info(), .method = outcome.method};
  const bool automatic =
      is_reported(step) && complete(*step.filter, step.settings).choice("method") == "auto";
  report.reason =
      !automatic ? "it was asked for"
                 : text("the input is {}: {}",
                        input.kind == Kind::labels ? "a label map" : "an intensity image", input.kind_reason);
  const double shared = shared_volume(report.before, report.after);
  const auto beyond = [&](double volume) { return volume - shared < 1e-5 * volume ? 0 : volume - shared; };
  report.gained_mm3 = beyond(volume_of(report.after));
  report.lost_mm3 = beyond(volume_of(report.before));
  return report;
}

template <class Sum>
void add_slabs(Sum& sum, const Source& source, const Region& region, const Context& context) {
  for_each_slab(source, region, context,
                [&](const Region& slab, const Tensor& voxels) { sum.add(slab, voxels, context); });
}

std::vector<long double> lost_labels(const ResampleReport& report) {
  std::vector<long double> lost;
  for (const LabelChange& change : report.labels) {
    if (change.lost()) lost.push_back(change.label);
  }
  return lost;
}

}  // namespace

bool is_reported(const Step& step) {
  return step.enabled && step.filter->id == "resample";
}

bool may_lose_labels(const Step& step, const Outcome& outcome) {
  return step.enabled && outcome.image->info().kind == Kind::labels &&
         std::ranges::contains(std::array{"resample", "pool", "upsample", "convert"}, step.filter->id);
}

ResampleMeter::ResampleMeter(const Step& step, const Source& input, const Outcome& outcome,
                             const Context& context)
    : report_(report_of_grids(step, input.info(), outcome)) {
  const Context uncounted{.stop = context.stop};
  Region region = input.info().region();
  if (counts_labels()) {
    add_slabs(labels_before_, input, region, uncounted);
    return;
  }
  mass_before_ = mass_after_ = CentreOfMass(summarize(input, uncounted).min);
  region[frame_axis] = region[channel_axis] = {0, 1};
  add_slabs(mass_before_, input, region, uncounted);
}

void ResampleMeter::add(const Region& slab, const Tensor& voxels, const Context& context) {
  if (counts_labels()) return labels_after_.add(slab, voxels, context);
  mass_after_.add(slab, voxels, context);
}

ResampleReport ResampleMeter::report(Index clipped) const {
  ResampleReport report = report_;
  const Geometry& before = report.before.geometry;
  const Geometry& after = report.after.geometry;
  report.clipped = clipped;
  report.centroid_shift_mm = counts_labels()
                                 ? distance(labels_before_.centroid(before), labels_after_.centroid(after))
                                 : distance(mass_before_.position(before), mass_after_.position(after));
  std::map<long double, Index> kept = labels_after_.voxels();
  for (const auto& [label, voxels] : labels_before_.voxels())
    report.labels.push_back({label, voxels * before.voxel_volume(), kept[label] * after.voxel_volume()});
  std::ranges::stable_partition(report.labels, &LabelChange::lost);
  return report;
}

ResampleReport measure_resample(const Step& step, const Source& input, const Outcome& outcome,
                                const Context& context) {
  ResampleMeter meter(step, input, outcome, context);
  Tally tally;
  add_slabs(meter, *outcome.image, outcome.image->info().region(), {context.stop, context.progress, &tally});
  return meter.report(tally.clipped);
}

std::string summary_of(const ResampleReport& report) {
  std::vector<std::string> parts;
  if (report.centroid_shift_mm) parts.push_back(text("centroid moved {:.3f} mm", *report.centroid_shift_mm));
  const double percent = volume_of(report.before) / 100;
  parts.push_back(report.gained_mm3 + report.lost_mm3 == 0
                      ? "same field of view"
                      : text("field of view {:.1f}% gained, {:.1f}% lost", report.gained_mm3 / percent,
                             report.lost_mm3 / percent));
  if (!report.labels.empty()) {
    const auto worst = std::ranges::max(report.labels, {},
                                        [](const LabelChange& c) { return std::abs(c.change_percent()); });
    parts.push_back(text("{} of {} labels kept", report.labels.size() - lost_labels(report).size(),
                         report.labels.size()));
    if (std::abs(worst.change_percent()) >= 0.05)
      parts.push_back(text("largest volume change {:+.1f}% (label {})", worst.change_percent(),
                           describe(label_cell(worst.label))));
  }
  if (report.clipped > 0) parts.push_back(text("{} clipped", report.clipped));
  return join(parts, "; ");
}

std::string lost_labels_warning(const ResampleReport& report) {
  const std::vector<long double> lost = lost_labels(report);
  if (lost.empty()) return "";
  constexpr std::size_t most_named = 50;
  std::vector<std::string> names;
  for (const long double label : std::views::take(lost, most_named))
    names.push_back(describe(label_cell(label)));
  if (lost.size() > most_named) names.push_back(text("and {} more", lost.size() - most_named));
  const bool same_grid = on_one_grid(report.before, report.after);
  return text("{} {} lost {}: {}", lost.size(), lost.size() == 1 ? "label is" : "labels are",
              same_grid ? "in " + name(report.after.dtype) : "on the new grid", join(names, ", "));
}

Cell label_cell(long double label) {
  if (std::isinf(label) || label != std::round(label)) return static_cast<double>(label);
  return std::abs(label) < 0x1p63L ? Cell{static_cast<Index>(label)} : Cell{text("{:.0f}", label)};
}

Table label_table(const ResampleReport& report) {
  Table table{.columns = {"label", "before_mm3", "after_mm3", "change_percent"}};
  for (const LabelChange& change : report.labels) {
    table.rows.push_back(
        {label_cell(change.label), change.before_mm3, change.after_mm3, change.change_percent()});
  }
  return table;
}

Json grid_json(const ImageInfo& info) {
  return {{"size", info.size},
          {"frames", info.frames},
          {"channels", info.channels},
          {"dtype", name(info.dtype)},
          {"kind", name(info.kind)},
          {"spacing", Triple(info.geometry.spacing())},
          {"origin", Triple(info.geometry.origin)},
          {"direction", info.geometry.direction()}};
}

Json to_json(const ResampleReport& report) {
  const Json labels = to_json(label_table(report));
  Json lost = Json::array();
  for (const Json& row : std::views::take(labels, std::ssize(lost_labels(report))))
    lost.push_back(row.at("label"));
  return {{"before", grid_json(report.before)},
          {"after", grid_json(report.after)},
          {"method", report.method},
          {"reason", report.reason},
          {"field_of_view",
           {{"before_mm", Triple(extent_of(report.before))},
            {"after_mm", Triple(extent_of(report.after))},
            {"gained_mm3", report.gained_mm3},
            {"lost_mm3", report.lost_mm3}}},
          {"centroid_shift_mm", report.centroid_shift_mm ? Json(*report.centroid_shift_mm) : Json()},
          {"clipped", report.clipped},
          {"lost_labels", lost},
          {"labels", labels}};
}

}  // namespace voxscope
