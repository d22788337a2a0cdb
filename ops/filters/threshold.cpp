#include <cmath>

#include "core/data/error.h"
#include "core/pipeline/filter_spec.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Outcome threshold(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  std::vector<std::string> words;
  // A voxel that holds 0.1 as float32 is not above the 0.1 that was typed.
  const auto level = [&](const std::string& name) -> double {
    if (!settings.has(name)) return NAN;
    words.push_back(text("{} {}", name, settings.number(name)));
    return is_floating(before.dtype) ? cast_value(settings.number(name), before.dtype)
                                     : settings.number(name);
  };
  const double low = level("above");
  const double high = level("below");
  if (words.empty()) fail(ErrorCode::missing_argument, "a value for above or below is needed");
  if (low >= high) fail(ErrorCode::bad_argument, "no value is {}; swap them", join(words, " and "));
  const auto mark = [=, padding = before.meaning.padding](std::span<double> values, Index) {
    for (double& value : values) {
      const bool outside =
          std::isnan(value) || value <= low || value >= high || (padding && padding->covers(value));
      value = outside ? 0 : 1;
    }
  };
  return {pointwise_source(input, other_quantity(before, DType::uint8, Kind::labels, "a mask"), mark),
          "1 where the value is " + join(words, " and ")};
}

}  // namespace

FilterSpec threshold_filter() {
  return {.id = "threshold",
          .title = "Threshold",
          .topic = Topic::labels,
          .summary = "Make a mask of the voxels above a level, below one, or between two",
          .other_names = "binarize, binarise, segment",
          .description =
              "The mask is uint8. The levels themselves are outside it, and so are voxels without data.",
          .input_use = always<InputUse::once>,
          .parameters =
              {{.name = "above",
                .label = "Above",
                .help = "Mark values above this.",
                .is_level = true,
                .suggestion = [](const ImageInfo&) { return 0.0; }},
               {.name = "below", .label = "Below", .help = "Mark values below this.", .is_level = true}},
          .examples = {{"ct.nii.gz bone.nii.gz --above 300", "a mask of bone"},
                       {"ct.nii.gz fat.nii.gz --above -190 --below -30", "and of fat"}},
          .apply = threshold};
}

}  // namespace voxscope
