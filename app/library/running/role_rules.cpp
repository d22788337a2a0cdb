#include "app/library/running/role_rules.h"

#include <algorithm>
#include <cmath>

#include "ops/recognise/background.h"

namespace voxscope {
namespace {

bool is_labels(const Role& role) {
  return role.image && role.image->info().kind == Kind::labels;
}

bool is_changed(const Step& step, const Parameter& parameter) {
  const Value& value = step.settings.value(parameter.name);
  return value != Value{} && value != parameter.default_value;
}

bool changes_quantity(const Step& step) {
  return !step.filter->keeps_quantity && !step.filter->only_clears && !step.filter->is_for_labels &&
         step.settings.value("zscore") != Value{false};
}

// Empty if it is not known.
std::string unit_before(const Case& subject, std::size_t index, const Role& role) {
  const auto earlier = std::span(subject.steps).first(index);
  if (std::ranges::any_of(
          earlier, [&](const Step& step) { return is_for(step, role.name) && changes_quantity(step); }))
    return "";
  return likely_unit(role.image->info().meaning);
}

void check_quantities(const Case& subject, std::size_t index) {
  const Step& step = subject.steps[index];
  const Parameter* level = step.roles.empty() ? fixed_level(step) : nullptr;
  const Role* first = nullptr;
  for (const Role& role : subject.roles) {
    if (level == nullptr || !role.image || is_labels(role)) continue;
    if (first == nullptr) first = &role;
    const std::array units{unit_before(subject, index, *first), unit_before(subject, index, role)};
    // A CT is known by its air even without a unit, so an image that has neither is none.
    if (units[0] == units[1] || (std::ranges::contains(units, "") && !std::ranges::contains(units, "HU")))
      continue;
    const int known = units[0].empty() ? 1 : 0;
    const std::array names{first->name, role.name};
    fail(ErrorCode::bad_argument,
         "{}: {} is a fixed number, but {} is in {} and {} is not; name the roles that the step is for, such "
         "as {}",
         describe_step(subject.steps, index), level->name, names[known], units[known], names[1 - known],
         names[known]);
  }
}

bool lists_axes(const Step& step, std::size_t count) {
  return step.enabled && std::ranges::any_of(step.filter->parameters, [&](const Parameter& parameter) {
           return parameter.type == ParameterType::per_axis && step.settings.has(parameter.name) &&
                  step.settings.numbers(parameter.name).size() == count;
         });
}

}  // namespace

std::size_t place_of(const Case& subject, const std::string& role) {
  const auto found = std::ranges::find(subject.roles, role, &Role::name);
  if (found != subject.roles.end()) return found - subject.roles.begin();
  if (subject.roles.size() == 1) {
    fail(
        ErrorCode::bad_argument,
        "{:?} is another role of a case, and there is only one image; give it with {}, or in a table with {}",
        role, option("with", role + "=FILE"), option("cases"));
  }
  fail(ErrorCode::bad_argument, "{:?} is no role of the case; use {}", role,
       either({std::from_range, subject.roles | std::views::transform(&Role::name)}));
}

bool is_for(const Step& step, const std::string& role) {
  return step.enabled && (step.roles.empty() || std::ranges::contains(step.roles, role));
}

void check_step(const Case& subject, std::size_t index) {
  const Step& step = subject.steps[index];
  if (!step.enabled) return;
  for (const std::string& role : step.roles) place_of(subject, role);
  for (const auto& [name, value] : step.settings.values) {
    if (const auto* image = std::get_if<ImageArgument>(&value); image != nullptr && !image->role().empty())
      place_of(subject, image->role());
  }
  check_quantities(subject, index);
}

void check_axes(const Case& subject, const Step& step, const ImageInfo& input, const ImageInfo* output) {
  if (!input.array_axes.in_doubt || input.oriented) return;
  // Three numbers, or a scan's grid, mean volumes.
  if (std::ranges::any_of(subject.steps, [](const Step& any) { return lists_axes(any, 3); })) return;
  if (output != nullptr && (output->oriented || output->stored_grid.value_or(Grid{}).geometry != Geometry{}))
    return;
  const bool resizes =
      output != nullptr && effect_of(*step.filter, step.settings) >= Effect::layout &&
      (output->size[2] != input.size[2] || output->geometry.axes[2] != input.geometry.axes[2]);
  if (!resizes && !lists_axes(step, 2)) return;
  fail(ErrorCode::missing_argument,
       "the array has four axes, and its second, of {}, could be slices or channels; say which with {} for "
       "volumes or {} for pictures",
       input.size[2], option("axes", "tzyx"), option("axes", "tcyx"));
}

Notices unused_settings(const Step& step) {
  Notices notices;
  for (const Parameter& parameter : step.filter->parameters) {
    if (step.is_direct && parameter.applies && !parameter.applies(step.settings) &&
        is_changed(step, parameter))
      notices.emplace_back(NoticeCode::left_out,
                           text("{} has no effect with the other settings", option(parameter.name)));
  }
  return notices;
}

const Parameter* fixed_level(const Step& step) {
  for (const Parameter& parameter : step.filter->parameters) {
    if (!parameter.is_level || !is_changed(step, parameter)) continue;
    // Nothing, and no data, are the same in every quantity.
    const auto* fill = parameter.name == "fill" ? std::get_if<double>(&step.settings.value("fill")) : nullptr;
    if (fill == nullptr || (*fill != 0 && !std::isnan(*fill))) return &parameter;
  }
  return nullptr;
}

bool only_goes_along(const Case& subject, const Step& step, std::size_t role) {
  return is_labels(subject.roles[role]) && std::ranges::any_of(subject.roles, [&](const Role& other) {
           return !is_labels(other) && is_for(step, other.name);
         });
}

bool passes_by(const Case& subject, const Step& step, std::size_t role, const ImageInfo& input) {
  if (step.is_direct || effect_of(*step.filter, step.settings) != Effect::values) return false;
  if (step.filter->is_for_labels)
    return input.kind == Kind::image && std::ranges::any_of(subject.roles, [&](const Role& other) {
             return is_labels(other) && is_for(step, other.name);
           });
  return (step.filter->rescales && certain_kind(input) == Kind::labels) ||
         (only_goes_along(subject, step, role) && !step.filter->only_clears);
}

Step suited_to_role(const Case& subject, Step step, std::size_t role, const ImageInfo& input) {
  step.settings = complete(*step.filter, std::move(step.settings));
  if (!is_for(step, subject.roles[role].name)) reset(step, {"method", "label-method", "fill", "dtype"});
  if (only_goes_along(subject, step, role)) reset(step, {"fill", "dtype"});
  if (step.filter->suit_kind && !step.is_direct) step.filter->suit_kind(step.settings, input);
  return step;
}

void reset(Step& step, const Words& parameters) {
  for (const std::string& name : parameters) {
    if (const Parameter* parameter = step.filter->parameter(name))
      step.settings.values[name] = parameter->default_value;
  }
}

}  // namespace voxscope
