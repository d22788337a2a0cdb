#pragma once

#include "core/io/dicom/write.h"
#include "core/io/image_file.h"
#include "core/pipeline/pipeline.h"
#include "ops/analysis/report.h"
#include "ops/filters/following.h"

// The one way from a pipeline to a file, so that the window, every command and any program write the same
// voxels.
namespace voxscope {

struct Job {
  /// The images that they name must be open.
  Pipeline steps;
  /// Null if the first step generates its image.
  SourcePtr input;
  /// Its extension chooses the format. If it is empty, nothing is saved and the result is kept.
  std::filesystem::path output;
  Overwrite overwrite = Overwrite::refuse;
  /// Label maps are measured regardless, since a lost label is always said.
  bool report_wanted = false;
  /// Where to write extra outputs of the last step, by name.
  std::map<std::string, std::filesystem::path> extras;
  /// If it is set, `output` is a folder, and gets a DICOM series.
  std::optional<dicom::WriteOptions> dicom;
  /// If it is set, it gets the result in place of a file, and must read each voxel once, in storage order.
  std::function<void(const Source& result, const Context& context)> take;
  /// If it is set, the files join it, and appear when the caller commits that.
  OutputGroup* files = nullptr;
};

/// What one step did.
struct StepResult {
  std::string filter;
  /// These are as in its Outcome.
  std::string method;
  std::string device;
  std::string device_reason;
  std::optional<Table> table;
  StepGrid made;
  std::shared_ptr<const Traffic> traffic;
};

struct JobResult {
  std::vector<StepResult> steps;
  /// If it was saved, reading it computes the last step again.
  SourcePtr image;
  /// If it was wanted.
  std::optional<Report> report;
  /// Lost labels, clipped values, and what the format dropped.
  std::vector<std::string> warnings;
};

/// Runs the steps, each once, and saves their result. A format that holds no floats gets the input's type
/// from every step whose type was left to choose itself, and NIfTI gets int64 labels as int32 if they fit. A
/// picture is saved upright.
JobResult run(const Job& job, const Context& context = {});

/// The keys of the report, if there is one, and then `steps` and `warnings`.
Json to_json(const JobResult& result);

/// "resample ran on emulator" or "resample ran on the CPU, because ...". Empty if the CPU was all that there
/// was.
std::string where_it_ran(const std::string& what, const std::string& device,
                         const std::string& device_reason);
std::string where_it_ran(const StepResult& step);

}  // namespace voxscope
