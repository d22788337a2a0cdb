#include "core/pipeline/filter_spec.h"
#include "ops/filters/sources.h"

namespace voxscope {

FilterSpec convert_filter() {
  return {
      .id = "convert",
      .title = "Convert type",
      .summary = "Save the same voxels and geometry in another format or type",
      .description = "The output's extension chooses the format. Values change only if --dtype asks for it.",
      .keeps_quantity = true,
      .parameters = {dtype_parameter("unchanged")},
      .examples = {{"scan.nii.gz scan.npy", "the voxels as a NumPy array"},
                   {"scan.nii.gz small.nii.gz --dtype int16", "rounded to 16 bits"}},
      .apply =
          [](const SourcePtr& input, const Settings& settings, const Context&) {
            const DType stored = input->info().dtype;
            const DType dtype = chosen_dtype(settings, stored, stored);
            return Outcome{cast_source(input, dtype),
                           holds_exactly(dtype, stored) ? "values unchanged" : "rounded"};
          },
  };
}

}  // namespace voxscope
