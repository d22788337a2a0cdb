#include "core/io/files/disk_voxels.h"

#include <algorithm>
#include <mutex>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr Index task_voxels = Index{1} << 18;
// Copying this much costs about as much as another system call.
constexpr Index bridged_gap_bytes = 4096;
constexpr Index bridging_buffer_bytes = Index{1} << 17;

bool contains(const Region& outer, const Region& inner) {
  return std::ranges::equal(outer, inner,
                            [](Span a, Span b) { return a.begin <= b.begin && b.end <= a.end; });
}

// A "box" is a region with its axes in the order in which they are stored.
class DiskSource : public Source {
 public:
  DiskSource(const ImageInfo& image, DiskArray array)
      : Source(image),
        array_(std::move(array)),
        shape_(stored_shape(image, array_.axes)),
        strides_(row_major_strides(shape_)) {
    // Colours, which are often stored last, are too few to be cut across.
    while (fastest_ > 0 && shape_[fastest_] < 16) --fastest_;
  }

  Tensor read(const Region& region, const Context& context) const override {
    Tensor voxels =
        as_image_axes(Tensor(info().dtype, shape_of(stored_box(region, array_.axes))), array_.axes);
    fill(region, voxels, context);
    return voxels;
  }

  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    const Region box = stored_box(region, array_.axes);
    const Tensor target = voxels.permute({std::from_range, array_.axes});
    within(array_.name, [&] {
      if (const std::optional<Region> band = band_from(box, context))
        return fill_from_band(*band, box, target, context);
      const std::vector<Region> parts = slabs(box, task_voxels);
      parallel_for(std::ssize(parts), context,
                   [&](Index i) { load(parts[i], target.crop(relative_to(box, parts[i]))); });
      array_.file->require_unchanged();
    });
  }

 private:
  // A thin cut across the rows, such as a sagittal slice, takes a pass over the whole volume. Its neighbours
  // are likely to be next and cost little more, so a band of them is kept.
  std::optional<Region> band_from(const Region& box, const Context& context) const {
    Region band = box;
    for (int axis = 0; axis < image_rank; ++axis) {
      if (array_.axes[axis] >= z_axis) band[axis] = {0, shape_[axis]};
    }
    const Span cut = band[fastest_] = box[fastest_];
    const Index rows = voxel_count(band) / cut.size();
    const Index bytes = std::clamp(context.memory_limit() / 4, Index{1} << 18, Index{512} << 20);
    const Index width = std::min(shape_[fastest_], bytes / size_of(info().dtype) / rows);
    const bool thin = 2 * cut.size() <= width && 8 * cut.size() <= shape_[fastest_];
    if (!thin || voxel_count(box) / cut.size() < std::max<Index>(256, rows / 16)) return std::nullopt;
    band[fastest_].end = cut.begin + width;
    return band;
  }

  void fill_from_band(Region band, const Region& box, const Tensor& target, const Context& context) const {
    const std::scoped_lock lock(band_mutex_);
    if (!band_voxels_ || !contains(band_, box)) {
      const Index width = band[fastest_].size();
      const bool backwards = box[fastest_].begin < band_[fastest_].begin;
      const Index begin = std::clamp<Index>(backwards ? box[fastest_].end - width : box[fastest_].begin, 0,
                                            shape_[fastest_] - width);
      band[fastest_] = {begin, begin + width};
      band_voxels_ = {};
      const Tensor voxels(info().dtype, shape_of(band));
      for (const Region& part : slabs(band, task_voxels / 8)) {
        context.check_stop();
        load(part, voxels.crop(relative_to(band, part)));
      }
      array_.file->require_unchanged();
      band_ = band;
      band_voxels_ = voxels;
    }
    copy(band_voxels_.crop(relative_to(band_, box)), target);
  }

  void load(const Region& box, const Tensor& target) const {
    const Tensor decoded = target.is_contiguous() ? target : Tensor(target.dtype(), target.shape());
    decode(array_.encoding, decoded, [&](const Tensor& stored) { gather(box, stored, 0); });
    if (!target.is_contiguous()) copy(decoded, target);
  }

  // Into the contiguous `stored`, from its element `at` on.
  void gather(const Region& box, const Tensor& stored, Index at) const {
    const Index size = size_of(stored.dtype());
    const Index count = voxel_count(box);
    Index first = 0;
    Index spanned = 1;
    Index run = 1;
    for (int axis = image_rank - 1; axis >= 0; --axis) {
      first += box[axis].begin * strides_[axis];
      spanned += (box[axis].size() - 1) * strides_[axis];
      if (run == strides_[axis]) run *= box[axis].size();
    }
    const Index offset = array_.start + first * size;
    if (spanned == count) return array_.file->read(offset, std::span(stored.address(at), count * size));
    if (spanned * size <= bridging_buffer_bytes &&
        (spanned - count) * size <= (count / run - 1) * bridged_gap_bytes) {
      const Tensor with_gaps(stored.dtype(), {spanned});
      array_.file->read(offset, with_gaps.bytes());
      const Shape shape = shape_of(box);
      return copy(with_gaps.view(shape, strides_), stored.view(shape, row_major_strides(shape), at));
    }
    const auto axis = std::ranges::find_if(box, [](Span span) { return span.size() > 1; }) - box.begin();
    Region lower = box;
    Region upper = box;
    lower[axis].end = upper[axis].begin = box[axis].begin + box[axis].size() / 2;
    gather(lower, stored, at);
    gather(upper, stored, at + voxel_count(lower));
  }

  DiskArray array_;
  Shape shape_;
  Shape strides_;
  int fastest_ = image_rank - 1;
  mutable std::mutex band_mutex_;
  mutable Region band_;
  mutable Tensor band_voxels_;
};

class MappedSource : public Source {
 public:
  MappedSource(const ImageInfo& image, const DiskArray& array, Tensor voxels,
               std::shared_ptr<void> reservation)
      : Source(image),
        array_(array),
        disk_(image, array),
        voxels_(std::move(voxels)),
        reservation_(std::move(reservation)) {}

  Tensor read(const Region& region, const Context& context) const override {
    // Scattered samples cost less to read than their pages do to map.
    if (voxel_count(region) <= 1024 && voxel_count(region) / region[x_axis].size() <= 64)
      return disk_.read(region, context);
    within(array_.name, [&] { array_.file->require_unchanged(); });
    return voxels_.crop(region);
  }
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    copy(read(region, context), voxels, {}, context);
  }
  bool is_in_memory() const override { return true; }

 private:
  DiskArray array_;
  DiskSource disk_;
  Tensor voxels_;
  std::shared_ptr<void> reservation_;
};

}  // namespace

SourcePtr mapped_file_source(const ImageInfo& info, const DiskArray& array,
                             const std::shared_ptr<void>& reservation) {
  const auto& [dtype, byte_order, slope, intercept] = array.encoding;
  if (byte_order != std::endian::native || slope != 1 || intercept != 0 || dtype == DType::boolean ||
      array.start % size_of(dtype) != 0)
    return nullptr;
  const std::shared_ptr<std::byte> file = array.file->map(array.start + static_cast<Index>(info.byte_size()));
  if (!file) return nullptr;
  const Shape shape = stored_shape(info, array.axes);
  const Tensor stored =
      Tensor::wrap(dtype, shape, row_major_strides(shape), {file, file.get() + array.start});
  return std::make_shared<MappedSource>(info, array, as_image_axes(stored, array.axes), reservation);
}

SourcePtr disk_source(const ImageInfo& info, DiskArray array) {
  return std::make_shared<DiskSource>(info, std::move(array));
}

}  // namespace voxscope
