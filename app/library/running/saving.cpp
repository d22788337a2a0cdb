#include "app/library/running/saving.h"

#include "core/data/axis_order.h"
#include "core/io/dicom/write.h"
#include "ops/measure/finite_range.h"
#include "ops/sources/foreground.h"

namespace voxscope {
namespace {

bool is_picture(const std::filesystem::path& output) {
  return !output.empty() && !can_store(output, DType::float32);
}

bool has_dtype(const Step& step) {
  return step.enabled && step.filter->role == FilterRole::transform &&
         step.filter->parameter("dtype") != nullptr;
}

Notices write_dicom(const SourcePtr& result, const Destination& destination, OutputGroup& files,
                    const Context& context) {
  const dicom::WriteOptions& options = *destination.dicom;
  if (options.object != dicom::Object::series)
    return dicom::write_labels(*result, destination.path, options, files, context);
  ImageInfo info = result->info();
  // A CT that has lost its header is known by its air.
  if (info.modality.empty() || info.modality == "CT") info.meaning.unit = likely_unit(info.meaning);
  return dicom::write_series(*with_info(result, info), destination.path, options, destination.overwrite,
                             context);
}

}  // namespace

Step suited_to(const Destination& destination, Step step) {
  if (has_dtype(step) && !asks_for_dtype(step) && !destination.dicom && is_picture(destination.path))
    step.settings.values["dtype"] = step.filter->picture_dtype;
  return step;
}

bool asks_for_dtype(const Step& step) {
  return has_dtype(step) && step.settings.has("dtype") &&
         step.settings.value("dtype") != step.filter->parameter("dtype")->default_value;
}

DType dtype_to_write(const Source& result, const std::filesystem::path& path, const Context& context) {
  const ImageInfo& info = result.info();
  if (info.kind != Kind::labels || !is_integer(info.dtype) || size_of(info.dtype) < 8 || !prefers_int32(path))
    return info.dtype;
  const FiniteRange values = finite_range_of(result, context.silent().counting_in(nullptr));
  return values.min >= INT32_MIN && values.max <= INT32_MAX ? DType::int32 : info.dtype;
}

Notices save(const SourcePtr& result, const std::map<std::string, SourcePtr>& extras,
             const Destination& destination, const Context& context) {
  for (const auto& [extra, path] : destination.extras) {
    const DType dtype = extras.at(extra)->info().dtype;
    if (!can_store(path, dtype))
      fail(ErrorCode::bad_argument, "{} cannot hold the {}, which are {}; use .nii.gz", path.string(), extra,
           name(dtype));
  }
  OutputGroup own(destination.overwrite);
  OutputGroup& files = destination.files != nullptr ? *destination.files : own;
  const auto write = [&](const SourcePtr& image, const std::filesystem::path& path) {
    return write_image(*(is_picture(path) ? as_upright_picture(image) : image), path, files, context);
  };
  Notices notices =
      destination.dicom ? write_dicom(result, destination, files, context) : write(result, destination.path);
  for (const auto& [extra, path] : destination.extras)
    notices.append_range(about(text("the {} in {}", extra, path.string()), write(extras.at(extra), path)));
  own.commit();
  return notices;
}

}  // namespace voxscope
