#include "core/data/source.h"

#include <atomic>
#include <stdexcept>

namespace voxscope {
namespace {

class ArraySource : public Source {
 public:
  ArraySource(const Image& image, std::shared_ptr<void> reservation)
      : Source(image.info), voxels_(image.voxels), reservation_(std::move(reservation)) {}

  Tensor read(const Region& region, const Context& /*context*/) const override {
    return voxels_.crop(region);
  }
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    copy(voxels_.crop(region), voxels, {}, context);
  }
  bool is_in_memory() const override { return true; }

 private:
  Tensor voxels_;
  std::shared_ptr<void> reservation_;
};

class ComputedSource : public Source {
 public:
  ComputedSource(ImageInfo info, FillFunction fill) : Source(std::move(info)), fill_(std::move(fill)) {}

  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    fill_(region, voxels, context);
  }

 private:
  FillFunction fill_;
};

class DescribedSource : public Source {
 public:
  DescribedSource(SourcePtr source, ImageInfo info) : Source(std::move(info)), source_(std::move(source)) {}

  Tensor read(const Region& region, const Context& context) const override {
    return source_->read(region, context);
  }
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    source_->fill(region, voxels, context);
  }
  bool is_in_memory() const override { return source_->is_in_memory(); }
  SourcePtr drawn_on(const Grid& grid) const override {
    // A new geometry has taken the shapes along.
    const Geometry& own = source_->info().geometry;
    const Geometry& stated = info().geometry;
    const SourcePtr drawn = source_->drawn_on(
        own == stated ? grid : Grid{grid.size, compose(own, index_map(stated, grid.geometry))});
    if (!drawn) return nullptr;
    ImageInfo described = info();
    described.size = grid.size;
    described.geometry = grid.geometry;
    return with_info(drawn, std::move(described));
  }

 private:
  SourcePtr source_;
};

class CountedSource : public DescribedSource {
 public:
  CountedSource(const SourcePtr& source, std::shared_ptr<Counters> counters)
      : DescribedSource(source, source->info()), counters_(std::move(counters)) {}

  Tensor read(const Region& region, const Context& context) const override {
    return DescribedSource::read(region, context.counting_in(counters_.get()).on(nullptr));
  }
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    DescribedSource::fill(region, voxels, context.counting_in(counters_.get()).on(nullptr));
  }

 private:
  std::shared_ptr<Counters> counters_;
};

std::atomic<Index> next_id = 0;

}  // namespace

Source::Source(ImageInfo info) : info_(std::move(info)), id_(next_id++) {}

Tensor Source::read(const Region& region, const Context& context) const {
  Tensor voxels(info_.dtype, shape_of(region));
  fill(region, voxels, context);
  return voxels;
}

SourcePtr array_source(const Image& image, std::shared_ptr<void> reservation) {
  return std::make_shared<ArraySource>(image, std::move(reservation));
}

SourcePtr computed_source(ImageInfo info, FillFunction fill) {
  return std::make_shared<ComputedSource>(std::move(info), std::move(fill));
}

SourcePtr grid_source(ImageInfo info) {
  return computed_source(std::move(info), [](auto&&...) { throw std::logic_error("a grid has no voxels"); });
}

SourcePtr with_info(SourcePtr source, ImageInfo info) {
  return std::make_shared<DescribedSource>(std::move(source), std::move(info));
}

SourcePtr counted_in(const SourcePtr& source, std::shared_ptr<Counters> counters) {
  return std::make_shared<CountedSource>(source, std::move(counters));
}

Index slab_voxels(DType dtype) {
  return slab_bytes / size_of(dtype);
}

void fill_in_slabs(const Source& source, const Region& region, const Tensor& voxels, const Context& context) {
  const std::vector<Region> boxes = slabs(region, slab_voxels(source.info().dtype));
  for (double done = 0; const Region& slab : boxes) {
    source.fill(slab, voxels.crop(relative_to(region, slab)), context.silent());
    context.report(++done / static_cast<double>(boxes.size()));
  }
}

void for_each_slab(const Source& source, const Region& region, const Context& context,
                   const std::function<void(const Region&, const Tensor&)>& visit) {
  const std::vector<Region> boxes = slabs(region, slab_voxels(source.info().dtype));
  for (double done = 0; const Region& slab : boxes) {
    visit(slab, source.read(slab, context.silent()).contiguous());
    context.report(++done / static_cast<double>(boxes.size()));
  }
}

}  // namespace voxscope
