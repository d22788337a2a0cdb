#include "app/library/commands/commands.h"
#include "app/library/commands/outputs.h"
#include "app/library/running/role_rules.h"
#include "core/data/error.h"

namespace voxscope {
namespace {

// As the pipeline expects it, if it does.
OpenedImage open_role(const Recipe& recipe, const std::string& role, const std::string& path,
                      Console& console) {
  const auto expected = std::ranges::find(recipe.roles, role, &ExpectedRole::name);
  return open_input(ImageArgument{path}, expected == recipe.roles.end() ? ReadOptions{} : expected->read,
                    console);
}

bool replay(const Settings& given, Console& console) {
  const Recipe recipe = chosen_recipe(given);
  std::map<std::string, std::string> files = by_role(given, "with");
  const std::string first = recipe.roles.empty() ? first_role : recipe.roles[0].name;
  if (files.contains("") || files.contains(first))
    fail(ErrorCode::bad_argument, "{} takes ROLE=FILE, for a role other than {}, which is IN", option("with"),
         first);
  check_outputs(given, recipe.steps, {"output"}, {"report"});
  Case subject{{{first, open_input(given.value("input"), chosen_reading(given, recipe.reading()), console,
                                   files.empty() ? recipe.steps : Pipeline{})
                            .source}}};
  for (const auto& [role, path] : files) {
    if (!std::ranges::contains(transform_roles(recipe.steps), role))
      subject.roles.emplace_back(role, open_role(recipe, role, path, console).source);
  }
  // A role of another name is matched by its kind, and only then is it known how to read it.
  for (const auto& [expected, role] : match_roles(recipe, roles_of(subject))) {
    if (expected != role)
      subject.roles[place_of(subject, role)].image =
          open_role(recipe, expected, files.at(role), console).source;
  }
  subject.steps = steps_for(recipe, roles_of(subject));
  console.notify(within(given.words("pipeline"),
                        [&] { return open_arguments(subject.steps, files, console.task("Reading")); }));
  files[first] = given.words("input");
  const std::string role = given.has("role") ? lowercase(given.words("role")) : first;
  write_result(subject, role, files[role], given, console);
  return true;
}

}  // namespace

Command run_command() {
  Command command{
      .name = "run",
      .topic = Topic::cohorts,
      .summary = "Replay a saved pipeline on one image, or on one case",
      .description = "Every filter command saves one with --save-pipeline, and so does the window.",
      .parameters = {argument("pipeline", "PIPELINE", "The pipeline."),
                     image_argument("input", "IN", "The image to read."),
                     repeated_option("with", "ROLE=FILE",
                                     "Another image or a transform of the case, which steps name as @ROLE."),
                     text_option("role", "NAME", "The role to write, if not that of IN."), report_option(),
                     text_option("csv", "FILE",
                                 "Where to save the table of a stats step. Without it, beside OUT."),
                     json_option(), force_option()},
      .examples = {{"prepare.json t1.nii.gz t1_ready.nii.gz", "the steps in prepare.json, in order"},
                   {"prepare.json ct.nii.gz ready.nii.gz --with labels=labels.nii.gz --role labels",
                    "the labels of one case"}},
      .keys = report_keys(),
      .run = replay};
  command.parameters.append_range(output_parameters());
  add_reading(command.parameters);
  return command;
}

}  // namespace voxscope
