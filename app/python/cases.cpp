// Steps, and what they give for one role of a case. An Image is a case of one.

#include <nlohmann/json.hpp>

#include "app/library/text_files.h"
#include "app/python/engine.h"

namespace voxscope::python {
namespace {

namespace fs = std::filesystem;

using Roles = std::vector<std::pair<std::string, std::optional<Voxels>>>;

Step step_from(const std::string& id, const Keywords& keywords, const std::string& device,
               const std::string& output, const fs::path& folder) {
  const FilterSpec& filter = filter_named(id);
  if (!output.empty() && !std::ranges::contains(filter.extra_outputs, output, &ExtraOutput::name))
    fail(ErrorCode::bad_argument, "output is {:?}; use {:?}", output, filter.extra_outputs.at(0).name);
  Pipeline steps{direct_step(filter, settings_from(filter.parameters, keywords), device_named(device))};
  steps[0].output = output;
  for_each_path(steps, [&](std::string& path, const Parameter& parameter) {
    if (parameter.type == ParameterType::transforms && role_in(path).empty() && path != no_file)
      path = folder / path;
  });
  return steps[0];
}

Case case_from(const Roles& roles, const Pipeline& steps) {
  Case subject{.steps = steps};
  for (const auto& [name, image] : roles) subject.roles.emplace_back(name, image ? image->source : nullptr);
  return subject;
}

JobResult run_role(const Case& subject, const std::string& role, const Destination& destination) {
  JobResult result =
      released([&](const Context& context) { return run(subject, role, destination, context); });
  warn(result.notices);
  warn(ran_on_cpu(result));
  return result;
}

Tensor compute(const Case& subject, const std::string& role) {
  Tensor array;
  const auto take = [&](const Source& result, const Context& context) {
    array = copy_of(result, result.info().region(), context).reshape(array_form(result.info()).second);
  };
  run_role(subject, role, {.take = take});
  return array;
}

void save(const Case& subject, const std::string& role, const Keywords& keywords, bool force) {
  Settings given = settings_from(output_parameters(), keywords);
  given.values["force"] = force;
  run_role(subject, role, chosen_destination(given));
}

void save_pipeline(const Case& subject, const fs::path& path, const std::vector<Keywords>& readings,
                   bool force) {
  Recipe recipe = recipe_of(subject, reading_from(readings[0]));
  for (auto [role, reading] : std::views::zip(recipe.roles, readings) | std::views::drop(1))
    role.read = reading_from(reading);
  for_each_path(recipe.steps, [](const std::string& file, const Parameter& parameter) {
    if (file == no_file)
      fail(ErrorCode::bad_argument,
           "{} is in memory only; save it and give its path, or give a role as '@name'",
           as_keyword(parameter.name));
  });
  save_recipe(recipe, path, force ? Overwrite::allow : Overwrite::refuse);
}

// Without a role, that of the first.
std::map<std::string, std::string> reading_of(const Recipe& recipe, const std::string& role) {
  const auto expected = std::ranges::find(recipe.roles, role, &ExpectedRole::name);
  const ReadOptions reading =
      role.empty() ? recipe.reading() : (expected == recipe.roles.end() ? ReadOptions{} : expected->read);
  std::map<std::string, std::string> keywords;
  if (reading.kind) keywords["kind"] = name(*reading.kind);
  if (!reading.axes.empty()) keywords["axes"] = reading.axes;
  if (reading.suv) keywords["suv"] = "true";
  return keywords;
}

}  // namespace

void bind_cases(nb::module_& module) {
  nb::class_<Step>(module, "Step").def("in_case", [](Step step, const Words& roles) {
    step.is_direct = false;
    step.roles = roles;
    return step;
  });
  nb::class_<Recipe>(module, "Recipe")
      .def("reading_of", reading_of)
      .def("match_roles",
           [](const Recipe& recipe, const Roles& roles) {
             return match_roles(recipe, roles_of(case_from(roles, {})));
           })
      .def("steps_for", [](const Recipe& recipe, const Roles& roles) {
        return steps_for(recipe, roles_of(case_from(roles, {})));
      });
  nb::class_<Case>(module, "Case")
      .def("set_up",
           [](const Case& subject, const std::string& role) {
             const OpenedImage image =
                 released([&](const Context& context) { return set_up(subject, role, context); });
             warn(image.notices);
             return Voxels{image.source};
           })
      .def("compute", compute)
      .def("save", save)
      .def("save_pipeline", save_pipeline)
      .def("table",
           [](const Case& subject, const std::string& role, std::size_t count) {
             std::vector<Table> tables;
             for (const StepResult& step : run_role(subject, role, {}).steps) {
               if (step.table && step.index >= subject.steps.size() - count) tables.push_back(*step.table);
             }
             return for_python(
                 to_json(joined_tables({subject.steps.end() - count, subject.steps.end()}, tables)));
           })
      .def("measure", [](const Case& subject, const std::string& role) {
        return for_python(to_json(run_role(subject, role, {.report_wanted = true})));
      });
  module.attr("first_role") = first_role;
  module.def("make_case", case_from);
  module.def("make_step", step_from);
  module.def("is_transform_file", is_transform_file);
  module.def("load_recipe", load_recipe);
  module.def("opened_steps", [](Pipeline steps, const std::map<std::string, std::string>& files) {
    warn(released([&](const Context& context) { return open_arguments(steps, files, context); }));
    return steps;
  });
}

}  // namespace voxscope::python
