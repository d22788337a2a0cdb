#include "app/common/open_image.h"

#include "ops/analysis/recognise.h"

namespace voxscope {

Image open_image(const std::filesystem::path& path, const OpenOptions& options, const Context& context) {
  ReadOptions reading = options.read;
  reading.palette_kind = options.kind;
  Image image = read_image(path, reading, context);
  if (options.kind || image.info.kind_reason.empty()) {
    const Recognition decided =
        options.kind ? Recognition{*options.kind, "you said so"} : recognise_kind(image, context);
    image.info.kind = decided.kind;
    image.info.kind_reason = decided.reason;
  }
  return image;
}

std::vector<std::string> open_arguments(Pipeline& pipeline, const Context& context) {
  std::vector<std::string> warnings;
  for (Step& step : pipeline) {
    for (auto& [name, value] : step.settings.values) {
      auto* argument = std::get_if<ImageArgument>(&value);
      if (argument == nullptr || argument->source || !step.enabled) continue;
      const Image image = open_image(argument->path, {}, context);
      argument->source = array_source(image);
      for (const std::string& warning : image.warnings) warnings.push_back(argument->path + ": " + warning);
    }
  }
  return warnings;
}

}  // namespace voxscope
