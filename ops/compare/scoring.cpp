#include "ops/compare/scoring.h"

#include <algorithm>

#include "core/data/axis_order.h"
#include "core/data/field_of_view.h"
#include "ops/filters/onto_grid.h"
#include "ops/sources/channels.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

constexpr std::array<std::pair<const char*, double Score::*>, 8> columns{
    {{"dice", &Score::dice},
     {"predicted_mm3", &Score::predicted_mm3},
     {"true_mm3", &Score::true_mm3},
     {"hausdorff_mm", &Score::hausdorff_mm},
     {"hd95_mm", &Score::hd95_mm},
     {"hd95_pooled_mm", &Score::hd95_pooled_mm},
     {"assd_mm", &Score::assd_mm},
     {"surface_dice", &Score::surface_dice}}};

struct Part {
  Index layer = 0;
  LabelBox where;
};

struct Structure {
  Cell label;
  std::string name;
  /// In the prediction, and in the truth.
  std::array<std::vector<Part>, 2> parts;
};

SourcePtr as_numbers(const SourcePtr& labels, const std::string& side) {
  ImageInfo info = labels->info();
  require_labels(info, side);
  if (info.frames > 1)
    fail(ErrorCode::bad_argument, "{} has {} frames; score one at a time, with pick {}", side, info.frames,
         option("frames"));
  info.set_kind(Kind::labels, "it is scored");
  return has_colour_labels(info) ? packed_colours(labels) : without_nan(with_info(labels, info));
}

// A truth may hold only the slices that were drawn, and what is predicted beyond them counts.
ImageInfo grid_holding(const ImageInfo& truth, const SourcePtr& prediction, const Context& context) {
  const ImageInfo& predicted = prediction->info();
  if (order_onto(predicted, truth)) return truth;
  if (!predicted.has_spacing || !truth.has_spacing) on_grid_of(truth, prediction, "the prediction");
  if (shared_volume(predicted, truth) == 0)
    fail(ErrorCode::bad_argument, "the prediction does not overlap the truth; give the two of one scan");
  constexpr Index margin = 1 << 20;
  const Box room = grown(box_of(truth.region()),
                         {margin, margin, truth.size[2] > 1 || predicted.size[2] > 1 ? margin : 0});
  const ImageInfo wide = cut_to(truth, room);
  std::optional<Box> held =
      covering_box(*mask_of(prediction), index_map(wide.geometry, predicted.geometry), wide.size, context);
  if (!held) return truth;
  for (int axis = 0; axis < 3; ++axis)
    (*held)[axis] = {(*held)[axis].begin + room[axis].begin, (*held)[axis].end + room[axis].begin};
  return cut_to(truth, box_around(*held, box_of(truth.region())));
}

void require_whole(double label, int side) {
  if (label != std::round(label))
    fail(ErrorCode::bad_argument, "the {} holds {}; labels must be whole numbers",
         side == 0 ? "prediction" : "truth", label);
}

// Layers may use one number for different structures, so there names decide.
std::vector<Structure> structures_in(const std::array<SourcePtr, 2>& sides, const Context& context) {
  const bool by_name =
      std::ranges::any_of(sides, [](const SourcePtr& side) { return side->info().channels > 1; }) &&
      std::ranges::none_of(sides,
                           [](const SourcePtr& side) { return side->info().meaning.segments.empty(); });
  std::map<std::pair<double, std::string>, Structure> found;
  for (const int side : {1, 0}) {
    const ImageInfo& info = sides[side]->info();
    for (Index layer = 0; layer < info.channels; ++layer) {
      for (const LabelBox& label : label_boxes(*sides[side], one_volume(info, 0, layer), context)) {
        if (label.is_background()) continue;
        require_whole(label.label, side);
        const Segment* segment = info.meaning.segment(label.label, layer);
        const std::string name = segment != nullptr ? segment->name : "";
        const bool is_named = by_name && !name.empty();
        Structure& structure = found
                                   .try_emplace({is_named ? 0 : label.label, is_named ? lowercase(name) : ""},
                                                static_cast<Index>(label.label))
                                   .first->second;
        if (structure.name.empty()) structure.name = name;
        structure.parts[side].push_back({layer, label});
      }
    }
  }
  return {std::from_range, found | std::views::values};
}

