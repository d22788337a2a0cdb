#include "app/library/open.h"

#include "core/data/error.h"
#include "core/document/label_names.h"
#include "core/io/transform_file.h"
#include "core/pipeline/read_parameters.h"
#include "ops/analysis/recognition/background.h"
#include "ops/analysis/recognition/recognise.h"
#include "ops/sources/folds.h"

namespace voxscope {
namespace {

OpenedImage open_argument(const Parameter& parameter, const ImageArgument& argument, const Context& context) {
  try {
    if (!parameter.grid_only)
      return with_names_beside(open_image(argument.path, argument.read, context), argument.path);
    const ImageFile file = open_file(argument.path, argument.read, context);
    return {grid_source(file.header), file.warnings};
  } catch (const Error& error) {
    throw Error(error.code(), with_read_options_of(parameter.name, error.what()));
  }
}

void open_transforms(Value& value, const Context& context) {
  auto* transforms = std::get_if<Transforms>(&value);
  if (transforms == nullptr) return;
  for (TransformArgument& transform : *transforms) {
    if (!transform.registration) transform = opened(transform, context);
  }
}

}  // namespace

TransformArgument opened(TransformArgument transform, const Context& context) {
  const Registration stored = read_registration(transform.path, transform.convention, context);
  transform.registration = within(transform.path, [&] {
    return std::make_shared<const Registration>(
        with_folds(transform.inverse ? inverted(stored) : stored, context));
  });
  return transform;
}

std::vector<std::string*> paths_in(Pipeline& pipeline) {
  std::vector<std::string*> paths;
  for (Step& step : pipeline) {
    for (auto& [name, value] : step.settings.values) {
      if (auto* image = std::get_if<ImageArgument>(&value)) paths.push_back(&image->path);
      if (auto* transforms = std::get_if<Transforms>(&value)) {
        for (TransformArgument& transform : *transforms) paths.push_back(&transform.path);
      }
    }
  }
  return paths;
}

SourcePtr recognised(const SourcePtr& stored, std::optional<Kind> stated, const Context& context) {
  return with_background(with_kind(stored, stated, context), context);
}

OpenedImage open_image(const std::filesystem::path& path, const ReadOptions& options,
                       const Context& context) {
  OpenedImage image = read_file(path, options, context);
  image.source = recognised(image.source, options.kind, context);
  return image;
}

OpenedImage with_names_beside(OpenedImage image, const std::filesystem::path& path) {
  ImageInfo info = image.source->info();
  const std::optional<std::filesystem::path> table = label_table_beside(path);
  if (!table || info.kind != Kind::labels || !info.meaning.segments.empty()) return image;
  try {
    for (const auto& [label, name] : read_label_names(*table)) info.meaning.segments.push_back({name, label});
    image.source = described_as(image.source, info);
  } catch (const Error& error) {
    image.warnings.push_back(text("no label names: {}", error.what()));
  }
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

std::vector<std::string> open_arguments(Pipeline& pipeline, const Context& context, bool has_roles) {
  std::vector<std::string> warnings;
  for (Step& step : pipeline) {
    for (auto& [name, value] : step.settings.values) {
      open_transforms(value, context);
      auto* argument = std::get_if<ImageArgument>(&value);
      const Parameter* parameter = step.filter->parameter(name);
      if (argument == nullptr || argument->source || parameter == nullptr) continue;
      if (has_roles && !argument->role().empty()) continue;
      if (!argument->role().empty())
        fail(ErrorCode::bad_argument, "{} is {}, an image of each case, so this needs a batch with {}", name,
             argument->path, option("cases"));
      const OpenedImage image = open_argument(*parameter, *argument, context);
      argument->source = image.source;
      for (const std::string& warning : image.warnings)
        warnings.push_back(argument->path + ": " + with_read_options_of(name, warning));
    }
  }
  return warnings;
}

}  // namespace voxscope
