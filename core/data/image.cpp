#include "core/data/image.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/data/error.h"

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

void ImageInfo::set_kind(Kind decided, std::string reason, bool certain) {
  kind = decided;
  kind_reason = std::move(reason);
  kind_certain = certain;
  kind_declared = false;
}

void ImageInfo::state_kind(Kind stated) {
  set_kind(stated, "you said so");
  kind_stated = true;
  // Tensors that are plain numbers to the user stay as they are on any grid, like those in the patient's
  // frame.
  if (meaning.is_tensor() && !meaning.basis) meaning.basis = lps_basis;
}

std::string describe_kind(const ImageInfo& info) {
  return text("{}, because {}", info.kind_certain ? name(info.kind) : "labels or image", info.kind_reason);
}

Kind certain_kind(const ImageInfo& info) {
  if (info.kind_certain) return info.kind;
  fail(ErrorCode::missing_argument,
       "the input could be labels or intensities, because {}; say which with {} or {}", info.kind_reason,
       option("kind", "labels"), option("kind", "image"));
}

void require_same_frame(const ImageInfo& a, const ImageInfo& b) {
  const FrameOfReference& one = a.frame_of_reference;
  const FrameOfReference& other = b.frame_of_reference;
  if ((!one.binding && !other.binding) || one.uid.empty() || other.uid.empty() || one.uid == other.uid)
    return;
  fail(
      ErrorCode::bad_argument,
      "the structures were drawn in another frame of reference than the image's; use the scan that they were "
      "drawn on, or resample through a registration with {}",
      option("transform", "FILE"));
}

std::string name(Kind kind) {
  return kind == Kind::labels ? "labels" : "image";
}

std::string describe_size(const Index3& size) {
  return join(std::span(size).first(size[2] == 1 ? 2 : 3), " x ");
}

std::string describe_spacing(const ImageInfo& info) {
  const Vec3 spacing = info.geometry.spacing();
  return join(std::span<const double>(spacing).first(info.size[2] == 1 ? 2 : 3), " x ") + " mm";
}

std::string describe_grid(const ImageInfo& info) {
  return text("{}, {}, {}", describe_size(info.size), describe_spacing(info), name(info.dtype));
}

Index3 result_size(const Vec3& size) {
  constexpr double max_extent = 1 << 24;
  if (!(std::ranges::max(size) <= max_extent)) {
    fail(ErrorCode::too_large, "a result of {} voxels is too large: an axis may have at most {}",
         join(size, " x "), max_extent);
  }
  return {static_cast<Index>(size[0]), static_cast<Index>(size[1]), static_cast<Index>(size[2])};
}

void require_room_for(const ImageInfo& result) {
  constexpr double max_bytes = 0x1p40;
  if (result.byte_size() <= max_bytes) return;
  fail(ErrorCode::too_large,
       "a result of {} voxels is too large: it would take {}, and the limit is {}; ask for fewer voxels",
       describe_size(result.size), byte_count(result.byte_size()), byte_count(max_bytes));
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
