#include "app/common/open_image.h"

#include "ops/analysis/background.h"
#include "ops/analysis/recognise.h"

namespace voxscope {

OpenedImage open_image(const std::filesystem::path& path, const OpenOptions& options,
                       const Context& context) {
  ReadOptions reading = options.read;
  reading.palette_kind = options.kind;
  OpenedImage image = open_file(path, reading, context);
  image.source = with_background(with_kind(image.source, options.kind, context), context);
  return image;
}

std::vector<ImageArgument*> image_arguments(Pipeline& pipeline) {
  std::vector<ImageArgument*> arguments;
  for (Step& step : pipeline) {
    for (auto& [name, value] : step.settings.values) {
      if (auto* argument = std::get_if<ImageArgument>(&value)) arguments.push_back(argument);
    }
  }
  return arguments;
}

std::vector<std::string> open_arguments(Pipeline& pipeline, const Context& context) {
  std::vector<std::string> warnings;
  for (ImageArgument* argument : image_arguments(pipeline)) {
    if (argument->source) continue;
    const OpenedImage image = open_image(argument->path, {}, context);
    argument->source = image.source;
    for (const std::string& warning : image.warnings) warnings.push_back(argument->path + ": " + warning);
  }
  return warnings;
}

}  // namespace voxscope