Structure union_of(const std::string& name, const std::vector<double>& labels,
                   std::span<const Structure> structures) {
  Structure all{.name = name};
  for (const Structure& structure : structures) {
    if (!std::ranges::contains(labels, static_cast<double>(std::get<Index>(structure.label)))) continue;
    for (const int side : {0, 1}) all.parts[side].append_range(structure.parts[side]);
  }
  return all;
}

Marks marks_of(const Source& labels, const std::vector<Part>& parts, const Context& context) {
  if (parts.empty()) return Marks({});
  Box box = parts[0].where.box;
  for (const Part& part : parts) box = box_around(box, part.where.box);
  context.require_memory(8 * static_cast<double>(voxel_count(box)), "the box around a structure");
  Marks mask(box);
  for (const Part& part : parts)
    LabelBlock(labels, with_box(one_volume(labels.info(), 0, part.layer), box), context)
        .mark(part.where.bits, mask);
  return mask;
}

Cell measurement(double value) {
  return std::isnan(value) ? Cell{} : Cell{value};
}

std::vector<Cell> mean_row(const Cell& label, const std::string& name, const std::vector<Score>& scores) {
  std::vector<Cell> row{label, name, std::ssize(scores),
                        Index{std::ranges::count(scores, 0, &Score::predicted_mm3)},
                        Index{std::ranges::count(scores, 0, &Score::true_mm3)}};
  for (const auto& [column, field] : columns) {
    if (std::string_view(column).ends_with("mm3")) continue;
    double sum = 0;
    double count = 0;
    for (const Score& score : scores) {
      sum += std::isnan(score.*field) ? 0 : score.*field;
      count += std::isnan(score.*field) ? 0 : 1;
    }
    row.push_back(measurement(sum / count));
  }
  return row;
}

}  // namespace

std::vector<LabelScore> score_labels(const SourcePtr& prediction, const SourcePtr& truth,
                                     const ScoreOptions& options, const Context& context) {
  std::array sides{as_numbers(prediction, "the prediction"), as_numbers(truth, "the truth")};
  require_same_frame(prediction->info(), truth->info());
  const Context quiet = context.silent();
  const ImageInfo grid = grid_holding(sides[1]->info(), sides[0], quiet);
  for (SourcePtr& side : sides) side = picked_onto(grid, side, quiet);
  std::vector<Structure> structures = structures_in(sides, quiet);
  const std::size_t labels = structures.size();
  for (const auto& [name, members] : options.groups) {
    Structure group = union_of(name, members, std::span(structures).first(labels));
    if (!group.parts[0].empty() || !group.parts[1].empty()) structures.push_back(std::move(group));
  }
  std::vector<LabelScore> scores(structures.size());
  parallel_for(std::ssize(scores), quiet, [&](Index i) {
    const auto& [label, name, parts] = structures[i];
    const Score score = score_masks(marks_of(*sides[0], parts[0], quiet),
                                    marks_of(*sides[1], parts[1], quiet), grid, options.tolerance_mm, quiet);
    scores[i] = {label, name, score, grid.geometry.to_world(to_vec3(score.farthest))};
  });
  return scores;
}

Table to_table(const std::vector<LabelScore>& scores) {
  Table table{.columns = {"label", "name"}};
  table.columns.append_range(columns | std::views::keys);
  for (const LabelScore& one : scores) {
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{one.label, one.name});
    for (const auto field : columns | std::views::values) row.push_back(measurement(one.score.*field));
  }
  return table;
}

Table means_of(const std::vector<LabelScore>& scores) {
  Table table{.columns = {"label", "name", "cases", "missed", "spurious"}};
  for (const std::string_view column : columns | std::views::keys) {
    if (!column.ends_with("mm3")) table.columns.emplace_back(column);
  }
  std::map<std::pair<Cell, std::string>, std::vector<Score>> each;
  std::vector<Score> all;
  for (const LabelScore& one : scores) {
    each[{one.label, one.name}].push_back(one.score);
    if (one.label != Cell{}) all.push_back(one.score);
  }
  for (const auto& [key, own] : each) table.rows.push_back(mean_row(key.first, key.second, own));
  table.rows.push_back(mean_row({}, "all labels", all));
  return table;
}

}  // namespace voxscope
