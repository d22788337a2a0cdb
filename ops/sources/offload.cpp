#include "ops/sources/offload.h"

#include "core/data/error.h"
#include "ops/cpu/windows.h"
#include "ops/sources/sources.h"

namespace voxscope {

void Offload::run(const Call& call) const {
  execute(backend, call, context);
}

void decline(const std::string& reason) {
  throw Error(ErrorCode::bad_argument, reason);
}

SourcePtr in_float32(const SourcePtr& input, const ImageInfo& output, bool blends, const Offload& offload,
                     const std::function<void(const Tensor&, const Tensor&)>& work) {
  for (const DType dtype : {input->info().dtype, blends ? output.dtype : DType::float32}) {
    if (!holds_exactly(DType::float32, dtype))
      decline(text("the operator computes in float32, which does not hold every {}", name(dtype)));
  }
  const SourcePtr floats = cast_source(input, DType::float32);
  Image result{output};
  result.info.dtype = DType::float32;
  // With room for a grid of positions, and for the emulator's copies.
  offload.context.require_memory(4 * floats->info().byte_size() + 12 * result.info.byte_size(),
                                 "computing the whole image at once");
  result.voxels = Tensor(DType::float32, output.shape());
  work(floats->read(floats->info().region(), offload.context), result.voxels);
  return cast_source(array_source(result), output.dtype);
}

Shape spatial_size(const Tensor& tensor) {
  return {tensor.shape().begin() + z_axis, tensor.shape().end()};
}

SourcePtr comparable(const SourcePtr& input) {
  const DType dtype = input->info().dtype;
  if (dtype == DType::uint16 || dtype == DType::boolean) return cast_source(input, DType::int32);
  return cast_source(input, dtype == DType::uint32 ? DType::int64 : dtype);
}

void for_each_stack(const Neighbourhood& over, const SourcePtr& input, const Offload& offload,
                    const std::function<void(const Region&, const Tensor&)>& work) {
  constexpr Index largest_window = 1 << 14;
  if (!over.axis && over.count() > largest_window)
    decline(
        text("the operator takes a copy of every window, which may have at most {} voxels", largest_window));
  const SourcePtr padded = over.padded(input);
  const Index box_voxels = divide_up(slab_voxels(input->info().dtype), over.count());
  for (const Region& box : slabs(over.grid(input->info()).region(), box_voxels)) {
    const Region needed = cpu::inputs_of(box, over.extents);
    work(box, over.stacked(padded->read(needed, offload.context)).reshape({over.count(), voxel_count(box)}));
  }
}

}  // namespace voxscope
