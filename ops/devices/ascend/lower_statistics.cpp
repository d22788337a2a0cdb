// Ranks, variances and sets. The operators take no window, so the device copies each window into a column.

#include "ops/devices/ascend/lowering.h"

namespace voxscope::ascend {
namespace {

// A type in which Kthvalue and IsIn are exact on every chip. The A2 leaves narrow integers to its slow AI
// CPU.
DType comparable(DType dtype) {
  if (!is_floating(dtype) && holds_exactly(DType::float32, dtype)) return DType::float32;
  return dtype == DType::uint32 ? DType::int64 : dtype;
}

// Calls `work` on boxes that cover the last five axes of `stack`. Each column of `values` is all that the
// axes before them hold for one voxel of the box.
void for_each_box(const Tensor& stack, DType dtype, const Lowering& on,
                  const std::function<void(const Region& box, const Tensor& values)>& work) {
  const int first = stack.rank() - image_rank;
  const Shape shape(stack.shape().begin() + first, stack.shape().end());
  const Index count = stack.count() / element_count(shape);
  for (const Region& box : slabs(whole(shape), divide_up(on.scratch_elements, count))) {
    Tensor part = stack;
    for (int axis = 0; axis < image_rank; ++axis) part = part.slice(first + axis, box[axis]);
    work(box, on.as(dtype, part).reshape({count, voxel_count(box)}));
  }
}

Tensor stacked(const Tensor& input, const Shape& window) {
  std::vector<int> axes;
  for (int axis = 0; axis < image_rank; ++axis) {
    if (window[axis] > 1) axes.push_back(axis);
  }
  return stacked_windows(input, window, axes);
}

void rank_columns(const Tensor& stack, Index k, const Tensor& values, const Tensor& indices,
                  const Lowering& on) {
  for_each_box(stack, comparable(stack.dtype()), on, [&](const Region& box, const Tensor& columns) {
    const Shape row{voxel_count(box)};
    const Kthvalue call{
        columns, k, 0, false, on.allocate(columns.dtype(), row), on.allocate(DType::int64, row)};
    on.run(call);
    if (values) on.store(call.values.reshape(shape_of(box)), values.crop(box));
    if (indices) on.store(call.indices.reshape(shape_of(box)), indices.crop(box));
  });
}

}  // namespace

void lower(const KthOverAxes& call, const Lowering& on) {
  if (call.rank_without_nan) decline("the operator ranks NaN last, and a percentile leaves it out");
  if (call.input.rank() - call.axes != image_rank)
    decline("only the ranks of an image are taken on a device");
  rank_columns(call.input, call.k, call.values, call.indices, on);
}

// The rule would give another rank where there is NaN, but the device refuses such data.
void lower(const WindowKth& call, const Lowering& on) {
  rank_columns(stacked(on.resident(call.input), call.window), call.rank(element_count(call.window)),
               call.values, call.indices, on);
}

void lower(const WindowVar& call, const Lowering& on) {
  const DType exact = holds_exactly(DType::float32, call.input.dtype()) ? DType::float32 : DType::float64;
  const auto reduce = [&](const Region& box, const Tensor& columns) {
    const Tensor variances = on.allocate(exact, {voxel_count(box)});
    on.run(Var{columns, {0}, call.correction, false, variances});
    on.convert(variances.reshape(shape_of(box)), call.output.crop(box));
  };
  for_each_box(stacked(on.as(exact, call.input), call.window), exact, on, reduce);
}

// The operator takes one value, so the mask is the union of its answers.
void lower(const IsInSet& call, const Lowering& on) {
  const Tensor elements = on.as(comparable(call.input.dtype()), call.input);
  const Tensor member = on.constant(DType::uint8, {1}, {call.invert ? 0.0 : 1.0});
  const Tensor found = on.allocate(DType::boolean, elements.shape());
  Tensor mask = on.allocate(DType::uint8, elements.shape());
  on.fill(mask, call.invert ? 1 : 0);
  for (const double value : call.values) {
    // As float32, a value that is no integer might round to one.
    if (!matching_element(Scalar{value}, call.input.dtype())) continue;
    on.run(IsInTensorScalar{elements, Scalar{value}, false, false, found});
    mask = on.where(found, member, mask);
  }
  on.store(mask, call.output);
}

}  // namespace voxscope::ascend
