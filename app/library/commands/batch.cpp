#include "app/library/batch/record.h"
#include "app/library/commands/commands.h"

namespace voxscope {
namespace {

void say_result(const BatchPlan& plan, std::size_t index, const CaseResult& ended, Index count,
                Console& console) {
  const CaseFiles& one = plan.cases[index];
  const auto [result, record] = state_of(plan, index, ended);
  const bool says_kind = result.status == CaseStatus::done && !plan.has_table();
  console.progress(text("[{}/{}] {}: {}{}", count, plan.cases.size(), one.id, name(result.status),
                        says_kind ? " as " + name(record.roles[0].kind) : ""));
  if (result.status == CaseStatus::failed) console.error(result.error);
  for (auto input = one.inputs.begin(); const RoleRecord& role : record.roles) {
    Notices notices = role.notices;
    // What the steps leave out is the same in every case.
    if (count > 1)
      std::erase_if(notices, [](const Notice& notice) { return notice.kind().severity == Severity::info; });
    console.notify(about(*input++, notices));
  }
}

bool run_batch(const Settings& given, Console& console) {
  const Batch batch(batch_request(given), console.task("Planning"));
  const BatchPlan& plan = batch.plan();
  console.notify(batch.notices());
  for (const auto& [role, kind] : plan.request.kinds) {
    if (plan.has_table()) console.progress(text("The column {} is taken as {}", role, name(kind)));
  }
  Index count = 0;
  const std::vector<CaseResult> results = batch.run(
      [&](std::size_t index, const CaseResult& result) { say_result(plan, index, result, ++count, console); },
      console.task("Working"));
  const std::vector<std::filesystem::path> saved = batch.finish(results, console.task("Saving"));
  const auto with = [&](CaseStatus status) {
    return std::ranges::count(results, status, &CaseResult::status);
  };
  console.reply([&] { return batch.rows(results); }, {});
  console.note(text("{} done, {} skipped, {} failed", with(CaseStatus::done), with(CaseStatus::skipped),
                    with(CaseStatus::failed)));
  for (const std::filesystem::path& path : saved) console.note("Saved " + path.string());
  return with(CaseStatus::failed) == 0;
}

}  // namespace

BatchRequest batch_request(const Settings& given) {
  BatchRequest request{.recipe = chosen_recipe(given),
                       .table = given.words("cases"),
                       .images = all_given(given, "images"),
                       .folder = given.words("out-dir"),
                       .extension = given.words("extension"),
                       .keep_folders = given.is_on("keep-folders"),
                       .names = by_role(given, "name"),
                       .overwrite = chosen_overwrite(given),
                       .snapshots = given.is_on("qc"),
                       .shard = given.words("shard"),
                       .summary = given.words("summary"),
                       .recipe_file = given.words("pipeline")};
  Settings without_kinds = given;
  without_kinds.values.erase("kind");
  request.reading = chosen_reading(without_kinds);
  for (const auto& [role, typed] : by_role(given, "kind")) {
    const Kind kind = *chosen_reading(parse_settings(reading_parameters(), {{"kind", {typed}}})).kind;
    if (role.empty()) request.reading.kind = kind;
    if (!role.empty()) request.kinds[role] = kind;
  }
  return request;
}

Command batch_command() {
  Command command{
      .name = "batch",
      .topic = Topic::cohorts,
      .summary = "Run a saved pipeline on many images, or on cases of a scan and its labels",
      .description =
          "A rerun skips what is finished. A bad case does not stop the rest, and makes the exit code 1.",
      .parameters =
          {argument("pipeline", "PIPELINE", "The pipeline."),
           {.name = "images",
            .help = "The images to read. Each output keeps its input's name.",
            .type = ParameterType::words,
            .positional = true,
            .placeholder = "IN"},
           text_option(
               "cases", "TABLE",
               "In place of IN: a CSV file with the column id, and a column of paths for each role. The "
               "first role decides each grid."),
           text_option("out-dir", "DIR", "The folder for the outputs, which is made if need be."),
           repeated_option("name", "ROLE=PATTERN",
                           "Where a role's outputs go in that folder. Default: {id}/{role}.nii.gz."),
           flag_option("keep-folders", "Repeat the inputs' folders there, for inputs with the same name."),
           text_option(
               "extension", "EXT",
               "The outputs' format. Without it, each input's, or .nii.gz if that cannot be written."),
           flag_option("qc", "Also save qc.html there: a page of snapshots and warnings, the worst first."),
           text_option("shard", "I/N", "Do only the Ith of N equal shares. 0/N is N/N."),
           text_option("summary", "FILE", "Save a row for each input, as .csv or .json."),
           json_option(),
           flag_option("force", "Compute finished cases again, and replace files that are in the way.")},
      .examples = {{"prepare.json --cases cases.csv --out-dir ready --qc", "scans with their labels"},
                   {"prepare.json scans/*.nii.gz --out-dir ready --summary ready.csv", "each file by itself"},
                   {"prepare.json */t1.nii.gz --out-dir ready --keep-folders --shard $SLURM_ARRAY_TASK_ID/8",
                    "one of eight cluster jobs"}},
      .keys = {{"id, role, input, output", "One row for each input. The first two need a table of cases."},
               {"status, kind, grid, centroid_shift_mm, seconds, message",
                "The status is done, skipped or failed, and the message has the error or the warnings."},
               {"steps", "Each row also has the keys of the report."}},
      .run = run_batch};
  add_reading(command.parameters);
  Parameter& kind = *std::ranges::find(command.parameters, "kind", &Parameter::name);
  kind.type = ParameterType::words;
  kind.placeholder = "NAME";
  kind.help += " For a column of the table: ROLE=labels.";
  return command;
}

}  // namespace voxscope
