#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/library/batch/record.h"
#include "app/library/open.h"
#include "app/library/running/role_rules.h"
#include "core/pipeline/pipeline_json.h"

namespace voxscope {
namespace {

constexpr std::size_t most_tried = 20;

// Absent if it cannot be read. That case will fail by itself.
template <class Read>
std::optional<ImageInfo> tried(const Context& context, const Read& read) {
  try {
    return read();
  } catch (const Error&) {
    context.check_stop();
    return std::nullopt;
  }
}

std::optional<ImageInfo> look_at(const BatchPlan& plan, const CaseFiles& one, std::size_t role,
                                 const Context& context) {
  return tried(context,
               [&] { return open_image(one.inputs[role], plan.reading_of(role), context).source->info(); });
}

// The first few cases vote, so that an empty mask or a flat scan among them decides nothing.
Kind kind_of_role(const BatchPlan& plan, std::size_t role, const Context& context) {
  int lead_of_labels = 0;
  bool unsure = false;
  for (const CaseFiles& one : plan.cases | std::views::take(most_tried)) {
    const std::optional<ImageInfo> info = look_at(plan, one, role, context);
    unsure |= info && !info->kind_certain;
    if (info && info->kind_certain) lead_of_labels += info->kind == Kind::labels ? 1 : -1;
    if (std::abs(lead_of_labels) == 2) break;
  }
  if (lead_of_labels != 0) return lead_of_labels > 0 ? Kind::labels : Kind::image;
  const std::string& name = plan.roles[role];
  fail(ErrorCode::missing_argument,
       "the column {} could be labels or intensities, since its first files {}; say which with {} or {}",
       name, unsure ? "fit both" : "disagree or cannot be read", option("kind", name + "=labels"),
       option("kind", name + "=image"));
}

std::vector<ExpectedRole> roles_with_kinds(BatchPlan& plan, const Context& context) {
  std::map<std::string, Kind>& kinds = plan.request.kinds;
  for (const auto& [role, kind] : kinds) {
    if (!std::ranges::contains(plan.roles, role))
      fail(ErrorCode::bad_argument, "a kind is given for {:?}, which is no column of the table; use {}", role,
           either(plan.roles));
  }
  if (plan.request.reading.kind) kinds.emplace(plan.roles.front(), *plan.request.reading.kind);
  std::vector<ExpectedRole> roles;
  for (const std::string& role : plan.roles) {
    if (plan.has_table() && !kinds.contains(role)) {
      const std::optional<Kind> stated = plan.reading_of(roles.size()).kind;
      kinds.emplace(role, stated ? *stated : kind_of_role(plan, roles.size(), context));
    }
    roles.emplace_back(role, kinds.contains(role) ? kinds.at(role) : Kind::image);
  }
  return roles;
}

// On the first case that can be read. Only fixed numbers depend on its voxels.
void check_roles(const BatchPlan& plan, const Context& context) {
  Case sample{.steps = plan.steps};
  const bool has_levels = std::ranges::any_of(
      plan.steps, [](const Step& step) { return step.roles.empty() && fixed_level(step); });
  for (std::size_t role = 0; role < plan.roles.size(); ++role) {
    std::optional<ImageInfo> info;
    for (const CaseFiles& one :
         plan.cases | std::views::take(has_levels && plan.roles.size() > 1 ? most_tried : 0)) {
      if (!info && plan.reading_of(role).kind == Kind::image) info = look_at(plan, one, role, context);
    }
    sample.roles.emplace_back(plan.roles[role], info ? grid_source(*info) : nullptr);
  }
  for (std::size_t index = 0; index < plan.steps.size(); ++index) check_step(sample, index);
  for (const std::string& role : transform_roles(plan.steps)) {
    if (!plan.cases.front().transforms.contains(role))
      fail(ErrorCode::bad_argument, "a step names @{}, which needs a column {} in the table of {}", role,
           role, option("cases"));
  }
}

bool has_box_in_stored_order(const BatchPlan& plan) {
  for (const Step& step : plan.steps) {
    if (!is_for(step, plan.roles.front())) continue;
    const Settings& settings = step.settings;
    if (step.filter->id == "reorient" || settings.has("like") || settings.is_on("straighten")) break;
    if (step.filter->keeps_box &&
        (settings.has("size") || (settings.has("start") && std::ranges::max(settings.numbers("start")) > 0)))
      return true;
  }
  return false;
}

// A box by index would keep opposite halves.
void check_storage_orders(const BatchPlan& plan, const Context& context) {
  if (!has_box_in_stored_order(plan)) return;
  std::optional<ImageInfo> first = plan.request.made_on;
  std::string first_name = "the image that they were made on";
  for (const CaseFiles& one : plan.cases) {
    const auto header = tried(context, [&] {
      return open_file(one.inputs[0], plan.reading_of(0), context, plan.index.get()).header;
    });
    if (!header || !header->oriented) continue;
    if (!first || !first->oriented) std::tie(first, first_name) = std::pair(header, one.inputs[0].string());
    if (header->geometry.orientation_code() == first->geometry.orientation_code()) continue;
    fail(ErrorCode::bad_argument,
         "the steps crop by index, but {} is stored as {} and {} as {}, so they would keep different parts; "
         "reorient before the crop",
         first_name, first->geometry.orientation_code(), one.inputs[0].string(),
         header->geometry.orientation_code());
  }
}

// A file counts by its content, so that a study may be moved.
std::string checksum_of_steps(Pipeline steps, const Context& context) {
  for (Step& step : steps) {
    for (auto& [name, value] : step.settings.values) {
      if (auto* image = std::get_if<ImageArgument>(&value); image != nullptr && image->role().empty())
        image->path =
            '/' + checksum_of(files_of(open_file(image->path, image->read, context), image->path), context);
    }
  }
  for_each_path(steps, [&](std::string& path, const Parameter& parameter) {
    if (parameter.type == ParameterType::transforms && role_in(path).empty())
      path = '/' + checksum_of({path}, context);
  });
  return checksum_of_text(to_text(to_json(steps, {})));
}

}  // namespace

ReadOptions BatchPlan::reading_of(std::size_t role) const {
  ReadOptions reading = role == 0                      ? request.reading
                        : stated.contains(roles[role]) ? stated.at(roles[role])
                                                       : ReadOptions{};
  if (reading.axes.empty()) reading.axes = request.reading.axes;
  if (request.kinds.contains(roles[role])) reading.kind = request.kinds.at(roles[role]);
  return reading;
}

void fit_steps(BatchPlan& plan, const Context& context) {
  BatchRequest& request = plan.request;
  if (!request.reading.kind) request.reading.kind = request.recipe.kind;
  if (request.reading.axes.empty()) request.reading.axes = request.recipe.axes;
  request.reading.suv |= request.recipe.suv;
  const auto further = request.recipe.roles | std::views::drop(1);
  for (const ExpectedRole& role : further) plan.stated[role.name] = role.read;
  const std::vector<ExpectedRole> roles = roles_with_kinds(plan, context);
  // A column of another name is matched by its kind.
  const std::map<std::string, std::string> columns = match_roles(request.recipe, roles);
  for (const ExpectedRole& role : further) {
    if (columns.contains(role.name)) plan.stated[columns.at(role.name)] = role.read;
  }
  plan.steps = steps_for(request.recipe, roles);
  check_roles(plan, context);
  check_storage_orders(plan, context);
  plan.notices.append_range(open_arguments(plan.steps, context));
  plan.steps_checksum = checksum_of_steps(plan.steps, context);
  for_each_path(plan.steps, [&](const std::string& path, const Parameter& parameter) {
    if (parameter.type == ParameterType::transforms && role_in(path).empty() && request.made_on &&
        plan.cases.size() > 1) {
      plan.notices.emplace_back(
          NoticeCode::shared_file,
          text("every case goes through {}; to give each its own, list them in a column of the table", path));
    }
  });
}

}  // namespace voxscope
