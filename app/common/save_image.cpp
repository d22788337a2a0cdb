#include "app/common/save_image.h"

#include "core/data/error.h"

namespace voxscope {

Pipeline suited_to(const std::filesystem::path& output, Pipeline pipeline) {
  if (can_store(output, DType::float32)) return pipeline;
  for (Step& step : pipeline) {
    const Parameter* dtype = step.filter->parameter("dtype");
    if (dtype == nullptr || step.filter->role != FilterRole::transform) continue;
    if (!step.settings.has("dtype") || step.settings.value("dtype") == dtype->default_value) {
      step.settings.values["dtype"] = "same";
    }
  }
  return pipeline;
}

std::vector<std::string> save_image(const Source& result, const std::filesystem::path& path,
                                    Overwrite overwrite, Context context) {
  Tally tally;
  if (context.tally == nullptr) context.tally = &tally;
  const Index clipped_before = context.tally->clipped;
  std::vector<std::string> warnings = write_image(result, path, overwrite, context);
  if (const Index clipped = context.tally->clipped - clipped_before; clipped > 0) {
    warnings.push_back(text("{} {} clipped to fit {}", clipped, clipped == 1 ? "voxel" : "voxels",
                            name(result.info().dtype)));
  }
  return warnings;
}

void save_text(std::string_view words, const std::filesystem::path& path, Overwrite overwrite) {
  within(path.string(), [&] {
    OutputFile file(path, overwrite);
    file.write_text(words);
    file.commit();
  });
}

}  // namespace voxscope
