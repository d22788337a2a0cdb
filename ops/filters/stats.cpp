#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "ops/filters/structures.h"
#include "ops/sources/channels.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Cell measurement(double value) {
  return std::isfinite(value) ? Cell{value + 0.0} : Cell{};  // Adding zero turns -0 into 0.
}

std::vector<Cell> row_of(const StructureStatistics& structure, Index correction) {
  const Statistics& measures = structure.measures;
  const Moments& moments = measures.moments;
  std::vector<Cell> row{moments.count, measures.not_finite, structure.volume_mm3};
  for (const double value : {moments.count > 0 ? moments.mean : NAN, moments.variance(correction),
                             std::sqrt(moments.variance(correction)), measures.min})
    row.push_back(measurement(value));
  for (const double value : measures.percentiles) row.push_back(measurement(value));
  row.push_back(measurement(measures.max));
  return row;
}

// Null if the image is measured whole.
SourcePtr chosen_labels(const SourcePtr& input, const Settings& settings) {
  const ImageInfo& image = input->info();
  if (!settings.has("labels"))
    return image.kind == Kind::labels && image.kind_certain && !image.colour ? input : nullptr;
  const ImageInfo& labels = settings.image("labels")->info();
  if ((labels.frames != 1 && labels.frames != image.frames) || labels.colour ||
      (labels.channels > 1 && labels.kind == Kind::image)) {
    fail(ErrorCode::bad_argument,
         "the label map has {} frames of {} channels; it needs one channel or layers of segments, and one "
         "frame or the input's {}",
         labels.frames, labels.channels, image.frames);
  }
  return settings.image("labels");
}

// The rows of a table, as they are measured.
class Tabulator {
 public:
  Tabulator(const SourcePtr& labels, const Settings& settings)
      : labels_(labels),
        per_frame_(settings.flag("per-frame")),
        correction_(settings.integer("correction")),
        percents_(settings.numbers("percentiles")),
        is_layered_(labels && labels->info().channels > 1),
        has_names_(labels && !labels->info().meaning.segments.empty()) {
    std::ranges::sort(percents_);
    percents_.erase(std::ranges::unique(percents_).begin(), percents_.end());
    for (const auto& [column, is_wanted] : {std::pair{"frame", per_frame_},
                                            {"label", labels != nullptr},
                                            {"name", has_names_},
                                            {"layer", is_layered_}}) {
      if (is_wanted) table.columns.emplace_back(column);
    }
    table.columns.append_range(
        std::array{"count", "not_finite", "volume_mm3", "mean", "variance", "std", "min"});
    for (const double percent : percents_) table.columns.push_back(text("p{}", percent));
    table.columns.emplace_back("max");
    if (labels) table.columns.emplace_back("outside_percent");
  }

  void add(const SourcePtr& input, Span frames, const Context& context) {
    const SourcePtr values = part_of(input, frame_axis, frames);
    if (!labels_)
      return add_row(frames, 0, {0, measure(*values, percents_, context), volume_of(values->info())});
    const SourcePtr labels = labels_->info().frames > 1 ? part_of(labels_, frame_axis, frames) : labels_;
    for (const Span& layer : pieces({0, labels->info().channels}, 1)) {
      const SourcePtr own = part_of(labels, channel_axis, layer);
      for (const StructureStatistics& structure :
           measure_structures(input == labels_ ? own : values, own, percents_, context)) {
        // What one layer leaves empty, another may hold.
        if (!is_layered_ || structure.label != 0) add_row(frames, layer.begin, structure);
      }
    }
  }

  Table table;
  Words outside;

