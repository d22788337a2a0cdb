#include "app/library/scene/measurements.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/base/text.h"
#include "core/data/field_of_view.h"
#include "core/document/contrast.h"
#include "core/document/label_colours.h"
#include "ops/filters/filters.h"
#include "ops/filters/onto_grid.h"
#include "ops/filters/structures.h"
#include "ops/measure/report_meter.h"
#include "ops/sources/channels.h"
#include "ops/sources/masks.h"

namespace voxscope {
namespace {

SourcePtr on_voxels_of(const LayerResult& result, const LayerResult& labels, Evaluator& evaluator,
                       const Context& context) {
  Step match = step_onto(result.image());
  match.device = Device::cpu;
  return evaluator.apply(match, labels.image(), context).image;
}

Region with_voxel(Region volume, const Index3& voxel) {
  for (int axis = 0; axis < 3; ++axis) volume[tensor_axis(axis)] = {voxel[axis], voxel[axis] + 1};
  return volume;
}

// For each frame, the mean of the finite values where `labels` is `label`.
Numbers region_means(const Source& image, Region region, const SourcePtr& labels, double label,
                     const Context& context) {
  const SourcePtr mask = mask_where(labels, [label](double value, Index) { return value == label; });
  const std::array<Span, 3> box = bounding_box(*mask, context.silent()).value();
  for (int axis = 0; axis < 3; ++axis) region[tensor_axis(axis)] = box[axis];
  Numbers sums(image.info().frames);
  Numbers counts(sums.size());
  const Span channel = std::exchange(region[channel_axis], {0, 1});
  region[frame_axis] = {0, 1};
  for (Region slab : slabs(region, slab_voxels(DType::float64))) {
    const Numbers inside = mask->read(slab, context).values();
    slab[channel_axis] = channel;
    for (Index frame = 0; frame < std::ssize(sums); ++frame) {
      context.check_stop();
      slab[frame_axis] = {frame, frame + 1};
      for (auto held = inside.begin(); const double value : image.read(slab, context).values()) {
        if (*held++ == 0 || !std::isfinite(value)) continue;
        sums[frame] += value;
        ++counts[frame];
      }
    }
  }
  std::ranges::transform(sums, counts, sums.begin(), std::divides());
  return sums;
}

}  // namespace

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

LayerStatistics statistics_of(const LayerResult& result, const LayerResult* labels, Evaluator& evaluator,
                              const Context& context) {
  const auto measured = [&](const Step& step, const SourcePtr& image) {
    const Outcome outcome = evaluator.apply(step, image, context);
    return LayerStatistics{*outcome.table, outcome.notices};
  };
  for (std::size_t i = result.outcomes.size(); i-- > 0;) {
    if (measures(result.steps[i])) return measured(result.steps[i], result.input_of(i));
  }
  Step statistics{.filter = &filter_named("stats"), .device = Device::cpu};
  if (labels != nullptr)
    statistics.settings.values["labels"] = ImageArgument{labels->layer.name(), labels->image()};
  return measured(statistics, result.image());
}

std::pair<Table, std::vector<Rgba>> histograms_of(const LayerResult& result, const LayerResult& labels,
                                                  const Context& context) {
  const auto shown = [](const LayerResult& of) {
    const Region volume = shown_volume(of.image()->info(), of.layer.display);
    return part_of(of.image(), frame_axis, volume[frame_axis]);
  };
  const Index channel = std::min(result.layer.display.channel, result.image()->info().channels - 1);
  auto [table, structures] = cumulative_histograms(
      part_of(shown(result), channel_axis, {channel, channel + 1}), shown(labels), context);
  std::vector<Rgba> colours;
  Display display = labels.layer.display;
  for (const auto& [layer, label] : structures) {
    display.channel = layer;
    colours.push_back(display.labels.shows(label)
                          ? label_colours(labels.image()->info(), display)[label_entry(label)]
                          : Rgba{});
  }
  return {table, colours};
}

Geometry motion_of(const LayerResult& result) {
  Geometry motion;
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.motion) motion = compose(outcome.motion->affine, motion);
  }
  return motion;
}

Table time_course(const LayerResult& result, const LayerResult* labels, const Vec3& world,
                  Evaluator& evaluator, const Context& context) {
  const Source& image = *result.image();
  const ImageInfo& info = image.info();
  Table course{.columns = {info.frame_step > 0 ? "time_s" : "frame", "voxel"}};
  const Index3 voxel = shown_voxel(info, world);
  if (!contains(info, voxel)) return course;
  Region line = with_voxel(shown_volume(info, result.layer.display), voxel);
  line[frame_axis] = {0, info.frames};
  line[channel_axis].end = line[channel_axis].begin + 1;
  for (Index frame = 0; const double value : image.read(line, context).values()) {
    course.rows.push_back({info.frame_step > 0 ? Cell{frame * info.frame_step} : Cell{frame}, value});
    ++frame;
  }
  if (labels == nullptr || labels->image()->info().frames * labels->image()->info().channels > 1)
    return course;
  const SourcePtr matched = on_voxels_of(result, *labels, evaluator, context);
  const double label = matched->read(with_voxel(matched->info().region(), voxel), context).values().front();
  if (label == 0 || std::isnan(label)) return course;
  course.columns.emplace_back("region_mean");
  for (auto row = course.rows.begin(); const double mean : region_means(image, line, matched, label, context))
    row++->emplace_back(mean);
  return course;
}

Table with_label_names(Table table, const Layer& layer) {
  const bool has_names = !layer.source->info().meaning.segments.empty();
  if (!has_names || table.columns.front() != "label" || std::ranges::contains(table.columns, "name"))
    return table;
  table.columns.insert(table.columns.begin() + 1, "name");
  for (std::vector<Cell>& row : table.rows) {
    row.insert(row.begin() + 1, layer.label_name(parse_number(describe(row.front())).value_or(NAN)));
  }
  return table;
}

}  // namespace voxscope
