#include "ops/sources/results.h"

#include <algorithm>
#include <cmath>

#include "core/data/axis_order.h"
#include "core/data/error.h"
#include "ops/sources/sources.h"

namespace voxscope {

ImageInfo other_quantity(ImageInfo input, DType dtype, Kind kind, const std::string& what) {
  input.dtype = dtype;
  input.set_kind(kind, "it is " + what);
  input.meaning = {};
  input.colour = false;
  input.inverted = false;
  input.nifti.intent_code = 0;
  input.nifti.intent_parameters = {};
  return input;
}

SourcePtr on_grid_of(const ImageInfo& input, const SourcePtr& other, const std::string& other_name) {
  const ImageInfo& info = other->info();
  if (const std::optional<AxisOrder> order = order_onto(info, input)) return reordered(other, *order);
  const std::string remedy =
      info.has_spacing == input.has_spacing || info.size != input.size
          ? "put it on the input's grid first, with resample " + option("like")
          : "only one of them has a geometry, so give it to the other with convert " + option("geometry");
  if (info.size != input.size) {
    fail(ErrorCode::bad_argument, "{} has {} voxels and the input {}; {}", other_name,
         describe_size(info.size), describe_size(input.size), remedy);
  }
  fail(ErrorCode::bad_argument, "the voxels of {} lie up to {:.3g} mm from the input's; {}", other_name,
       largest_shift(input.geometry, info.geometry, to_vec3(input.size)), remedy);
}

Index3 size_from(const Settings& settings, const ImageInfo& input) {
  Vec3 size = settings.per_axis("size");
  for (int axis = 0; axis < 3; ++axis) {
    if (input.size[axis] == 1) size[axis] = 1;
  }
  return result_size(size);
}

std::function<Value(const ImageInfo&)> scaled_size(double factor) {
  return [factor](const ImageInfo& input) {
    Numbers size;
    for (const double extent : to_vec3(input.size))
      size.push_back(extent == 1 ? 1 : std::ceil(extent * factor));
    return size;
  };
}

ImageInfo regridded(ImageInfo input, const Index3& size, const Settings& settings, bool blends) {
  input.size = size;
  input.dtype = chosen_dtype(settings, input.dtype, blends ? blended_dtype(input.dtype) : input.dtype);
  if (blends && input.kind == Kind::labels) {
    input.set_kind(Kind::image, "its labels were blended");
    input.meaning.segments.clear();
    input.meaning.palette.clear();
  }
  require_room_for(input);
  return input;
}

std::string method_for(const ImageInfo& input, const std::string& method, bool blends) {
  if (input.kind != Kind::labels) return method;
  return method + (blends ? ", which blends the labels" : ", so labels stay labels");
}

}  // namespace voxscope
