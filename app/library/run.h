#pragma once

#include "core/io/image_file.h"
#include "core/pipeline/filter_spec.h"
#include "core/pipeline/pipeline.h"
#include "ops/filters/filters.h"
#include "ops/measure/report.h"

// The one way from a pipeline to a file, so that the window, every command and any program write the same
// voxels.
//
//   run({.steps = {make_step("resample", {{"spacing", "1,1,2.5"}}), make_step("normalize")},
//        .input = open_image("ct.nii.gz").source,
//        .output = "ready.nii.gz"});
namespace [[gnu::visibility("default")]] voxscope {

/// A filter with its parameters as they are typed on the command line. A flag is "true" or "false".
Step make_step(std::string_view filter, const std::map<std::string, std::string>& typed = {});

/// A filter that is called by itself, with the settings that were given. It does what they ask whatever the
/// kind, unless they say how labels are to be treated.
Step direct_step(const FilterSpec& filter, const Settings& given, Device device);

/// The tables of the steps that measure, one below the other. If there are several, each row names its label
/// map.
Table joined_tables(const Pipeline& steps, const std::vector<Table>& tables);

/// What becomes of an image once it has been through its steps.
struct Destination {
  /// Its extension chooses the format. If it is empty, nothing is saved and the result is kept.
  std::filesystem::path path;
  Overwrite overwrite = Overwrite::refuse;
  /// Label maps are measured regardless, since a lost label is always said.
  bool report_wanted = false;
  /// If it is set, `path` gets DICOM: a folder for a series, or one file for labels.
  std::optional<dicom::WriteOptions> dicom;
  /// Where to write extra outputs of the last step, by name.
  std::map<std::string, std::filesystem::path> extras;
  /// If it is set, it gets the result in place of a file, and must read each voxel once, in storage order.
  std::function<void(const Source& result, const Context& context)> take;
  /// If it is set, the files join it, and appear when the caller commits that.
  OutputGroup* files = nullptr;
};

/// One image through a pipeline. The last four are as in a Destination.
struct Job {
  /// The files that they name must be open.
  Pipeline steps;
  /// Null if the first step generates its image.
  SourcePtr input;
  std::filesystem::path output;
  Overwrite overwrite = Overwrite::refuse;
  bool report_wanted = false;
  std::optional<dicom::WriteOptions> dicom;
};

/// What one step did.
struct StepResult {
  std::string filter;
  /// Its place in the pipeline. Absent for a move onto the first role's grid between two steps.
  std::optional<std::size_t> index;
  /// These are as in its Outcome.
  std::string method;
  std::string device;
  std::string device_reason;
  std::optional<Table> table;
  std::shared_ptr<const Traffic> traffic;
};

struct JobResult {
  std::vector<StepResult> steps;
  /// If it was saved, reading it computes the last step again.
  SourcePtr image;
  /// If it was wanted.
  std::optional<Report> report;
  /// Such as lost labels, clipped values, and what the format dropped.
  Notices notices;
};

/// Runs the steps, each once, and saves their result. A format that holds no floats gets the input's type
/// from every step whose type was left to choose itself, and NIfTI gets int64 labels as int32 if they fit. A
/// picture is saved upright.
JobResult run(const Job& job, const Context& context = {});

/// The keys of the report, if there is one, and then `steps`, `warnings` and `notices`.
Json to_json(const JobResult& result);

/// "resample ran on the CPU, because ...", unless there is no such reason.
Notices ran_on_cpu(const std::string& what, const std::string& device_reason);
/// The same for each step.
Notices ran_on_cpu(const JobResult& result);

}  // namespace voxscope
