#include "core/data/image.h"

#include <span>
#include <utility>

#include "core/data/text.h"

namespace voxscope {

void ImageInfo::set_shape(const Shape& extents) {
  frames = extents.at(frame_axis);
  channels = extents.at(channel_axis);
  size = {extents.at(x_axis), extents.at(y_axis), extents.at(z_axis)};
}

double ImageInfo::byte_size() const {
  auto bytes = static_cast<double>(size_of(dtype));
  for (const Index extent : shape()) bytes *= static_cast<double>(extent);
  return bytes;
}

std::string name(Kind kind) {
  return kind == Kind::labels ? "labels" : "image";
}

std::string describe_size(const Index3& size) {
  return join(std::span(size).first(size[2] == 1 ? 2 : 3), " x ");
}

Vec3 to_vec3(const Index3& index) {
  return {static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2])};
}

Image image_of(Tensor voxels) {
  Image image;
  image.info.set_shape(voxels.shape());
  image.info.dtype = voxels.dtype();
  image.voxels = std::move(voxels);
  return image;
}

}  // namespace voxscope
