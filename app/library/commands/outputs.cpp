#include "app/library/commands/outputs.h"

#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/file_plan.h"
#include "app/library/running/role_rules.h"
#include "app/library/text_files.h"
#include "core/io/dicom/write.h"

namespace voxscope {
namespace {

// One for each step that measures: beside the output, unless `csv` names the first.
Words table_paths(const Pipeline& steps, const Settings& given) {
  const std::filesystem::path first =
      given.has("csv") ? given.words("csv")
                       : without_gzip(given.words("output")).replace_extension().string() + "_stats.csv";
  Words paths;
  for (Index count = 1; count <= std::ranges::count_if(steps, measures); ++count)
    paths.push_back(count == 1
                        ? first.string()
                        : text("{}{}.csv", std::filesystem::path(first).replace_extension().string(), count));
  if (paths.empty() && given.has("csv"))
    fail(ErrorCode::bad_argument, "{} is for the table of a stats step, and the pipeline has none",
         option("csv"));
  return paths;
}

void say_what_was_done(const JobResult& result, const std::string& output, Console& console) {
  const std::vector<StepResult>& steps = result.steps;
  Words parts{describe_grid(result.image->info())};
  for (const StepResult& step : steps) {
    if (!step.method.empty())
      parts.push_back(steps.size() == 1 ? step.method : step.filter + ": " + step.method);
  }
  console.note(output + ": " + join(parts, "; "));
  for (const StepResult& step : steps) {
    for (const Notice& notice : ran_on_cpu(step.filter, step.device_reason)) console.note("  " + notice.text);
    if (step.device != "cpu") console.note(text("  {} ran on {}", step.filter, step.device));
  }
  if (result.report) console.note("  " + summary_of(*result.report));
}

dicom::WriteOptions chosen_dicom(const Settings& given) {
  using enum dicom::Object;
  using enum dicom::Modality;
  const std::string& format = given.choice("format");
  const std::string modality = given.words("modality");
  dicom::WriteOptions options{.patient_from = given.words("patient-from"),
                              .object = format == "dicom"      ? series
                                        : format == "rtstruct" ? structure_set
                                                               : segmentation};
  if (!modality.empty()) options.modality = modality == "CT" ? ct : modality == "MR" ? mr : pt;
  dicom::require_scan(options);
  return options;
}

}  // namespace

std::vector<Parameter> output_parameters() {
  std::vector<Parameter> parameters{
      argument("output", "OUT", "The image to write. Its extension chooses the format."),
      {.name = "format",
       .help = "dicom writes a series of files into the folder OUT. dicom-seg and rtstruct write labels as "
               "one file, a segmentation or an RT Structure Set.",
       .type = ParameterType::choice,
       .choices = {"dicom", "dicom-seg", "rtstruct"}},
      {.name = "modality",
       .help = "The kind of series. By default the source's, or CT if it has air in HU, or else MR.",
       .type = ParameterType::choice,
       .choices = {"CT", "MR", "PT"}},
      text_option("patient-from", "SCAN",
                  "Copy the patient and the study from this DICOM file or folder. Otherwise none is named. "
                  "Labels need it, and cite its slices.")};
  for (Parameter& parameter : std::span(parameters).subspan(1)) parameter.heading = "Writing DICOM";
  return parameters;
}

Parameter report_option() {
  return text_option("report", "FILE", "Save the full report as JSON.");
}

std::vector<ReplyKey> report_keys() {
  return {{"before, after", "The grids, as info gives them."},
          {"method, reason", "What was used, and why."},
          {"field_of_view",
           "before_mm and after_mm, and the gained_mm3 and lost_mm3 outside their overlap, after any affine "
           "transform."},
          {"centroid_shift_mm",
           "Of all labels together, or of the first volume, where a voxel weighs its distance from the "
           "background and fill weighs nothing. An affine transform's own motion is taken out. After a field "
           "it is null."},
          {"overshoot",
           "How far the result goes below and above the input's range, for cubic, bspline and lanczos."},
          {"transform",
           "Whether it deforms, the volume_scale of its affine part, and folded_voxels. Its folds give each "
           "field's voxels, lowest_jacobian, worst_voxel, worst_mm, from_mm and to_mm."},
          {"no_data, clipped",
           "The voxels that are NaN or padding, before and after; and the values that the output's type "
           "could not hold."},
          {"lost_labels, labels",
           "Ids; and the label, layer, name, before_mm3, after_mm3 and change_percent of each, lost ones "
           "first. An id beyond int64, or a colour, is a string."},
          {"steps",
           "Each step's filter, method, device, device_reason, uploaded_bytes and downloaded_bytes, and the "
           "table of one that measures."},
          {"warnings, notices", "Sentences, and the same with their codes."}};
}

Destination chosen_destination(const Settings& given) {
  Destination destination{given.words("output"), chosen_overwrite(given)};
  const bool is_series = given.words("format") == "dicom";
  if (given.has("modality") && !is_series)
    fail(ErrorCode::bad_argument, "{} is for a DICOM series; use {}", option("modality"),
         option("format", "dicom"));
  if (given.has("patient-from") && !given.has("format"))
    fail(ErrorCode::bad_argument, "{} is for DICOM; add {}", option("patient-from"),
         option("format", "dicom, dicom-seg or rtstruct"));
  if (given.has("format")) destination.dicom = chosen_dicom(given);
  if (destination.dicom && !is_series) {
    within(destination.path, [&] { check_writable(destination.path, destination.overwrite); });
  } else {
    (is_series ? dicom::check_series_output : check_image_output)(destination.path, destination.overwrite);
  }
  return destination;
}

void check_outputs(const Settings& given, const Pipeline& steps, const Words& images, const Words& others) {
  FilePlan plan;
  for (const std::string& name : images) {
    if (!given.has(name)) continue;
    name == "output" ? void(chosen_destination(given))
                     : check_image_output(given.words(name), chosen_overwrite(given));
    plan.writes(given.words(name));
  }
  // `force` may replace an image with a result, but never with a report.
  plan.reads(steps);
  for (const auto& [name, value] : given.values) {
    if (std::holds_alternative<ImageArgument>(value) || name == "pipeline") plan.reads(describe(value));
  }
  for (const auto& [role, path] :
       given.has("pipeline") ? by_role(given, "with") : std::map<std::string, std::string>{})
    plan.reads(path);
  Words paths = given.has("pipeline") ? table_paths(steps, given) : Words{};
  for (const std::string& name : others) paths.append_range(all_given(given, name));
  for (const std::string& path : paths) {
    within(path, [&] { check_writable(path, chosen_overwrite(given)); });
    plan.writes(path);
  }
}

void write_result(const Case& subject, const std::string& role, const std::string& input,
                  const Settings& given, Console& console) {
  Destination destination = chosen_destination(given);
  destination.report_wanted =
      given.has("report") || given.is_on("json") || (resamples(subject.steps) && !given.is_on("quiet"));
  for (const Step& step : subject.steps) {
    for (const ExtraOutput& extra : step.filter->extra_outputs) {
      if (given.has(extra.name)) destination.extras[extra.name] = given.words(extra.name);
    }
  }
  const JobResult result = run(subject, role, destination, console.task("Writing"));
  if (given.has("report"))
    save_text(to_text(to_json(*result.report)), given.words("report"), destination.overwrite);
  console.reply([&] { return to_json(result); }, {});
  if (const SourcePtr& image = subject.roles[place_of(subject, role)].image)
    console.note(text("{}: {}; {}", input, describe_grid(image->info()), describe_kind(image->info())));
  say_what_was_done(result, destination.path, console);
  const Words tables = table_paths(subject.steps, given);
  for (auto path = tables.begin(); const StepResult& step : result.steps) {
    if (!step.table) continue;
    save_text(to_csv(*step.table), *path, destination.overwrite);
    console.note(*path++ + ": the table of statistics");
  }
  console.notify(about(destination.path, result.notices));
}

}  // namespace voxscope
