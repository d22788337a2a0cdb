#include "app/library/case.h"

#include <algorithm>
#include <deque>

#include "app/library/open.h"
#include "app/library/running/case_walk.h"
#include "app/library/running/role_rules.h"
#include "app/library/running/runner.h"
#include "ops/devices/devices.h"

namespace voxscope {
namespace {

// An error names the step, and its role if there are several.
template <class Work>
Outcome at_step(const Case& subject, std::size_t role, std::optional<std::size_t> index, const Work& work) {
  const std::string step = index ? describe_step(subject.steps, *index) : "on the first role's grid";
  return within(subject.roles.size() > 1 ? text("{}, {}", subject.roles[role].name, step) : step, work);
}

}  // namespace

std::map<std::string, JobResult> run(const Case& subject,
                                     const std::map<std::string, Destination>& destinations,
                                     const Context& context) {
  std::deque<Runner> runners;
  for (const auto& [name, image] : subject.roles)
    runners.emplace_back(image, destinations.contains(name) ? destinations.at(name) : Destination{}, context);
  Evaluator evaluator;
  CaseWalk walk(subject, evaluator, context,
                [&](std::size_t role, const Step& step, std::optional<std::size_t> index) {
                  return at_step(subject, role, index, [&] { return runners[role].add(step, index); });
                });
  std::set<std::size_t> wanted;
  for (const auto& [name, destination] : destinations) wanted.insert(place_of(subject, name));
  std::map<std::string, JobResult> results;
  for (const std::size_t role : wanted) {
    const Notices notices = walk.finish(role);
    JobResult& result = results[subject.roles[role].name] = std::move(runners[role]).finish();
    result.notices.insert_range(result.notices.begin(), notices);
  }
  return results;
}

JobResult run(const Case& subject, const std::string& role, const Destination& destination,
              const Context& context) {
  return std::move(run(subject, {{role, destination}}, context).at(role));
}

OpenedImage set_up(const Case& subject, const std::string& role, const Context& context) {
  // Steps that read the one before them in overlapping blocks would compute them again without a cache.
  Evaluator evaluator(subject.steps.size() > 1 ? region_cache_bytes(context) : 0, on_device);
  std::vector<OpenedImage> images;
  for (const Role& each : subject.roles) images.push_back({each.image});
  CaseWalk walk(subject, evaluator, context,
                [&](std::size_t place, const Step& step, std::optional<std::size_t> index) {
                  Outcome outcome = at_step(subject, place, index, [&] {
                    return evaluator.apply(step, images[place].source, context);
                  });
                  images[place].source = outcome.image;
                  images[place].notices.append_range(outcome.notices);
                  return outcome;
                });
  const std::size_t wanted = place_of(subject, role);
  const Notices notices = walk.finish(wanted);
  images[wanted].notices.append_range(notices);
  return images[wanted];
}

Recipe recipe_of(const Case& subject, const ReadOptions& reading) {
  Recipe recipe{.steps = subject.steps, .kind = reading.kind, .axes = reading.axes, .suv = reading.suv};
  if (subject.roles.size() > 1 || subject.roles[0].name != first_role) recipe.roles = roles_of(subject);
  if (!subject.roles[0].image) return recipe;
  ImageInfo input = subject.roles[0].image->info();
  if (input.kind_certain && input.kind == Kind::image) return recipe;
  input.set_kind(Kind::labels, "");
  for (const Step& step : subject.steps) {
    Settings suited = step.settings;
    if (step.filter->suit_kind) step.filter->suit_kind(suited, input);
    if (step.is_direct && (step.filter->rescales || suited != step.settings)) recipe.kind = Kind::image;
  }
  return recipe;
}

std::vector<ExpectedRole> roles_of(const Case& subject) {
  std::vector<ExpectedRole> roles;
  for (const auto& [name, image] : subject.roles)
    roles.emplace_back(name, image ? image->info().kind : Kind::image);
  return roles;
}

std::map<std::string, std::string> match_roles(const Recipe& recipe, const std::vector<ExpectedRole>& roles) {
  if (recipe.roles.empty()) return {};
  std::map<std::string, std::string> names{{recipe.roles[0].name, roles[0].name}};
  std::vector<ExpectedRole> expected(recipe.roles.begin() + 1, recipe.roles.end());
  std::vector<ExpectedRole> free(roles.begin() + 1, roles.end());
  if (std::ranges::contains(free, recipe.roles[0].name, &ExpectedRole::name)) {
    fail(ErrorCode::bad_argument, "the pipeline's first role is {}, and the case's is {}; put {} first",
         recipe.roles[0].name, roles[0].name, recipe.roles[0].name);
  }
  const auto pair_by = [&](auto key) {
    std::erase_if(expected, [&](const ExpectedRole& role) {
      const auto found = std::ranges::find(free, role.*key, key);
      if (found == free.end()) return false;
      names[role.name] = found->name;
      free.erase(found);
      return true;
    });
  };
  pair_by(&ExpectedRole::name);
  pair_by(&ExpectedRole::kind);
  return names;
}

Pipeline steps_for(const Recipe& recipe, const std::vector<ExpectedRole>& roles) {
  const std::map<std::string, std::string> names = match_roles(recipe, roles);
  Pipeline steps = recipe.steps;
  if (names.empty()) return steps;
  const auto is_absent = [&](const std::string& role) {
    return !names.contains(role) && std::ranges::contains(recipe.roles, role, &ExpectedRole::name);
  };
  std::erase_if(steps, [&](const Step& step) {
    return !step.roles.empty() && std::ranges::all_of(step.roles, is_absent);
  });
  for (Step& step : steps) std::erase_if(step.roles, is_absent);
  rename_roles(steps, names);
  for (Step& step : steps) {
    if (!std::ranges::contains(step.roles, roles[0].name)) continue;
    for (const ExpectedRole& role : roles) {
      if (!std::ranges::contains(std::views::values(names), role.name)) step.roles.push_back(role.name);
    }
  }
  return steps;
}

Words transform_roles(Pipeline steps) {
  Words roles;
  for_each_path(steps, [&](const std::string& path, const Parameter& parameter) {
    if (parameter.type == ParameterType::transforms && !role_in(path).empty()) roles.push_back(role_in(path));
  });
  return roles;
}

Notices open_arguments(Pipeline& steps, const std::map<std::string, std::string>& files,
                       const Context& context) {
  for (Step& step : steps) {
    if (!step.settings.has("transform")) continue;
    for (TransformArgument& one : std::get<Transforms>(step.settings.values["transform"])) {
      if (files.contains(one.role())) one = {files.at(one.role()), one.convention, one.inverse};
    }
  }
  return open_arguments(steps, context);
}

}  // namespace voxscope
