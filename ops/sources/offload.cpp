#include "ops/sources/offload.h"

namespace voxscope {
namespace {

class CallSource : public Source {
 public:
  CallSource(ImageInfo info, FillFunction fill) : Source(std::move(info)), fill_(std::move(fill)) {}

  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    fill_(region, voxels, context);
  }

 private:
  FillFunction fill_;
};

class WithInfo : public Source {
 public:
  WithInfo(SourcePtr source, ImageInfo info) : Source(std::move(info)), original(std::move(source)) {}

  Tensor read(const Region& region, const Context& context) const override {
    return original->read(region, context);
  }
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    original->fill(region, voxels, context);
  }
  bool is_in_memory() const override { return original->is_in_memory(); }
  SourcePtr drawn_on(const Grid& grid) const override { return with_info(original, info())->drawn_on(grid); }

  const SourcePtr original;
};

const Source* original_of(const Source* source) {
  const auto* described = dynamic_cast<const WithInfo*>(source);
  return described != nullptr ? original_of(described->original.get()) : source;
}

bool is_of_calls(const Source& source) {
  return dynamic_cast<const CallSource*>(original_of(&source)) != nullptr;
}

}  // namespace

const Offload* offload_of(const Context& context) {
  return dynamic_cast<const Offload*>(context.backend);
}

SourcePtr call_source(ImageInfo info, FillFunction fill) {
  return std::make_shared<CallSource>(std::move(info), std::move(fill));
}

SourcePtr with_info_on_device(SourcePtr source, ImageInfo info) {
  return std::make_shared<WithInfo>(std::move(source), std::move(info));
}

Tensor new_block(DType dtype, const Shape& shape, const Context& context) {
  const Offload* offload = offload_of(context);
  return offload != nullptr ? offload->allocate(dtype, shape, context) : Tensor(dtype, shape);
}

Tensor read_block(const Source& source, const Region& region, const Context& context) {
  const Offload* offload = offload_of(context);
  if (offload == nullptr) return source.read(region, context);
  if (!is_of_calls(source)) return offload->fetch(*original_of(&source), region, context);
  Tensor block = offload->allocate(source.info().dtype, shape_of(region), context);
  source.fill(region, block, context);
  return block;
}

void fill_block(const Source& source, const Region& region, const Tensor& voxels, const Context& context) {
  const Offload* offload = offload_of(context);
  if (offload == nullptr || is_of_calls(source) || !offload->holds(voxels))
    return source.fill(region, voxels, context);
  offload->copy(read_block(source, region, context), voxels, {}, context);
}

void copy_block(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored,
                const Context& context) {
  const Offload* offload = offload_of(context);
  if (offload == nullptr || !(offload->holds(from) || offload->holds(to)))
    return copy(from, to, mirrored, context);
  offload->copy(from, to, mirrored, context);
}

void set_block(const Tensor& voxels, double value, const Context& context) {
  const Offload* offload = offload_of(context);
  offload != nullptr && offload->holds(voxels) ? offload->fill(voxels, value, context)
                                               : fill_with(voxels, value);
}

}  // namespace voxscope
