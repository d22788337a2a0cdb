#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/cli/outputs.h"
#include "app/library/batch_summary.h"
#include "app/library/text_files.h"
#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/files/input_file.h"

namespace voxscope::cli {
namespace {

namespace fs = std::filesystem;

// Each is ROLE=VALUE, or VALUE alone, which is then under "".
std::map<std::string, std::string> by_role(const Arguments& arguments, const std::string& flag) {
  std::map<std::string, std::string> values;
  for (const std::string& typed : arguments.all(flag)) {
    const std::size_t equals = typed.find_first_of("=/{");
    const bool named = equals != std::string::npos && typed[equals] == '=';
    if (!values
             .emplace(named ? lowercase(typed.substr(0, equals)) : "",
                      named ? typed.substr(equals + 1) : typed)
             .second)
      fail(ErrorCode::bad_argument, "{} is given twice for one role; give it once", flag);
  }
  return values;
}

BatchPlan chosen_plan(const Arguments& arguments, const Context& context) {
  if (!arguments.has("--out-dir"))
    fail(ErrorCode::missing_argument, "--out-dir is needed: the folder for the outputs");
  const bool has_cases = arguments.has("--cases");
  if (has_cases == arguments.has("IN"))
    fail(ErrorCode::bad_argument, "give either the images to read, or a table of them with --cases");
  if (const std::string other = has_cases ? "--keep-folders" : "--name"; arguments.has(other))
    fail(ErrorCode::bad_argument, "{} is for a batch {} --cases", other, has_cases ? "without" : "with");
  const BatchLayout layout{arguments.one("--out-dir"),
                           arguments.has("--extension") ? arguments.one("--extension") : "",
                           arguments.has("--keep-folders"), by_role(arguments, "--name")};
  return has_cases ? plan_cases(arguments.one("--cases"), layout)
                   : plan_files(arguments.all("IN"), layout, context);
}

Batch chosen_batch(const Arguments& arguments, const Context& context) {
  Batch batch{.recipe = chosen_recipe(arguments),
              .plan = chosen_plan(arguments, context),
              .overwrite = arguments.overwrite(),
              .snapshots = arguments.has("--qc"),
              .shard = arguments.has("--shard") ? arguments.one("--shard") : "",
              .summary = arguments.has("--summary") ? arguments.one("--summary") : ""};
  batch.plan.files.reads(arguments.one("PIPELINE"));
  Arguments without_kinds = arguments;
  without_kinds.given.erase("--kind");
  batch.reading = chosen_reading(without_kinds, batch.recipe.reading());
  for (const auto& [role, typed] : by_role(arguments, "--kind")) {
    const Kind kind = *chosen_reading({{{"--kind", {typed}}}}).kind;
    if (role.empty()) batch.reading.kind = kind;
    if (!role.empty()) batch.kinds[role] = kind;
  }
  return batch;
}

void say_result(const BatchPlan& plan, const Case& one, const CaseResult& result, Index count,
                Console& console) {
  const Table rows = summary_rows(plan, one, result);
  const auto cell = [&](std::size_t role, const char* column) {
    return describe(rows.rows[role][std::ranges::find(rows.columns, column) - rows.columns.begin()]);
  };
  const bool says_kind = result.status == CaseStatus::done && plan.roles.front().empty();
  console.progress_line(text("[{}/{}] {}: {}{}", count, plan.cases.size(), one.id, name(result.status),
                             says_kind ? " as " + cell(0, "kind") : ""));
  if (result.status == CaseStatus::failed) return console.error(result.error);
  for (std::size_t role = 0; role < plan.roles.size(); ++role) {
    if (!cell(role, "message").empty()) console.warn(one.inputs[role], {cell(role, "message")});
  }
}

ExitCode run_cohort(const Arguments& arguments, Console& console) {
  Batch batch = chosen_batch(arguments, console.task("Planning"));
  const BatchPlan& plan = batch.plan;
  console.warn("", prepare(batch, console.task("Reading")));
  for (const auto& [role, kind] : batch.kinds) {
    if (!role.empty()) console.progress_line(text("The column {} is taken as {}", role, name(kind)));
  }

  Index count = 0;
  const std::vector<CaseResult> results = run_batch(
      batch,
      [&](const Case& one, const CaseResult& result) { say_result(plan, one, result, ++count, console); },
      console.task("Working"));
  const std::vector<fs::path> extras = save_cohort_files(batch, results, console.task("Saving"));

  const auto with = [&](CaseStatus status) {
    return std::ranges::count(results, status, &CaseResult::status);
  };
  if (arguments.has("--json")) {
    console.result(to_text(summary_json(plan, results)));
  } else {
    console.note(text("{} done, {} skipped, {} failed", with(CaseStatus::done), with(CaseStatus::skipped),
                      with(CaseStatus::failed)));
    for (const fs::path& path : extras) console.note("Saved " + path.string());
  }
  return with(CaseStatus::failed) > 0 ? found_failure : done;
}

}  // namespace

Command batch_command() {
  Command command{
      .name = "batch",
      .summary = "Run a saved pipeline on many images, or on cases of a scan and its labels",
      .description =
          "A rerun skips what is finished. A bad case does not stop the rest, and makes the exit code 1.",
      .options = {{"PIPELINE", "FILE", "The pipeline."},
                  {.name = "IN",
                   .value = "FILE",
                   .help = "The images to read. Each output keeps its input's name.",
                   .repeats = true,
                   .optional = true},
                  {"--cases", "TABLE",
                   "In place of IN: a CSV file with the column id, and a column of paths for each role. The "
                   "first role runs the pipeline, and the others follow it."},
                  {"--out-dir", "DIR", "The folder for the outputs, which is made if need be."},
                  {"--name", "ROLE=PATTERN",
                   "Where a role's outputs go in that folder. Default: {id}/{role}.nii.gz.", true},
                  {"--keep-folders", "", "Repeat the inputs' folders there, for inputs with the same name."},
                  {"--extension", "EXT",
                   "The outputs' format. Without it, each input's, or .nii.gz if that cannot be written."},
                  {"--qc", "", "Also save qc.html there: a page of snapshots and warnings, the worst first."},
                  {"--shard", "I/N", "Do only the Ith of N equal shares. 0/N is N/N."},
                  {"--summary", "FILE", "Save a row for each input, as .csv or .json."},
                  json_option(),
                  {"--force", "", "Compute outputs that exist again."}},
      .examples = {{"prepare.json --cases cases.csv --out-dir ready --qc", "scans with their labels"},
                   {"prepare.json scans/*.nii.gz --out-dir ready --summary ready.csv", "each file by itself"},
                   {"prepare.json */t1.nii.gz --out-dir ready --keep-folders --shard $SLURM_ARRAY_TASK_ID/8",
                    "one of eight cluster jobs"}},
      .run = run_cohort};
  for (Option option : reading_options()) {
    option.repeats = option.name == "--kind";
    if (option.repeats) option.help += " For a column of the table: ROLE=labels.";
    command.options.push_back(option);
  }
  return command;
}

}  // namespace voxscope::cli