 private:
  void add_row(Span frames, Index layer, const StructureStatistics& structure) {
    std::vector<Cell>& row = table.rows.emplace_back();
    const Segment* segment =
        labels_ ? labels_->info().meaning.segment(static_cast<double>(structure.label), layer) : nullptr;
    if (per_frame_) row.emplace_back(frames.begin);
    if (labels_) row.emplace_back(structure.label);
    if (has_names_) row.emplace_back(segment != nullptr ? segment->name : "");
    if (is_layered_) row.emplace_back(layer);
    row.append_range(row_of(structure, correction_));
    if (labels_) row.emplace_back(structure.outside_percent);
    if (structure.outside_percent > 0 && frames.begin == 0) {
      outside.push_back(text("{:.3g}% of {}", structure.outside_percent,
                             segment != nullptr ? segment->name : text("label {}", structure.label)));
    }
  }

  SourcePtr labels_;
  bool per_frame_;
  Index correction_;
  Numbers percents_;
  bool is_layered_;
  bool has_names_;
};

Outcome stats(const SourcePtr& input, const Settings& settings, const Context& context) {
  const SourcePtr labels = chosen_labels(input, settings);
  Tabulator rows(labels, settings);
  const std::vector<Span> parts =
      pieces({0, input->info().frames}, settings.flag("per-frame") ? 1 : input->info().frames);
  for (const Span& frames : parts) rows.add(input, frames, context);
  Outcome outcome{.image = input,
                  .method = labels ? text("for each of {} labels",
                                          divide_up(std::ssize(rows.table.rows), std::ssize(parts)))
                                   : "over the whole image",
                  .table = std::move(rows.table)};
  if (const std::size_t count = rows.outside.size(); count > 0) {
    constexpr std::size_t most_named = 3;
    rows.outside.resize(std::min(count, most_named));
    outcome.notices.emplace_back(
        NoticeCode::outside_image,
        text("outside the image, and so left out of the numbers: {}{}", join(rows.outside, ", "),
             count > most_named ? text(", and parts of {} more", count - most_named) : ""));
  }
  return outcome;
}

}  // namespace

FilterSpec stats_filter() {
  return {
      .id = "stats",
      .title = "Statistics",
      .topic = Topic::looking,
      .summary = "Tabulate count, volume, mean, deviation and percentiles, whole or per label",
      .other_names = "measure, mean, volume, ROI",
      .description =
          "The count and the statistics cover the finite values of all frames and channels, and DICOM's "
          "padding counts as not finite; the volume is "
          "that of the region in one frame. Percentiles are exact, and interpolate between ranks.",
      .role = FilterRole::measure,
      .keeps_quantity = true,
      .input_use = always<InputUse::repeatedly>,
      .parameters =
          {
              {.name = "labels",
               .label = "Labels",
               .help = "A label map on any grid: each of its values, 0 included, gets a row, with "
                       "its name if it has one. Give it again for more. A label map alone is measured by its "
                       "own labels.",
               .type = ParameterType::image,
               .any_grid = true,
               .repeats = true},
              {.name = "per-frame",
               .label = "For each frame",
               .help = "Give each frame rows of its own.",
               .type = ParameterType::flag,
               .default_value = false},
              {.name = "percentiles",
               .label = "Percentiles",
               .help = "The percentiles to list.",
               .type = ParameterType::list,
               .default_value = Numbers{5, 25, 50, 75, 95},
               .range = {0, 100}},
              {.name = "correction",
               .label = "Correction",
               .help = "Taken from the variance's count: 1 for a sample, 0 for a population.",
               .default_value = 1.0,
               .range = Range::counting(0)},
          },
      .examples = {{"t1.nii.gz --percentiles 1,50,99", "one row for the whole scan"},
                   {"t1.nii.gz --labels atlas.nii.gz --csv regions.csv", "one row for each region"}},
      .columns = {{"labels, frame, label, name, layer", "What the row is about, where that was asked for."},
                  {"count, not_finite, volume_mm3",
                   "The values that were measured, those that were left out, and the region's volume."},
                  {"mean, variance, std, min, p50, max", "With one column like p50 for each percentile."},
                  {"outside_percent",
                   "The share of a structure that the image does not cover. Only its volume counts that."}},
      .apply = stats,
  };
}

}  // namespace voxscope
