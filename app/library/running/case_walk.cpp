#include "app/library/running/case_walk.h"

#include <algorithm>

#include "app/library/running/role_rules.h"
#include "core/data/axis_order.h"
#include "ops/filters/onto_grid.h"
#include "ops/resample/motion.h"
#include "ops/resample/resample_grid.h"
#include "ops/resample/transform.h"
#include "ops/sources/masks.h"

namespace voxscope {
namespace {

constexpr std::size_t first = 0;

Effect effect_of(const Step& step) {
  return effect_of(*step.filter, step.settings);
}

bool samples(const Step& step) {
  return step.filter->resamples && effect_of(step) == Effect::interpolation;
}

bool names(const Step& step, const std::function<bool(const ImageArgument&)>& test) {
  return std::ranges::any_of(std::views::values(step.settings.values), [&](const Value& value) {
    return std::holds_alternative<ImageArgument>(value) && test(std::get<ImageArgument>(value));
  });
}

// Takes all the settings of a resample but those of its grid.
void resample_as(const std::optional<Step>& model, Step& step) {
  for (const char* name : {"method", "label-method", "antialias", "fill", "dtype", "recipe"}) {
    if (model && step.filter->parameter(name) != nullptr)
      step.settings.values[name] = model->settings.value(name);
  }
}

Step step_through(const Transforms& moves, const SourcePtr& grid) {
  Step step = step_onto(grid);
  if (!moves.empty()) step.settings.values["transform"] = moves;
  return step;
}

bool deforms(const Transforms& moves) {
  return !sources_in(moves).empty();
}

}  // namespace

CaseWalk::CaseWalk(const Case& subject, Evaluator& evaluator, const Context& context, Apply apply)
    : case_(subject), evaluator_(evaluator), context_(context), apply_(std::move(apply)) {
  for (const Role& role : subject.roles) tracks_.push_back({role.image});
}

Notices CaseWalk::finish(std::size_t role) {
  advance(role, case_.steps.size());
  if (role != first) land(role, grid_before(case_.steps.size()));
  return tracks_[role].notices;
}

void CaseWalk::advance(std::size_t role, std::size_t end) {
  for (Track& track = tracks_[role]; track.next < end; ++track.next) {
    if (track.error) std::rethrow_exception(track.error);
    try {
      take(role, track.next);
    } catch (const Error&) {
      track.error = std::current_exception();
      throw;
    }
  }
}

void CaseWalk::take(std::size_t role, std::size_t index) {
  const Step& step = case_.steps[index];
  const std::string& name = case_.roles[role].name;
  Track& track = tracks_[role];
  check_step(case_, index);
  track.notices.append_range(unused_settings(step));
  if (names(step, [&](const ImageArgument& image) { return image.role() == name; }))
    track.lent[index] = {track.image, track.moves};
  if (effect_of(step) == Effect::values)
    return is_for(step, name) ? take_values(role, index) : skip(role, index);
  if (role != first && is_for(step, case_.roles[first].name)) return follow(role, index);
  if (!is_for(step, name)) return skip(role, index);
  if (role != first) return samples(step) ? take_own_resampling(role, index) : take_values(role, index);
  const Outcome outcome = lead(index);
  // A cache knows a grid by its Source, and without one the voxels should be let go.
  changes_[index] = {evaluator_.has_cache() ? outcome.image : grid_source(outcome.image->info()),
                     outcome.has_fill};
}

Outcome CaseWalk::lead(std::size_t index) {
  const Step step = step_for(first, index);
  if (!tracks_[first].image) return apply(first, step, index);
  const ImageInfo input = tracks_[first].image->info();
  check_axes(case_, step, input, nullptr);
  // Before the step is taken, so that no front end shows its result.
  if (input.array_axes.in_doubt) {
    Step trial = step;
    trial.device = Device::cpu;
    check_axes(case_, step, input, &evaluator_.apply(trial, tracks_[first].image, context_).image->info());
  }
  Outcome outcome = apply(first, step, index);
  if (step.filter->suit_kind && input.kind_certain && input.kind == Kind::labels &&
      outcome.image->info().kind == Kind::image) {
    tracks_[first].notices.emplace_back(
        NoticeCode::labels_blended,
        text("{} blended the labels, as it was asked to, so the result is an image", step.filter->id));
  }
  return outcome;
}

// This is also how a role takes any other step that the first does not.
void CaseWalk::take_values(std::size_t role, std::size_t index) {
  const Step& step = case_.steps[index];
  Track& track = tracks_[role];
  if (track.image && passes_by(case_, step, role, track.image->info())) {
    if (step.filter->role != FilterRole::measure && !step.filter->is_for_labels) {
      track.notices.emplace_back(
          NoticeCode::labels_passed_by,
          text("{} is for intensities, so the labels stay as they are", describe_step(case_.steps, index)));
    }
    return skip(role, index);
  }
  const bool lags =
      track.resampling || !track.moves.empty() || track.cut || is_for(step, case_.roles[first].name);
  if (role != first && lags) {
    // A mask lies where the anatomy will be once it has moved.
    const bool needs_place = !track.moves.empty() && names(step, [](const ImageArgument&) { return true; });
    if (needs_place || !is_resampled_from(role, index)) {
      land(role, grid_before(index));
    } else if (!align(role, grid_before(index)) && !deforms(track.moves)) {
      catch_up_with_cut(role);
    }
  }
  apply(role, step_for(role, index), index);
}

void CaseWalk::take_own_resampling(std::size_t role, std::size_t index) {
  const Step step = step_for(role, index);
  Track& track = tracks_[role];
  add_moves(role, step, track.image->info(), index);
  if (!step.settings.has("like") && !step.settings.has("transform") && !step.filter->motion) {
    track.notices.emplace_back(NoticeCode::grid_of_first_role,
                               text("{} gives the method, and {} the grid", describe_step(case_.steps, index),
                                    case_.roles[first].name));
  }
  track.resampling = step;
  skip(role, index);
}

void CaseWalk::follow(std::size_t role, std::size_t index) {
  const Step& shared = case_.steps[index];
  const SourcePtr before = grid_before(index);
  const SourcePtr after = grid_before(index + 1);
  const Effect effect = effect_of(shared);
  const bool has_fill = changes_[index].has_fill;
  const bool takes = is_for(shared, case_.roles[role].name);
  const bool is_resampled_later = is_resampled_from(role, index + 1);
  if (samples(shared) && !takes && is_resampled_later) return put_off(role, index);
  // Labels have no mean, and no maximum.
  const bool only_lands = effect >= Effect::interpolation && !shared.filter->resamples &&
                          (!takes || only_goes_along(case_, shared, role));
  if (!only_lands) {
    if (effect == Effect::grid || (effect == Effect::layout && has_fill && !is_resampled_later))
      land(role, before);
    const ImageInfo info = tracks_[role].image->info();
    const bool is_bare_twin =
        effect == Effect::placement && !info.has_spacing && info.size == before->info().size;
    if (is_bare_twin || align(role, before)) return take_in_step(role, index);
  }
  if (effect < Effect::interpolation) return put_off(role, index);
  if (has_fill) catch_up_with_cut(role);
  add_moves(role, step_for(role, index), before->info(), index);
  land(role, after, index);
}

void CaseWalk::take_in_step(std::size_t role, std::size_t index) {
  Step step = step_for(role, index);
  if (step.filter->keeps_box) {
    const ImageInfo before = grid_before(index)->info();
    const ImageInfo after = grid_before(index + 1)->info();
    step.settings = box_settings(
        *covering_box(box_of(after.region()), index_map(before.geometry, after.geometry), before.size));
  }
  if (samples(step)) resample_as(std::exchange(tracks_[role].resampling, {}), step);
  apply(role, step, index);
}

void CaseWalk::put_off(std::size_t role, std::size_t index) {
  const ImageInfo before = grid_before(index)->info();
  const SourcePtr after = grid_before(index + 1);
  Step step = step_for(role, index);
  Track& track = tracks_[role];
  const bool is_placed_anew = effect_of(step) == Effect::placement && before.has_spacing;
  // What was cut must not come back where the first role has only fill.
  if (changes_[index].has_fill || is_placed_anew) catch_up_with_cut(role);
  if (step.filter->keeps_box) track.cut = after;
  if (changes_[index].has_fill) track.fill = step.settings.value("fill");
  add_moves(role, step, before, index);
  if (is_placed_anew)
    track.moves.insert(track.moves.begin(),
                       transform_in_memory("the new geometry",
                                           {{compose(before.geometry, inverse_of(after->info().geometry))}}));
  if (effect_of(step) != Effect::placement || step.filter->motion) return skip(role, index);
  reset(step, {"geometry"});
  apply(role, step, index);
}

Outcome CaseWalk::apply(std::size_t role, const Step& step, std::optional<std::size_t> index) {
  Outcome outcome = apply_(role, step, index);
  tracks_[role].image = outcome.image;
  return outcome;
}

void CaseWalk::skip(std::size_t role, std::size_t index) {
  Step step = case_.steps[index];
  step.enabled = false;
  apply(role, step, index);
}

Step CaseWalk::step_for(std::size_t role, std::size_t index) {
  Step step = case_.steps[index];
  if (const SourcePtr& image = tracks_[role].image)
    step = suited_to_role(case_, std::move(step), role, image->info());
  for (auto& [name, value] : step.settings.values) {
    if (auto* image = std::get_if<ImageArgument>(&value); image != nullptr && !image->role().empty())
      image->source = image_for(role, index, *image, *step.filter->parameter(name));
  }
  for (const TransformArgument& transform : step.settings.transforms("transform")) {
    if (!transform.role().empty())
      fail(ErrorCode::bad_argument, "{} is a file of each case; give it with {}, or in a table with {}",
           transform.path, option("with", transform.role() + "=FILE"), option("cases"));
  }
  return step;
}

SourcePtr CaseWalk::image_for(std::size_t role, std::size_t index, const ImageArgument& named,
                              const Parameter& parameter) {
  const std::size_t lender = place_of(case_, named.role());
  if (lender == first && parameter.grid_only) return grid_before(index);
  advance(lender, index);
  Track& track = tracks_[lender];
  auto [image, moves] = track.lent.try_emplace(index, track.image, track.moves).first->second;
  if (parameter.grid_only) return image;
  const auto move_to = [&](const SourcePtr& grid) {
    Step step = step_through(std::exchange(moves, {}), grid);
    step.device = Device::cpu;
    image = evaluator_.apply(step, image, context_).image;
  };
  if (!moves.empty()) move_to(grid_before(index));
  if (!parameter.any_grid && !order_onto(image->info(), tracks_[role].image->info()))
    move_to(tracks_[role].image);
  return image;
}

SourcePtr CaseWalk::grid_before(std::size_t index) {
  while (index-- > 0) {
    const Step& step = case_.steps[index];
    if (!is_for(step, case_.roles[first].name) || effect_of(step) == Effect::values) continue;
    advance(first, index + 1);
    return changes_.at(index).grid;
  }
  return case_.roles[first].image;
}

bool CaseWalk::is_resampled_from(std::size_t role, std::size_t index) const {
  return std::ranges::any_of(case_.steps | std::views::drop(index), [&](const Step& step) {
    return effect_of(step) == Effect::interpolation &&
           (is_for(step, case_.roles[role].name) || is_for(step, case_.roles[first].name));
  });
}

bool CaseWalk::align(std::size_t role, const SourcePtr& grid) {
  const ImageInfo& info = tracks_[role].image->info();
  const ImageInfo& wanted = grid->info();
  if (!tracks_[role].moves.empty() || info.has_spacing != wanted.has_spacing ||
      info.oriented != wanted.oriented || !order_onto(info, wanted))
    return false;
  tracks_[role].cut = nullptr;
  if (std::tie(info.geometry, info.size, info.nifti.sform_code, info.nifti.qform_code) ==
      std::tie(wanted.geometry, wanted.size, wanted.nifti.sform_code, wanted.nifti.qform_code))
    return true;
  Step copy = step_onto(grid);
  copy.settings.values.insert({{"method", "nearest"}, {"dtype", "same"}});
  apply(role, copy, {});
  return true;
}

void CaseWalk::land(std::size_t role, const SourcePtr& grid, std::optional<std::size_t> index) {
  Track& track = tracks_[role];
  if (!index && !track.resampling && align(role, grid)) return;
  Step step = step_through(std::exchange(track.moves, {}), grid);
  if (!case_.steps.empty()) step.device = case_.steps.front().device;
  if (index && !track.resampling) {
    const Step shared = suited_to_role(case_, case_.steps[*index], role, track.image->info());
    if (shared.filter->resamples) track.resampling = shared;
    if (shared.settings.words("mode").starts_with("nearest")) step.settings.values["method"] = "nearest";
  }
  resample_as(std::exchange(track.resampling, {}), step);
  const Value fill = std::exchange(track.fill, {});
  if (!std::holds_alternative<double>(step.settings.value("fill"))) step.settings.values["fill"] = fill;
  track.cut = nullptr;
  apply(role, step, index);
}

// FLIRT's matrices mean what they do between their own two images, whatever the grid that is sampled.
void CaseWalk::add_moves(std::size_t role, const Step& step, const ImageInfo& input, std::size_t index) {
  Transforms moves = moves_of(*step.filter, step.settings, input);
  if (moves.empty()) return;
  const SourcePtr reference = step.settings.has("like") ? step.settings.image("like") : grid_before(index);
  const std::vector<TransformLink> chain = chain_of(moves, input, &reference->info());
  if (moves.front().registration->in_scaled_voxels) moves = {transform_in_memory(moves.front().path, chain)};
  catch_up_with_cut(role);
  tracks_[role].moves.insert_range(tracks_[role].moves.begin(), moves);
}

// On its own grid, which takes no interpolation. No box holds what a displacement field brings in.
void CaseWalk::catch_up_with_cut(std::size_t role) {
  Track& track = tracks_[role];
  const SourcePtr cut = std::exchange(track.cut, nullptr);
  if (!cut) return;
  if (deforms(track.moves)) return land(role, cut);
  const ImageInfo& info = track.image->info();
  const Geometry placement = index_map(geometry_beside(info, cut->info()),
                                       compose(affine_part(links_in(track.moves)), cut->info().geometry));
  if (const std::optional<Box> box = covering_box(box_of(cut->info().region()), placement, info.size))
    apply(role, {&filter_named("crop"), box_settings(*box)}, {});
}

}  // namespace voxscope
