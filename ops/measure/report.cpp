#include "ops/measure/report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/base/text.h"
#include "core/data/field_of_view.h"

namespace voxscope {
namespace {

using Triple = std::array<double, 3>;

auto lost_labels(const Report& report) {
  return std::span(report.labels).first(std::ranges::count_if(report.labels, &LabelChange::lost));
}

// "1 (tumour) in layer 2".
std::string describe(const LabelChange& change) {
  return voxscope::describe(change.label) +
         (change.name.empty() ? "" : text(" ({})", printable(change.name))) +
         (change.layer ? text(" in layer {}", *change.layer) : "");
}

Index folded_voxels(const Motion& motion) {
  Index voxels = 0;
  for (const FoldingField& field : motion.folds) voxels += field.folds.voxels;
  return voxels;
}

Json motion_json(const Motion& motion) {
  Json fields = Json::array();
  for (const auto& [path, folds] : motion.folds) {
    fields.push_back({{"field", path},
                      {"voxels", folds.voxels},
                      {"lowest_jacobian", folds.worst},
                      {"worst_voxel", folds.worst_voxel},
                      {"worst_mm", Triple(folds.worst_position)},
                      {"from_mm", Triple(folds.low)},
                      {"to_mm", Triple(folds.high)}});
  }
  return {{"deforms", motion.deforms},
          {"volume_scale", motion.affine.voxel_volume()},
          {"folded_voxels", folded_voxels(motion)},
          {"folds", fields}};
}

}  // namespace

std::vector<std::string> summary_parts(const Report& report) {
  std::vector<std::string> parts;
  if (report.centroid_shift_mm)
    parts.push_back(text("centroid moved {:.3f} mm{}", *report.centroid_shift_mm,
                         report.motion ? " beyond the transform" : ""));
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
      parts.push_back(
          text("largest volume change {:+.1f}% (label {})", worst.change_percent(), describe(worst)));
  }
  if (report.no_data_before + report.no_data_after > 0)
    parts.push_back(
        text("{} voxels without data before, and {} after", report.no_data_before, report.no_data_after));
  if (report.overshoot) {
    parts.push_back(report.overshoot->largest() == 0
                        ? "no overshoot"
                        : text("overshoot {:.4g} below and {:.4g} above the input's range",
                               report.overshoot->below, report.overshoot->above));
  }
  if (report.motion && report.motion->deforms) {
    const Index folded = folded_voxels(*report.motion);
    parts.push_back(folded == 0 ? "no folds" : text("the warp folds at {} of its voxels", folded));
  }
  if (report.clipped > 0) parts.push_back(text("{} clipped", report.clipped));
  return parts;
}

std::string summary_of(const Report& report) {
  return join(summary_parts(report), "; ");
}

Notices lost_labels_notice(const Report& report) {
  const auto lost = lost_labels(report);
  if (lost.empty()) return {};
  constexpr std::size_t most_named = 50;
  std::vector<std::string> names;
  for (const LabelChange& change : std::views::take(lost, most_named)) names.push_back(describe(change));
  if (lost.size() > most_named) names.push_back(text("and {} more", lost.size() - most_named));
  const std::string cause = !on_one_grid(report.before, report.after)   ? " on the new grid"
                            : report.before.dtype != report.after.dtype ? " in " + name(report.after.dtype)
                                                                        : "";
  return {{NoticeCode::lost_labels,
           text("{} {} lost{}: {}", lost.size(), lost.size() == 1 ? "label is" : "labels are", cause,
                join(names, ", "))}};
}

Json to_json(const Notices& notices) {
  Json list = Json::array();
  for (const Notice& notice : notices)
    list.push_back(
        {{"code", notice.kind().name}, {"severity", name(notice.kind().severity)}, {"text", notice.text}});
  return {{"warnings", warnings_in(notices)}, {"notices", list}};
}

Cell label_cell(const ExactNumber& label) {
  if (std::isinf(label.to_double()) || label != label.truncated()) return label.to_double();
  return label > -0x1p63 && label < 0x1p63 ? Cell{static_cast<Index>(label.to_integer())}
                                           : Cell{label.digits()};
}

Table label_table(const Report& report) {
  const bool named = std::ranges::any_of(report.labels, [](const LabelChange& c) { return !c.name.empty(); });
  const bool layered =
      std::ranges::any_of(report.labels, [](const LabelChange& c) { return c.layer.has_value(); });
  Table table{.columns = {"label"}};
  if (named) table.columns.emplace_back("name");
  if (layered) table.columns.emplace_back("layer");
  table.columns.append_range(std::array{"before_mm3", "after_mm3", "change_percent"});
  for (const LabelChange& change : report.labels) {
    std::vector<Cell>& row = table.rows.emplace_back(1, change.label);
    if (named) row.emplace_back(change.name);
    if (layered) row.emplace_back(change.layer.value_or(0));
    row.append_range(std::array{change.before_mm3, change.after_mm3, change.change_percent()});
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

Json to_json(const Report& report) {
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
          {"transform", report.motion ? motion_json(*report.motion) : Json()},
          {"overshoot", report.overshoot
                            ? Json{{"below", report.overshoot->below}, {"above", report.overshoot->above}}
                            : Json()},
          {"clipped", report.clipped},
          {"no_data", {{"before", report.no_data_before}, {"after", report.no_data_after}}},
          {"lost_labels", lost},
          {"labels", labels}};
}

}  // namespace voxscope
