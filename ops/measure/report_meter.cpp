#include "ops/measure/report_meter.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/data/field_of_view.h"
#include "ops/devices/device_image.h"
#include "ops/sources/channels.h"

namespace voxscope {
namespace {

std::string reason_for(const Step& step, const ImageInfo& input) {
  const Settings settings = complete(*step.filter, step.settings);
  if (settings.choice("method") != "auto" ||
      (settings.has("recipe") && settings.choice("recipe") != "none") ||
      (input.kind == Kind::labels && settings.choice("label-method") != "nearest"))
    return "it was asked for";
  return text("the input is {}: {}", input.kind == Kind::labels ? "a label map" : "an intensity image",
              input.kind_reason);
}

bool may_lose_labels(const ImageInfo& before, const ImageInfo& after, bool moved) {
  return after.kind == Kind::labels &&
         (moved || !on_one_grid(before, after) || !holds_exactly(after.dtype, before.dtype));
}

bool has_stayed_on_device(const SourcePtr& image) {
  const DeviceImage* result = as_device_image(image);
  return result != nullptr && result->has_stayed_on_device();
}

// A download in the middle of a chain is not worth it if all that it can show is the centroid.
bool is_left_on_device(const SourcePtr& before, const SourcePtr& after, bool overshoots) {
  if (after->info().kind == Kind::labels || overshoots) return false;
  return has_stayed_on_device(after) || (has_stayed_on_device(before) && !after->info().may_lack_data());
}

void append(const Motion& next, std::optional<Motion>& so_far) {
  Motion& motion = so_far ? *so_far : so_far.emplace();
  motion.affine = compose(next.affine, motion.affine);
  motion.deforms |= next.deforms;
  motion.fills.append_range(next.fills);
  motion.folds.append_range(next.folds);
}

// Absent if there is no centroid, or if where it should be is not known.
std::optional<Vec3> centroid_shift(const ContentMeter& before, const ContentMeter& after,
                                   const Motion& motion) {
  if (!before.centroid() || !after.centroid() || motion.deforms) return std::nullopt;
  return *after.centroid() - motion.affine.to_world(*before.centroid());
}

void add_overshoot(const ContentMeter& before, const ContentMeter& after, Overshoot& overshoot) {
  if (after.lowest() > after.highest() || before.lowest() > before.highest()) return;
  overshoot = {std::max(overshoot.below, before.lowest() - after.lowest()),
               std::max(overshoot.above, after.highest() - before.highest())};
}

// What is counted: one value for each voxel of a mask in colours, and labels only if they stay labels.
SourcePtr countable(const SourcePtr& image, const ImageInfo& result) {
  if (has_colour_labels(result) && has_colour_labels(image->info())) return packed_colours(image);
  ImageInfo info = image->info();
  info.kind = result.kind;
  return with_info(image, info);
}

void add_changes(const ImageInfo& before, const ContentMeter& was, const ImageInfo& after,
                 const ContentMeter& is, std::vector<LabelChange>& changes) {
  const bool colours = has_colour_labels(before) && has_colour_labels(after);
  const bool layered = before.frames * (colours ? 1 : before.channels) > 1;
  for (const auto& [key, voxels] : was.labels()) {
    const auto kept = is.labels().find(key);
    const Segment* segment = before.meaning.segment(key.label.to_double(), key.layer);
    changes.push_back(
        {colours ? text("#{:0{}x}", static_cast<std::uint64_t>(key.label.to_integer()),
                        2 * before.channels * size_of(before.dtype))
                 : label_cell(key.label),
         layered ? std::optional(key.layer) : std::nullopt, segment != nullptr ? segment->name : "",
         static_cast<double>(voxels) * before.geometry.voxel_volume(),
         kept == is.labels().end() ? 0 : static_cast<double>(kept->second) * after.geometry.voxel_volume()});
  }
}

}  // namespace

ReportMeter::ReportMeter(const SourcePtr& input, bool labels_only)
    : labels_only_(labels_only), start_(input), latest_(input) {
  if (input) report_.before = input->info();
}

void ReportMeter::follow(const Step& step, const Outcome& outcome, const Context& context) {
  if (outcome.image == latest_) return;
  if (step.filter->role == FilterRole::generate) {
    report_.before = outcome.image->info();
    runs_.clear();
    has_gap_ = false;
    start_ = latest_;
  }
  if (!step.filter->keeps_quantity || !step.output.empty()) {
    end_run(false, context);
    start_ = latest_ = outcome.image;
    return;
  }
  const ImageInfo input = std::exchange(latest_, outcome.image)->info();
  const Geometry taken = outcome.input_geometry.value_or(input.geometry);
  if (taken != input.geometry) {
    const auto move = [&](Geometry& geometry) {
      geometry = compose(taken, index_map(input.geometry, geometry));
    };
    ImageInfo moved = start_->info();
    move(moved.geometry);
    start_ = with_info(start_, moved);
    move(report_.before.geometry);
    for (Grid& bound : bounds_) move(bound.geometry);
  }
  if (outcome.has_fill) bounds_.push_back({input.size, taken});
  if (outcome.motion) {
    for (Grid& bound : bounds_) bound.geometry = compose(outcome.motion->affine, bound.geometry);
    if (outcome.motion->deforms) bounds_.clear();
    append(*outcome.motion, motion_);
    append(*outcome.motion, report_.motion);
  }
  overshoots_ |= outcome.overshoots;
  if (step.filter->resamples || report_.reason.empty()) report_.method = outcome.method;
  if (step.filter->resamples) report_.reason = reason_for(step, input);
}

void ReportMeter::finish(const Context& context) {
  report_.after = latest_->info();
  end_run(true, context);
  start_ = latest_ = nullptr;
}

void ReportMeter::end_run(bool is_last, const Context& context) {
  const std::vector<Grid> bounds = std::exchange(bounds_, {});
  const std::optional<Motion> motion = std::exchange(motion_, {});
  const bool overshoots = std::exchange(overshoots_, false);
  if (start_ == latest_ ||
      (labels_only_ && !may_lose_labels(start_->info(), latest_->info(), motion.has_value())))
    return;
  if (is_left_on_device(start_, latest_, overshoots)) {
    has_gap_ = true;
    return;
  }
  const SourcePtr before = countable(start_, latest_->info());
  const SourcePtr after = countable(latest_, latest_->info());
  const Context aside = context.silent().counting_in(nullptr);
  ContentMeter was(before->info(), {}, {overshoots});
  was.add(*before, aside);
  // Only a fill outside the input's range could pass for overshoot.
  Numbers fills = motion ? motion->fills : Numbers{};
  std::erase_if(fills, [&](double fill) { return fill >= was.lowest() && fill <= was.highest(); });
  Run& run = runs_.emplace_back(start_->info(), latest_->info(), std::move(was),
                                ContentMeter(after->info(), bounds, {overshoots, fills}), motion, overshoots);
  awaits_result_ = is_last && after->info().channels == latest_->info().channels;
  if (!awaits_result_) run.after.add(*after, aside);
}

void ReportMeter::add(const Region& slab, const Tensor& voxels, const Context& context) {
  runs_.back().after.add(slab, voxels, context);
}

Report ReportMeter::report() const {
  Report report = report_;
  ImageInfo moved = report.before;
  const Geometry affine = report.motion ? report.motion->affine : Geometry{};
  moved.geometry = compose(affine, moved.geometry);
  const double shared = shared_volume(moved, report.after);
  // In the input's millimetres, whatever a transform does to them.
  const auto beyond = [&](double volume) {
    return volume - shared < 1e-5 * volume ? 0 : (volume - shared) / affine.voxel_volume();
  };
  report.gained_mm3 = beyond(volume_of(report.after));
  report.lost_mm3 = beyond(volume_of(moved));
  if (runs_.empty()) return report;

  report.no_data_before = runs_.front().before.without_data();
  report.no_data_after = runs_.back().after.without_data();
  Vec3 shift{};
  for (const Run& run : runs_) {
    if (const auto moved_by = centroid_shift(run.before, run.after, run.motion.value_or(Motion{}))) {
      shift = shift + *moved_by;
      report.centroid_shift_mm = length(shift);
    }
    if (run.overshoots)
      add_overshoot(run.before, run.after, report.overshoot ? *report.overshoot : report.overshoot.emplace());
    if (run.before.labels().empty()) continue;
    // Later labels may be other things under the same ids, so only the losses of earlier ones stay.
    std::erase_if(report.labels, std::not_fn(&LabelChange::lost));
    add_changes(run.input, run.before, run.output, run.after, report.labels);
  }
  if (has_gap_) report.centroid_shift_mm.reset();
  std::ranges::stable_partition(report.labels, &LabelChange::lost);
  return report;
}

Report measure_report(const Pipeline& steps, std::span<const Outcome> outcomes, const SourcePtr& input,
                      const Context& context) {
  ReportMeter meter(input, false);
  for (std::size_t i = 0; i < steps.size(); ++i) meter.follow(steps[i], outcomes[i], context);
  meter.finish(context);
  Counters counters;
  if (meter.awaits_result()) {
    const Source& result = *outcomes.back().image;
    for_each_slab(result, result.info().region(), context.counting_in(&counters),
                  [&](const Region& slab, const Tensor& voxels) { meter.add(slab, voxels, context); });
  }
  Report report = meter.report();
  report.clipped = counters.clipped;
  return report;
}

}  // namespace voxscope
