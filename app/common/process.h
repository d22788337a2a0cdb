#pragma once

#include "core/io/image_file.h"
#include "core/pipeline/evaluator.h"
#include "ops/analysis/report.h"

// The one way from a pipeline to a file, so that the window and every command write the same voxels.
namespace voxscope {

struct Job {
  Pipeline steps;
  /// Null if the first step generates its image.
  SourcePtr input;
  std::filesystem::path output;
  Overwrite overwrite = Overwrite::refuse;
  /// Label maps are measured regardless, since a lost label is always said.
  bool report_wanted = false;
  /// Where to write extra outputs of the last step, by name.
  std::map<std::string, std::filesystem::path> extras;
};

struct Processed {
  /// One for each step.
  std::vector<Outcome> outcomes;
  SourcePtr result;
  /// If it was wanted.
  std::optional<Report> report;
  /// Lost labels, clipped values, and what the format dropped.
  std::vector<std::string> warnings;
};

/// Runs the steps and writes their result. A format that holds no floats gets the input's type from every
/// step whose type was left to choose itself, and NIfTI gets int64 labels as int32 if they fit.
Processed process(const Job& job, const Context& context = {});

}  // namespace voxscope
