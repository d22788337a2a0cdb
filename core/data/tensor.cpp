#include "core/data/tensor.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/base/platform/process.h"
#include "core/data/context.h"
#include "core/data/error.h"

namespace voxscope {

Tensor::Tensor(DType dtype, Shape shape)
    : dtype_(dtype), element_size_(size_of(dtype)), shape_(std::move(shape)) {
  auto bytes = static_cast<double>(element_size_);
  // An extent of 0 leaves nothing to store, but the others still make the strides.
  double reach = bytes;
  for (const Index extent : shape_) {
    reach *= static_cast<double>(std::max<Index>(extent, 1));
    if (extent < 0) fail(ErrorCode::bad_argument, "the shape {} has a negative extent", describe(shape_));
    bytes *= static_cast<double>(extent);
  }
  if (bytes > static_cast<double>(platform::machine_memory()))
    require_machine_memory(bytes, text("a {} array of shape {}", name(dtype), describe(shape_)));
  if (reach > 0x1p62) fail(ErrorCode::too_large, "the shape {} is too large to index", describe(shape_));
  strides_ = row_major_strides(shape_);
  capacity_ = count();
  storage_ = platform::allocate(byte_size());
  if (!storage_) fail(ErrorCode::too_large, "there is not {} of free memory", byte_count(bytes));
}

Tensor Tensor::wrap(DType dtype, Shape shape, Shape strides, std::shared_ptr<std::byte> first) {
  Tensor storage;
  storage.dtype_ = dtype;
  storage.element_size_ = size_of(dtype);
  storage.storage_ = std::move(first);
  storage.capacity_ = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    storage.capacity_ += std::max<Index>(0, shape[axis] - 1) * strides.at(axis);
  return storage.view(std::move(shape), std::move(strides));
}

Tensor Tensor::of(DType dtype, Shape shape, const std::vector<double>& values) {
  Tensor tensor(dtype, std::move(shape));
  if (tensor.count() != std::ssize(values)) throw std::logic_error("the values do not fill the shape");
  from_doubles(values, dtype, tensor.address());
  return tensor;
}

Index Tensor::count() const {
  return element_count(shape_);
}

bool Tensor::is_contiguous() const {
  Index expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape_[axis] != 1 && strides_[axis] != expected) return count() == 0;
    expected *= shape_[axis];
  }
  return true;
}

std::span<std::byte> Tensor::bytes() const {
  if (!is_contiguous()) throw std::logic_error("a strided tensor has no single run of bytes");
  return {address(), static_cast<std::size_t>(byte_size())};
}

Tensor Tensor::view(Shape shape, Shape strides, Index offset) const {
  Tensor result = *this;
  result.shape_ = std::move(shape);
  result.strides_ = std::move(strides);
  result.offset_ += offset;
  bool valid = result.shape_.size() == result.strides_.size() && result.offset_ >= 0;
  auto last = static_cast<double>(result.offset_);
  for (int axis = 0; valid && axis < result.rank(); ++axis) {
    valid = result.extent(axis) >= 0 && result.stride(axis) >= 0;
    last += static_cast<double>(result.extent(axis) - 1) * static_cast<double>(result.stride(axis));
  }
  if (!valid || (result.count() > 0 && last >= static_cast<double>(capacity_))) {
    fail(ErrorCode::bad_argument, "shape {}, strides {} and offset {} do not fit a storage of {} elements",
         describe(result.shape_), describe(result.strides_), result.offset_, capacity_);
  }
  return result;
}

Tensor Tensor::slice(int axis, Span span) const {
  if (span.begin < 0 || span.size() < 0 || span.end > shape_.at(axis)) {
    throw std::logic_error(
        text("[{}, {}) is outside axis {} of {}", span.begin, span.end, axis, describe(shape_)));
  }
  Tensor result = *this;
  result.shape_[axis] = span.size();
  result.offset_ += span.begin * strides_[axis];
  return result;
}

Tensor Tensor::crop(const Region& region) const {
  Tensor result = *this;
  for (int axis = 0; axis < image_rank; ++axis) {
    if (region[axis] != Span{0, shape_.at(axis)}) result = result.slice(axis, region[axis]);
  }
  return result;
}

Tensor Tensor::permute(const std::vector<int>& order) const {
  Tensor result = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    result.shape_[axis] = shape_.at(order.at(axis));
    result.strides_[axis] = strides_[order[axis]];
  }
  return result;
}

Tensor Tensor::reshape(Shape shape) const {
  if (element_count(shape) != count()) throw std::logic_error("a reshape must keep the element count");
  Shape strides = row_major_strides(shape);
  return contiguous().view(std::move(shape), std::move(strides));
}

Tensor Tensor::insert_axis(int axis) const {
  Tensor result = *this;
  result.shape_.insert(result.shape_.begin() + axis, 1);
  result.strides_.insert(result.strides_.begin() + axis, 1);
  return result;
}

Tensor Tensor::contiguous() const {
  if (is_contiguous()) return *this;
  Tensor result(dtype_, shape_);
  copy(*this, result);
  return result;
}

std::vector<double> Tensor::values() const {
  std::vector<double> result(count());
  to_doubles(dtype_, contiguous().address(), result);
  return result;
}

Index element_count(const Shape& shape) {
  Index count = 1;
  for (const Index extent : shape) count *= extent;
  return count;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (Index axis = std::ssize(shape) - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * std::max<Index>(1, shape[axis]);
  }
  return strides;
}

std::string describe(const Shape& shape) {
  return "(" + join(shape, ", ") + ")";
}

void fill_with(const Tensor& tensor, double value) {
  copy(Tensor::of(tensor.dtype(), {}, {value}).view(tensor.shape(), Shape(tensor.rank(), 0)), tensor);
}

}  // namespace voxscope
