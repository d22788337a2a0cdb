#include "app/library/open.h"

#include "app/library/text_files.h"
#include "core/io/arrays/array_axes.h"
#include "core/io/label_tables/label_names.h"
#include "core/io/transform_file.h"
#include "core/pipeline/filter_spec.h"
#include "core/pipeline/read_parameters.h"
#include "ops/recognise/background.h"
#include "ops/recognise/recognise.h"
#include "ops/resample/folds.h"

namespace voxscope {
namespace {

// A label map without names of its own gets those of the table beside its file.
void add_names_beside(OpenedImage& image, const std::filesystem::path& path) {
  ImageInfo info = image.source->info();
  if (path.empty() || info.kind != Kind::labels || !info.meaning.segments.empty()) return;
  const std::optional<std::filesystem::path> table = label_table_beside(path);
  if (!table) return;
  try {
    for (const auto& [label, name] : read_label_names(*table)) info.meaning.segments.push_back({name, label});
    image.source = with_info(image.source, info);
  } catch (const Error& error) {
    image.notices.emplace_back(NoticeCode::no_label_names, text("no label names: {}", error.what()));
  }
}

OpenedImage recognised(OpenedImage stored, const std::filesystem::path& path, std::optional<Kind> stated,
                       NearlyWhole nearly_whole, const Context& context) {
  stored.source = with_background(with_kind(stored.source, stated, context, nearly_whole), context);
  add_names_beside(stored, path);
  return stored;
}

Notices open_argument(const Parameter& parameter, ImageArgument& argument, const Context& context) {
  OpenedImage image = as_image_of(parameter.name, [&] {
    if (!parameter.grid_only) return open_image(argument.path, argument.read, context);
    const ImageFile file = open_file(argument.path, argument.read, context);
    return OpenedImage{grid_source(file.header), file.notices};
  });
  argument.source = image.source;
  for (Notice& notice : image.notices) notice.text = with_read_options_of(parameter.name, notice.text);
  return about(argument.path, image.notices);
}

}  // namespace

OpenedImage open_image(const std::filesystem::path& path, const ReadOptions& options,
                       const Context& context) {
  return recognised(read_file(path, options, context), path, options.kind,
                    options.for_comparing ? NearlyWhole::kept : NearlyWhole::rounded, context);
}

OpenedImage recognised(OpenedImage stored, const std::filesystem::path& path, std::optional<Kind> stated,
                       const Context& context) {
  return recognised(std::move(stored), path, stated, NearlyWhole::rounded, context);
}

OpenedImage array_image(const Tensor& array, const std::string& axes, bool is_batch) {
  const ArrayLayout layout = array_layout(array.dtype(), array.shape(), axes, is_batch);
  return {array_source({layout.info, as_image_axes(array, layout.axes)}), layout.notices};
}

OpenedImage array_image(DType dtype, const Shape& shape, const std::string& axes, bool is_batch,
                        std::function<Tensor(const std::vector<Span>&)> read) {
  const ArrayLayout layout = array_layout(dtype, shape, axes, is_batch);
  const auto fill = [layout, read = std::move(read)](const Region& region, const Tensor& voxels,
                                                     const Context&) {
    std::vector<Span> box;
    for (const int axis : layout.axes | std::views::take(layout.letters.size())) box.push_back(region[axis]);
    const Tensor block = as_image_axes(read(box), layout.axes);
    if (block.shape() != voxels.shape() || block.dtype() != voxels.dtype())
      fail(ErrorCode::bad_argument,
           "a slice of the array has not the shape or the dtype that the array states");
    copy(block, voxels);
  };
  return {computed_source(layout.info, fill), layout.notices};
}

std::pair<std::string, Shape> array_form(const ImageInfo& info) {
  return {array_letters(info), array_shape(info)};
}

TransformArgument open_transform(TransformArgument transform, const Context& context) {
  const Registration stored = read_registration(transform.path, transform.convention, context);
  transform.registration = within(transform.path, [&] {
    return std::make_shared<const Registration>(
        with_folds(transform.inverse ? inverted(stored) : stored, context));
  });
  return transform;
}

TransformArgument transform_of(const std::string& name, const TransformLink& link, const Context& context) {
  check_affine(link.affine);
  Registration registration{{link}};
  if (link.field) {
    const ImageInfo& info = link.field->info();
    if (info.frames != 1 || (info.channels != 3 && (info.channels != 2 || info.size[2] > 1)))
      fail(ErrorCode::bad_argument,
           "the field has {} frames of {} channels; it needs one of three, or of two in 2D", info.frames,
           info.channels);
    registration.flat = info.channels == 2;
  }
  return {.path = name,
          .registration = std::make_shared<const Registration>(with_folds(registration, context))};
}

Notices open_arguments(Pipeline& steps, const Context& context) {
  for_each_path(steps, [](std::string& path, const Parameter& parameter) {
    if (parameter.takes_table) path = load_pairs(path);
  });
  Notices notices;
  for (Step& step : steps) {
    for (auto& [name, value] : step.settings.values) {
      if (auto* image = std::get_if<ImageArgument>(&value);
          image != nullptr && !image->source && image->role().empty())
        notices.append_range(open_argument(*step.filter->parameter(name), *image, context));
      auto* transforms = std::get_if<Transforms>(&value);
      for (TransformArgument& one :
           transforms != nullptr ? std::span(*transforms) : std::span<TransformArgument>()) {
        if (!one.registration && one.role().empty()) one = open_transform(one, context);
      }
    }
  }
  return notices;
}

}  // namespace voxscope
