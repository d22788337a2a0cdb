#include "app/cli/outputs.h"

#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/library/file_plan.h"
#include "app/library/text_files.h"
#include "core/base/paths.h"
#include "core/data/error.h"
#include "ops/analysis/report_meter.h"

namespace voxscope::cli {
namespace {

const Parameter format{.name = "format",
                       .help = "Write a series of files into the folder OUT.",
                       .type = ParameterType::choice,
                       .choices = {"dicom"}};
const Parameter modality{
    .name = "modality",
    .help = "The kind of series. By default CT if the values are in HU, and otherwise MR.",
    .type = ParameterType::choice,
    .choices = {"CT", "MR"}};

std::optional<dicom::WriteOptions> chosen_dicom(const Arguments& arguments) {
  if (!arguments.has("--format")) {
    for (const char* flag : {"--modality", "--patient-from"}) {
      if (arguments.has(flag))
        fail(ErrorCode::bad_argument, "{} is for a DICOM series; add --format dicom", flag);
    }
    return std::nullopt;
  }
  check_value(format, format.range, lowercase(arguments.one("--format")));
  dicom::WriteOptions options;
  if (arguments.has("--modality")) {
    const std::string named = uppercase(arguments.one("--modality"));
    check_value(modality, modality.range, named);
    options.modality = named == "CT" ? dicom::Modality::ct : dicom::Modality::mr;
  }
  if (arguments.has("--patient-from")) options.patient_from = arguments.one("--patient-from");
  return options;
}

}  // namespace

std::vector<Option> dicom_options() {
  std::vector<Option> options{
      option_for(format),
      option_for(modality),
      {"--patient-from", "FILE",
       "Copy the patient and the study from this DICOM file. Otherwise none is named."}};
  for (Option& option : options) option.group = "Writing DICOM";
  return options;
}

namespace {

// One for each step that measures: beside the output, unless --csv names the first.
std::vector<std::string> table_paths(const Pipeline& steps, const Arguments& arguments) {
  const std::filesystem::path first =
      arguments.has("--csv") ? arguments.one("--csv")
                             : without_gzip(arguments.one("OUT")).replace_extension().string() + "_stats.csv";
  std::vector<std::string> paths;
  for (const Step& step : steps) {
    if (!step.enabled || step.filter->role != FilterRole::measure) continue;
    paths.push_back(
        paths.empty()
            ? first.string()
            : text("{}{}.csv", std::filesystem::path(first).replace_extension().string(), paths.size() + 1));
  }
  if (paths.empty() && arguments.has("--csv"))
    fail(ErrorCode::bad_argument, "--csv is for the table of a stats step, and the pipeline has none");
  return paths;
}

void say_what_was_done(const SourcePtr& input, const JobResult& result, const Arguments& arguments,
                       Console& console) {
  const std::vector<StepResult>& steps = result.steps;
  if (input) {
    const ImageInfo& before = input->info();
    console.note(text("{}: {}; {}", arguments.one("IN"), describe_grid(before), describe_kind(before)));
  }
  std::vector<std::string> parts{describe_grid(result.image->info())};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::string& method = steps[i].method;
    if (!method.empty()) parts.push_back(steps.size() == 1 ? method : steps[i].filter + ": " + method);
  }
  console.note(arguments.one("OUT") + ": " + join(parts, "; "));
  for (const StepResult& step : steps) {
    const std::string where = where_it_ran(step);
    if (!where.empty()) console.note("  " + where);
  }
  if (result.report) console.note("  " + summary_of(*result.report));
}

}  // namespace

Option report_option() {
  return {"--report", "FILE", "Save the full report as JSON."};
}

void check_outputs(const Arguments& arguments, const Pipeline& steps, const std::vector<std::string>& images,
                   const std::vector<std::string>& others) {
  FilePlan plan;
  for (const std::string& option : images) {
    if (!arguments.has(option)) continue;
    const auto check =
        option == "OUT" && chosen_dicom(arguments) ? dicom::check_series_output : check_image_output;
    check(arguments.one(option), arguments.overwrite());
    plan.writes(arguments.one(option));
  }
  // --force may replace an image with a result, but never with a report.
  plan.reads(steps);
  for (const char* input : {"IN", "PIPELINE"}) {
    for (const std::string& path : arguments.all(input)) plan.reads(path);
  }
  std::vector<std::string> paths =
      arguments.has("PIPELINE") ? table_paths(steps, arguments) : std::vector<std::string>{};
  for (const std::string& option : others) paths.append_range(arguments.all(option));
  for (const std::string& path : paths) {
    within(path, [&] { check_writable(path, arguments.overwrite()); });
    plan.writes(path);
  }
}

void write_result(const Pipeline& steps, const SourcePtr& input, const Arguments& arguments,
                  Console& console) {
  const std::string& output = arguments.one("OUT");
  const bool report_wanted =
      arguments.has("--report") || arguments.has("--json") || (resamples(steps) && !arguments.has("--quiet"));
  Job job{steps, input, output, arguments.overwrite(), report_wanted};
  job.dicom = chosen_dicom(arguments);
  for (const Step& step : steps) {
    for (const ExtraOutput& extra : step.filter->extra_outputs) {
      if (arguments.has("--" + extra.name)) job.extras[extra.name] = arguments.one("--" + extra.name);
    }
  }
  const std::vector<std::string> tables = table_paths(steps, arguments);
  const JobResult result = run(job, console.task("Writing"));
  if (arguments.has("--report"))
    save_text(to_text(to_json(*result.report)), arguments.one("--report"), arguments.overwrite());
  for (auto path = tables.begin(); const StepResult& step : result.steps) {
    if (step.table) save_text(to_csv(*step.table), *path++, arguments.overwrite());
  }

  if (arguments.has("--json")) {
    console.result(to_text(to_json(result)));
  } else {
    say_what_was_done(input, result, arguments, console);
    for (const std::string& path : tables) console.note(path + ": the table of statistics");
  }
  console.warn(output, result.warnings);
}

}  // namespace voxscope::cli
